#include <iostream>

#include "absl/strings/str_format.h"
#include "fuzz/cli/commands/commands.h"
#include "fuzz/cli/json.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {

absl::StatusOr<ExitStatus> DoctorCommand(const ToolsetOptions& toolset_options, bool json) {
  ASSIGN_OR_RETURN(Toolset toolset, Toolset::Open(toolset_options, std::nullopt));
  std::vector<std::pair<std::string, std::string>> lines;
  lines.emplace_back("gpu", toolset.gpu ? Cat(toolset.gpu->info().name, ", driver for CUDA ",
                                              toolset.gpu->info().driver)
                                        : Cat("none; ", kNeedsGpuNotice));
  if (toolset.gpu && toolset.gpu->info().exclusive)
    lines.emplace_back("mode", "exclusive process: the driver's JIT and the kernels take turns");
  if (toolset.gpu && toolset.gpu->info().has_watchdog)
    lines.emplace_back("watchdog", "the display's: a kernel that it stops is not judged");
  lines.emplace_back("arch", toolset.arch.name());
  absl::Status health = toolset.AddCompilers();
  for (size_t i = 0; i < toolset.compilers.size(); ++i) {
    const runtime::Toolchain& toolchain = toolset.toolchains[i];
    const auto or_missing = [](const Path& path) {
      return path.empty() ? "missing" : path.string();
    };
    lines.insert(
        lines.end(),
        {{"toolchain", toolchain.name()},
         {"ptxas", toolchain.ptxas.string()},
         {"nvrtc", or_missing(toolchain.nvrtc)},
         {"nvjitlink", or_missing(toolchain.linker)},
         {"headers", toolchain.headers.empty() ? "missing" : toolchain.headers[0].string()}});
    for (const ir::Language* language : {toolchain.language, &ir::kPtxLanguage}) {
      const absl::Status tried = TryToolchain(
          toolset.testbed(i), ir::Build{.arch = toolset.arch}.At(ir::Level::kO3, *language));
      lines.emplace_back(Cat(language->name, " route"), tried.ok() ? "works" : "fails");
      health.Update(tried);
    }
  }
  Json report = {{"ok", health.ok()}, {"checks", Json::array()}};
  for (const auto& [name, value] : lines) {
    report["checks"].push_back({{"name", name}, {"value", value}});
    if (!json) std::cout << absl::StreamFormat("%-11s %s\n", name, value);
  }
  if (json) PrintJson(report);
  RETURN_IF_ERROR(health);
  return kExitOk;
}

}  // namespace warpsmith::fuzz
