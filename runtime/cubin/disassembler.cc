#include "runtime/cubin/disassembler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {

Path FindDisassembler(std::vector<Toolchain> toolchains) {
  std::ranges::sort(toolchains, std::greater(), &Toolchain::release);
  std::vector<Path> folders;
  folders.reserve(toolchains.size());
  for (const Toolchain& toolchain : toolchains) folders.push_back(toolchain.ptxas.parent_path());
  const char* path = std::getenv("PATH");
  for (const std::string& folder : Split(path != nullptr ? path : "", ':'))
    folders.emplace_back(folder);
  for (const Path& folder : folders) {
    if (folder.is_absolute() && IsFile(folder / "nvdisasm")) return folder / "nvdisasm";
  }
  return {};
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
