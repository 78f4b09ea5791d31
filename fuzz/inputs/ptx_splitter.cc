#include "fuzz/inputs/ptx_splitter.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "ptx/tokens.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kMostKernelsOfAWhole = 4;

bool IsBanner(absl::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  return absl::EndsWith(line, ":") &&
         (absl::StartsWith(line, "Fatbin ") || absl::StartsWith(line, "member "));
}

// The names of inlined functions are in a section that all kernels share.
std::string WithoutInlinedNames(std::string_view text) {
  std::string plain;
  for (const absl::string_view line : absl::StrSplit(ForAbseil(text), '\n')) {
    const bool is_loc = absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), ".loc");
    Append(plain, is_loc ? line.substr(0, line.find(", function_name")) : line, "\n");
  }
  plain.pop_back();
  return plain;
}

}  // namespace

bool IsListing(std::string_view text) {
  const auto lines = absl::StrSplit(ForAbseil(text.substr(0, text.find(".version"))), '\n');
  return std::any_of(lines.begin(), lines.end(), IsBanner);
}

std::vector<std::string> ModulesOfListing(std::string_view text) {
  std::vector<std::string> modules;
  bool is_inside = false;
  size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(ForAbseil(text), '\n')) {
    if (IsBanner(line)) is_inside = false;
    if (!is_inside && absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), ".version")) {
      is_inside = true;
      modules.emplace_back(number, '\n');
    }
    if (is_inside) Append(modules.back(), line, "\n");
    ++number;
  }
  return modules;
}

PtxSplitter::PtxSplitter(const std::string& text, const ptx::Module& module) : text_(text) {
  // A debug build's sections describe every function.
  const bool is_debug =
      Contains(text.substr(module.target_text.end,
                           text.find('\n', module.target_text.end) - module.target_text.end),
               "debug");
  if (module.KernelsNamed("").size() <= kMostKernelsOfAWhole || is_debug ||
      module.functions.back().unit > 0)
    return;
  // A piece is listed after those within it.
  for (const ptx::Piece& piece : module.pieces) {
    while (!pieces_.empty() && pieces_.back()->text.begin >= piece.text.begin) pieces_.pop_back();
    pieces_.push_back(&piece);
  }
  int line = 0;
  size_t counted = 0;
  for (size_t i = 0; i < pieces_.size(); ++i) {
    const ptx::Piece& piece = *pieces_[i];
    line +=
        static_cast<int>(std::ranges::count(ptx::Span(counted, piece.text.begin).In(text), '\n'));
    counted = piece.text.begin;
    first_lines_.push_back(line);
    for (const std::string_view name : piece.names) declarations_[std::string(name)].push_back(i);
    if (piece.text.In(text).starts_with(".alias")) {
      Scanner in = ptx::Scan(piece.text.In(text));
      in.Take();
      declarations_[std::string(in.Take())].push_back(i);
    } else if (piece.names.empty() && !piece.text.In(text).starts_with(".section")) {
      common_.push_back(i);
    }
  }
}

std::string PtxSplitter::TextFor(const std::string& kernel) const {
  if (pieces_.empty()) return text_;
  std::set<size_t> needed(common_.begin(), common_.end());
  for (std::vector<std::string> names = {kernel}; !names.empty();) {
    const auto found = declarations_.find(names.back());
    names.pop_back();
    if (found == declarations_.end()) continue;
    for (const size_t piece : found->second) {
      if (!needed.insert(piece).second) continue;
      for (Scanner in = ptx::Scan(pieces_[piece]->text.In(text_)); !in.AtEnd();) {
        if (std::string word(in.Take()); declarations_.contains(word))
          names.push_back(std::move(word));
      }
    }
  }
  std::string text = text_.substr(0, pieces_[0]->text.begin);
  int line = first_lines_[0];
  for (const size_t piece : needed) {
    const std::string_view own = pieces_[piece]->text.In(text_);
    Append(text, std::string(first_lines_[piece] - line, '\n'), " ", WithoutInlinedNames(own));
    line = first_lines_[piece] + static_cast<int>(std::ranges::count(own, '\n'));
  }
  return text + "\n";
}

}  // namespace warpsmith::fuzz
