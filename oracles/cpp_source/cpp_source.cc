#include "oracles/cpp_source/cpp_source.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "oracles/cpp_source/trapping_assumptions.cuh.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

struct Site {
  const ptx::Function* function = nullptr;
  const ptx::Instruction* instruction = nullptr;
};

template <typename Wanted>
std::vector<Site> SitesWhere(const ptx::Module& module, const Wanted& wanted) {
  std::vector<Site> sites;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (wanted(instruction)) sites.push_back({&function, &instruction});
    }
  }
  return sites;
}

// What lies in a header is named by the call that leads there, if only one does.
std::string SourceLineOf(uint64_t ptx_line, const ptx::Module& module) {
  constexpr int kMostCalls = 32;
  std::vector<Site> sites = SitesWhere(
      module, [&](const ptx::Instruction& one) { return std::cmp_equal(one.line, ptx_line); });
  sites.resize(std::min<size_t>(sites.size(), 1));
  std::string in_header;
  for (int calls = 0; sites.size() == 1 && calls < kMostCalls; ++calls) {
    const ptx::Function& function = *sites[0].function;
    const ptx::SourcePosition source = sites[0].instruction->source;
    const Path file = Path(module.FileName(source.file, function.unit)).filename();
    if (source.line > 0 && file == "kernel.cu") return Cat("line ", source.line);
    if (source.line > 0 && in_header.empty() && file != "assumptions")
      in_header = Cat("line ", source.line, " of ", file.string());
    sites = SitesWhere(module, [&](const ptx::Instruction& one) {
      return one.mnemonic() == "call" &&
             std::ranges::count(one.operands, function.name, &ptx::Operand::name) > 0;
    });
  }
  return in_header;
}

}  // namespace

// Each line gets a function of its own, so that its one call says where the assumption stands.
std::string WithTrappingAssumptions(const std::string& source) {
  return Cat(embedded::trapping_assumptions_cuh, source);
}

bool MentionsAssumptions(const std::string& source) {
  return std::ranges::any_of(
      std::array{"__builtin_assume", "__assume", "__builtin_unreachable"},
      [&](const char* name) { return source.find(name) != std::string::npos; });
}

std::string WithAbsoluteIncludes(const std::string& source, const Path& folder) {
  std::vector<std::string> lines = Split(source, '\n');
  for (std::string& line : lines) {
    const size_t open = line.find('"');
    const size_t close = line.find('"', open + 1);
    if (close == std::string::npos) continue;
    std::string directive = line.substr(0, open);
    std::erase_if(directive, absl::ascii_isspace);
    const Path header = folder / line.substr(open + 1, close - open - 1);
    if (directive == "#include" && IsFile(header)) line.replace(open + 1, close - open - 1, header);
  }
  return absl::StrJoin(lines, "\n");
}

std::string WithSourceLines(std::string_view message, const ptx::Module& module) {
  constexpr std::string_view kLine = "line ";
  std::string text;
  for (size_t at = message.find(kLine); at != std::string::npos; at = message.find(kLine)) {
    const size_t first = at + kLine.size();
    const size_t end = std::min(message.find_first_not_of("0123456789", first), message.size());
    const std::optional<uint64_t> line = ParseUnsigned(message.substr(first, end - first));
    const std::string source = line ? SourceLineOf(*line, module) : "";
    const std::string in_ptx = Cat(message.substr(at, end - at), line ? " of its -G PTX" : "");
    Append(text, message.substr(0, at), source.empty() ? in_ptx : Cat(source, " (", in_ptx, ")"));
    message.remove_prefix(end);
  }
  return Cat(text, message);
}

}  // namespace warpsmith::oracles
