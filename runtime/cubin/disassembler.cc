#include "runtime/cubin/disassembler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "runtime/toolchain/search.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {

namespace {

// The lines that the command prints for the code, with no indent.
absl::StatusOr<std::vector<std::string>> Listing(std::vector<std::string> command,
                                                 const std::string& cubin) {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "kernel.cubin", cubin));
  command.insert(command.end(), {"--print-code", "kernel.cubin"});
  ASSIGN_OR_RETURN(
      const ProcessResult result,
      RunProcess({.command = std::move(command), .folder = folder.path(), .cpu_seconds = 60}));
  if (result.exit_code != 0) return absl::UnavailableError("nvdisasm failed: " + result.output);
  std::vector<std::string> lines = Split(result.output, '\n');
  for (std::string& line : lines) absl::StripAsciiWhitespace(&line);
  return lines;
}

}  // namespace

Path FindDisassembler(const std::vector<Toolchain>& toolchains) {
  std::vector<std::string> named(toolchains.size());
  std::ranges::transform(toolchains, named.begin(), &Toolchain::ptxas);
  return FindNvdisasm(named);
}

absl::StatusOr<std::string> Disassemble(const Path& nvdisasm, const std::string& cubin) {
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, Listing({nvdisasm}, cubin));
  std::string sass;
  for (const std::string& line : lines) {
    if (line.starts_with("/*") && line.size() > 8 && !Contains(line, "NOP")) {
      const size_t end = line.find("*/") + 2;
      Append(sass, "  ", line.substr(0, end), " ", absl::StripAsciiWhitespace(line.substr(end)),
             "\n");
    } else if (line.ends_with(':') && !line.starts_with(".text")) {
      Append(sass, line, "\n");
    }
  }
  return sass;
}

absl::StatusOr<std::vector<ListedInstruction>> ListWithLines(const Path& nvdisasm,
                                                             const std::string& cubin) {
  constexpr std::string_view kSection = ".text.";
  ASSIGN_OR_RETURN(const std::vector<std::string> lines,
                   Listing({nvdisasm, "--print-line-info-ptx"}, cubin));
  std::vector<ListedInstruction> instructions;
  ListedInstruction next;
  for (const std::string& line : lines) {
    if (line.starts_with(kSection) && line.ends_with(':')) {
      next = {line.substr(kSection.size(), line.size() - kSection.size() - 1)};
    } else if (line.starts_with("//## File")) {
      next.line = static_cast<int>(ParseDigits(line.substr(line.rfind(' ') + 1), 10).value_or(0));
    } else if (const size_t end = line.find("*/");
               line.starts_with("/*") && end != std::string::npos) {
      next.address = ParseDigits(line.substr(2, end - 2), 16).value_or(0);
      next.text =
          absl::StrReplaceAll(line.substr(end + 2, line.rfind(';') - end - 2), {{".reuse", ""}});
      absl::StripAsciiWhitespace(&next.text);
      instructions.push_back(next);
    }
  }
  return instructions;
}

}  // namespace warpsmith::runtime
