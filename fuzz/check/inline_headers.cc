#include "fuzz/check/inline_headers.h"

#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "support/bits.h"
#include "support/files.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kMostInlinedBytes = size_t{4} << 20;

// What follows `#word` on the line, if that is how it starts.
std::optional<std::string> Directive(const std::string& line, const char* word) {
  absl::string_view rest = absl::StripAsciiWhitespace(line);
  if (!absl::ConsumePrefix(&rest, "#")) return std::nullopt;
  rest = absl::StripLeadingAsciiWhitespace(rest);
  if (!absl::ConsumePrefix(&rest, word)) return std::nullopt;
  return std::string(absl::StripLeadingAsciiWhitespace(rest));
}

class Inliner {
 public:
  explicit Inliner(std::vector<Path> folders) : folders_(std::move(folders)) {}

  // A header is written wherever it is included, as only the preprocessor knows which place counts.
  absl::Status Add(const std::string& source) {
    for (const std::string& line : Split(source, '\n')) {
      if (text_.size() > kMostInlinedBytes) return BadInput("its headers are over 4 MiB");
      const std::optional<std::string> named = Directive(line, "include");
      if (named && named->find_first_of("\"<") != 0) return BadInput("a macro names a header");
      const Path header = named ? Find(*named) : Path();
      if (!header.empty()) {
        RETURN_IF_ERROR(AddHeader(header));
      } else if (open_.empty() || !IsPragmaOnce(line)) {
        Append(text_, line, "\n");
      }
    }
    return absl::OkStatus();
  }

  // Each header counts once, however often it is included.
  absl::Status AddToHash(const std::string& source, uint64_t& hash) {
    hash = DeriveSeed(hash, StableHash(source));
    for (const std::string& line : Split(source, '\n')) {
      const std::optional<std::string> named = Directive(line, "include");
      if (named && named->find_first_of("\"<") != 0) return BadInput("a macro names a header");
      const Path header = named ? Find(*named) : Path();
      if (header.empty() || !numbers_.emplace(header, 0).second) continue;
      ASSIGN_OR_RETURN(const std::string content, ReadFile(header));
      open_.push_back(header);
      RETURN_IF_ERROR(AddToHash(std::string(WithoutByteOrderMark(content)), hash));
      open_.pop_back();
    }
    return absl::OkStatus();
  }

  std::string text() const { return Cat(absl::StripTrailingAsciiWhitespace(text_), "\n"); }

 private:
  static bool IsPragmaOnce(const std::string& line) {
    return Directive(line, "pragma").value_or("").starts_with("once");
  }

  // Empty for one of the toolchain's.
  Path Find(const std::string& named) const {
    const std::string name = named.substr(1, named.find_first_of("\">", 1) - 1);
    std::vector<Path> folders = Path(name).is_absolute() ? std::vector<Path>{"/"} : folders_;
    if (named[0] == '"' && !open_.empty())
      folders.insert(folders.begin(), open_.back().parent_path());
    for (const Path& folder : folders) {
      std::error_code ignored;
      if (IsFile(folder / name)) return std::filesystem::canonical(folder / name, ignored);
    }
    return {};
  }

  absl::Status AddHeader(const Path& header) {
    if (std::ranges::count(open_, header) > 0) return absl::OkStatus();  // Its guard would stop it.
    ASSIGN_OR_RETURN(const std::string content, ReadFile(header, kMostInlinedBytes));
    const std::string source(WithoutByteOrderMark(content));
    const bool once = std::ranges::any_of(Split(source, '\n'), IsPragmaOnce);
    const size_t number = numbers_.emplace(header, numbers_.size()).first->second;
    const std::string guard = Cat("BUNDLED_HEADER_", number);
    if (once) Append(text_, "#ifndef ", guard, "\n#define ", guard, "\n");
    open_.push_back(header);
    RETURN_IF_ERROR(Add(source));
    open_.pop_back();
    if (once) text_ += "#endif\n";
    return absl::OkStatus();
  }

  std::vector<Path> folders_;
  std::vector<Path> open_;
  std::map<Path, size_t> numbers_;  // In the order that they were first met.
  std::string text_;
};

bool NamesFolder(const std::string& option) { return option.starts_with("-I"); }

Inliner InlinerFor(const std::vector<std::string>& options) {
  std::vector<Path> folders;
  for (const std::string& option : options) {
    if (NamesFolder(option)) folders.emplace_back(option.substr(2));
  }
  return Inliner(std::move(folders));
}

}  // namespace

std::optional<uint64_t> HashWithHeaders(const std::string& source,
                                        const std::vector<std::string>& options) {
  uint64_t hash = 0;
  for (const std::string& option : options) {
    if (Contains(option, "-include")) return std::nullopt;
    hash = DeriveSeed(hash, StableHash(option));
  }
  return InlinerFor(options).AddToHash(source, hash).ok() ? std::optional(hash) : std::nullopt;
}

void InlineHeaders(std::string& source, std::vector<std::string>& options) {
  Inliner inliner = InlinerFor(options);
  if (const absl::Status added = inliner.Add(source); !added.ok()) {
    std::cerr << "warning: it will need its include folders, as " << added.message() << '\n';
    return;
  }
  source = inliner.text();
  std::erase_if(options, NamesFolder);
}

}  // namespace warpsmith::fuzz
