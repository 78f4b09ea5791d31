#include "runtime/cubin/disassembler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/toolchain/search.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {

Path FindDisassembler(const std::vector<Toolchain>& toolchains) {
  std::vector<std::string> named(toolchains.size());
  std::ranges::transform(toolchains, named.begin(), &Toolchain::ptxas);
  return FindNvdisasm(named);
}

absl::StatusOr<std::string> Disassemble(const Path& nvdisasm, const std::string& cubin) {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "kernel.cubin", cubin));
  ASSIGN_OR_RETURN(const ProcessResult result,
                   RunProcess({.command = {nvdisasm, "--print-code", "kernel.cubin"},
                               .folder = folder.path(),
                               .cpu_seconds = 60}));
  if (result.exit_code != 0) return absl::UnavailableError("nvdisasm failed: " + result.output);
  std::string sass;
  for (const std::string& whole : Split(result.output, '\n')) {
    const std::string line(absl::StripAsciiWhitespace(whole));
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

}  // namespace warpsmith::runtime
