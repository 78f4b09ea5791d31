#include <iostream>

#include "absl/strings/str_format.h"
#include "fuzz/commands/commands.h"
#include "fuzz/json.h"
#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {

absl::StatusOr<ExitStatus> DoctorCommand(const LabOptions& lab_options, bool json) {
  ASSIGN_OR_RETURN(Lab lab, Lab::Open(lab_options, std::nullopt));
  std::vector<std::pair<std::string, std::string>> lines;
  lines.emplace_back(
      "gpu", lab.gpu ? Cat(lab.gpu->info().name, ", driver for CUDA ", lab.gpu->info().driver)
                     : Cat("none; ", kNeedsGpuNotice));
  if (lab.gpu && lab.gpu->info().exclusive)
    lines.emplace_back("mode", "exclusive process: the driver's JIT and the kernels take turns");
  if (lab.gpu && lab.gpu->info().has_watchdog)
    lines.emplace_back("watchdog", "the display's: a kernel that it stops is not judged");
  lines.emplace_back("arch", lab.arch.name());
  absl::Status health = lab.AddCompilers();
  for (size_t i = 0; i < lab.compilers.size(); ++i) {
    const Toolchain& toolchain = lab.toolchains[i];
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
    for (const Route route :
         {toolchain.kind == Toolchain::kCute ? Route::kCute : Route::kCuda, Route::kPtx}) {
      const absl::Status tried =
          TryToolchain(lab.testbed(i), Build{.arch = lab.arch}.At(Level::kO3, route));
      lines.emplace_back(Cat(Name(route), " route"), tried.ok() ? "works" : "fails");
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

}  // namespace warpsmith
