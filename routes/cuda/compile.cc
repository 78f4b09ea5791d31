#include "routes/cuda/compile.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "routes/cuda/print.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

using enum ir::BuildOption;

constexpr const char* kSource = "kernel.cu";

bool ClangTakes(ir::BuildOption option) {
  return std::ranges::count(std::array{kLineInfo, kCpp14, kCpp20, kFmad, kFtz, kRdc}, option) > 0;
}

std::vector<std::string> ClangOptions(const ir::Build& build) {
  std::vector<std::string> options = {
      "--cuda-gpu-arch=" + build.arch.name(),
      std::string(build.level == ir::Level::kDebug ? "-O0"
                                                   : Name(std::max(build.level, ir::Level::kO1))),
      build.Has(kFmad) ? "-ffp-contract=fast" : "-ffp-contract=off"};
  for (const auto& [option, flag] :
       {std::pair(kLineInfo, build.level == ir::Level::kDebug ? "-g" : "-gline-tables-only"),
        {kCpp14, "-std=c++14"},
        {kCpp20, "-std=c++20"},
        {kFtz, "-fgpu-flush-denormals-to-zero"},
        {kRdc, "-fgpu-rdc"}}) {
    if (build.Has(option)) options.emplace_back(flag);
  }
  return options;
}

// For nvJitLink, from LTO IR to PTX.
std::vector<std::string> LtoOptions(const ir::Build& build) {
  std::vector<std::string> options = {"-arch=" + build.arch.name(),
                                      "-lto",
                                      "-ptx",
                                      Cat("-fma=", build.Allows(kFmad) ? 1 : 0),
                                      Cat("-ftz=", build.Allows(kFtz) ? 1 : 0),
                                      Cat("-prec-div=", build.Allows(kApproximateDivision) ? 0 : 1),
                                      Cat("-prec-sqrt=", build.Allows(kApproximateRoot) ? 0 : 1)};
  if (build.level == ir::Level::kDebug && !build.Has(kOptimisedDebug))
    options.insert(options.end(), {"-g", "-O0"});
  return options;
}

std::vector<std::string> FrontEndCommand(const runtime::ToolRunner& tools, const ir::Build& build,
                                         const std::string& output) {
  const runtime::Toolchain& toolchain = tools.toolchain;
  const bool is_command = toolchain.kind == runtime::Toolchain::kCommand;
  std::vector<std::string> command =
      toolchain.replaces_nvrtc() ? OwnFrontEndCommand(toolchain, build, kSource, output)
                                 : std::vector<std::string>{tools.worker, "nvrtc-worker",
                                                            toolchain.nvrtc, kSource, output};
  if (toolchain.kind == runtime::Toolchain::kClang)
    command.push_back("--cuda-path=" + toolchain.ptxas.parent_path().parent_path().string());
  if (tools.user_options.empty() && !is_command) command.emplace_back("-w");
  for (const Path& folder : toolchain.headers) {
    if (!is_command) command.push_back("-I" + folder.string());
  }
  Extend(command, tools.user_options);
  if (!toolchain.replaces_nvrtc()) Extend(command, NvrtcOptions(build));
  return command;
}

}  // namespace

std::vector<std::string> OwnFrontEndCommand(const runtime::Toolchain& toolchain,
                                            const ir::Build& build, const std::string& source,
                                            const std::string& output) {
  std::vector<std::string> command;
  if (toolchain.kind == runtime::Toolchain::kClang) {
    command = {toolchain.front_end[0], "-xcuda", "--cuda-device-only", "-S", source, "-o", output,
               "-idirafter."};
    Extend(command, ClangOptions(build));
    return command;
  }
  const std::string level =
      build.level == ir::Level::kDebug ? "0" : Cat(std::max(static_cast<int>(build.level), 1));
  for (const std::string& word : toolchain.front_end) {
    Extend(command, word == "{options}" ? NvrtcOptions(build)
                                        : std::vector<std::string>{absl::StrReplaceAll(
                                              word, {{"{in}", source},
                                                     {"{out}", output},
                                                     {"{arch}", build.arch.name()},
                                                     {"{O}", level}})});
  }
  return command;
}

std::vector<std::string> NvrtcOptions(const ir::Build& build) {
  std::vector<std::string> options = {Cat("-arch=compute_", build.arch.number, build.arch.suffix)};
  if (build.front_end_arch != 0) options[0] = Cat("-arch=compute_", build.front_end_arch);
  if (!build.Allows(kFmad)) options.emplace_back("--fmad=false");
  if (build.level >= ir::Level::kDebug) options.emplace_back(Name(build.level));
  for (size_t i = 0; i < ir::kBuildOptions.size(); ++i) {
    if (build.Has(static_cast<ir::BuildOption>(i)) &&
        (ir::kBuildOptions[i].takers & ir::BuildOptionRow::kNvrtc) != 0)
      options.emplace_back(ir::kBuildOptions[i].word);
  }
  if (build.Has(kLto)) options.emplace_back("-rdc=true");
  return options;
}

absl::Status CheckCudaBuild(const runtime::Toolchain& toolchain, const ir::Build& build) {
  if (!toolchain.compiles_cuda())
    return toolchain.Lacks("NVRTC or no headers; use the PTX route, or a whole toolkit");
  if (build.Has(kLto) &&
      (toolchain.kind != runtime::Toolchain::kNvidia || build.front_end_arch != 0))
    return toolchain.Lacks("link-time optimisation");
  for (size_t i = 0; i < ir::kBuildOptions.size() && toolchain.replaces_nvrtc(); ++i) {
    const auto option = static_cast<ir::BuildOption>(i);
    if (!build.Has(option) || ir::kBuildOptions[i].takers == ir::BuildOptionRow::kPrinter) continue;
    if (toolchain.kind == runtime::Toolchain::kClang ? !ClangTakes(option)
                                                     : toolchain.always_fuses() && option != kFmad)
      return toolchain.Lacks(ir::kBuildOptions[i].word);
  }
  return absl::OkStatus();
}

absl::StatusOr<runtime::Compiled> CompileCuda(const runtime::ToolRunner& tools,
                                              const std::string& source, const ir::Build& build) {
  const runtime::Toolchain& toolchain = tools.toolchain;
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / kSource, source));
  if (toolchain.kind == runtime::Toolchain::kClang) {
    // clang includes these for every file, and some toolkits and all wheels are without them.
    for (const char* header : kHeadersThatClangWants)
      RETURN_IF_ERROR(WriteFile(folder.path() / header, ""));
  }
  const bool two_units = build.keeps_units_apart() && source.find(kUnitMacro) != std::string::npos;
  runtime::Compiled whole;
  std::vector<std::string> units;
  for (int unit = 1; unit <= (two_units ? 2 : 1); ++unit) {
    units.push_back(Cat("unit", unit, build.Has(kLto) ? ".ltoir" : ".ptx"));
    std::vector<std::string> command = FrontEndCommand(tools, build, units.back());
    if (two_units) command.push_back(Cat("-D", kUnitMacro, "=", unit));
    ASSIGN_OR_RETURN(const runtime::Compiled part,
                     tools.Run(toolchain.has_own_front_end() ? toolchain.name() : "NVRTC",
                               std::move(command), folder.path(), units.back(), source));
    if (!part.ok()) return part;
    Append(whole.output, unit > 1 ? "\n" : "", part.output);
    whole.log += part.log;
    whole.cpu_time += part.cpu_time;
  }
  if (build.Has(kLto))
    return runtime::After(whole.cpu_time,
                          tools.Link(folder.path(), units, LtoOptions(build), source));
  return whole;
}

}  // namespace warpsmith::routes
