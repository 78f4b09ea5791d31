#include "runtime/compile/flags.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith {

using enum BuildOption;

std::vector<std::string> NvrtcOptions(const Build& build) {
  std::vector<std::string> options = {Cat("-arch=compute_", build.arch.number, build.arch.suffix)};
  if (build.front_end_arch != 0) options[0] = Cat("-arch=compute_", build.front_end_arch);
  if (!build.Allows(kFmad)) options.emplace_back("--fmad=false");
  if (build.level >= Level::kDebug) options.emplace_back(Name(build.level));
  for (size_t i = 0; i < kBuildOptions.size(); ++i) {
    if (build.Has(static_cast<BuildOption>(i)) &&
        (kBuildOptions[i].takers & BuildOptionRow::kFrontEnd) != 0)
      options.emplace_back(kBuildOptions[i].word);
  }
  if (build.Has(kLto)) options.emplace_back("-rdc=true");
  return options;
}

std::vector<std::string> ClangOptions(const Build& build) {
  std::vector<std::string> options = {
      "--cuda-gpu-arch=" + build.arch.name(),
      std::string(build.level == Level::kDebug ? "-O0" : Name(std::max(build.level, Level::kO1))),
      build.Has(kFmad) ? "-ffp-contract=fast" : "-ffp-contract=off"};
  for (const auto& [option, flag] :
       {std::pair(kLineInfo, build.level == Level::kDebug ? "-g" : "-gline-tables-only"),
        {kCpp14, "-std=c++14"},
        {kCpp20, "-std=c++20"},
        {kFtz, "-fgpu-flush-denormals-to-zero"},
        {kRdc, "-fgpu-rdc"}}) {
    if (build.Has(option)) options.emplace_back(flag);
  }
  return options;
}

// As nvcc passes them.
std::vector<std::string> PtxasOptions(const Build& build) {
  std::vector<std::string> options = {"-arch=" + build.arch.name(),
                                      build.Allows(kFmad) ? "--fmad=true" : "--fmad=false"};
  const bool debug = build.level == Level::kDebug && !build.Has(kOptimisedDebug);
  if (debug) options.insert(options.end(), {"-g", "--dont-merge-basicblocks", "--return-at-end"});
  if (build.level != Level::kDebug) options.emplace_back(Name(build.level));
  if (!debug && (build.Has(kLineInfo) || build.Has(kOptimisedDebug)))
    options.emplace_back("--generate-line-info");
  if (build.max_registers != 0) options.push_back(Cat("-maxrregcount=", build.max_registers));
  if (build.Has(kRdc)) options.emplace_back("--compile-only");
  // A kernel's launch bounds do not reach the functions of another unit.
  if (build.Has(kRdc) && build.Has(kBoundBlocks) && build.max_registers == 0)
    options.emplace_back("-maxrregcount=64");
  return options;
}

std::vector<std::string> LtoOptions(const Build& build) {
  std::vector<std::string> options = {"-arch=" + build.arch.name(),
                                      "-lto",
                                      "-ptx",
                                      Cat("-fma=", build.Allows(kFmad) ? 1 : 0),
                                      Cat("-ftz=", build.Allows(kFtz) ? 1 : 0),
                                      Cat("-prec-div=", build.Allows(kApproximateDivision) ? 0 : 1),
                                      Cat("-prec-sqrt=", build.Allows(kApproximateRoot) ? 0 : 1)};
  if (build.level == Level::kDebug && !build.Has(kOptimisedDebug))
    options.insert(options.end(), {"-g", "-O0"});
  return options;
}

std::string CuteOptions(const Build& build) {
  std::string options = "--gpu-arch " + build.arch.name();
  if (build.level == Level::kDebug) options += " --opt-level 0";
  if (build.Has(kDslLevel1)) options += " --opt-level 1";
  if (build.Has(kDslLevel2)) options += " --opt-level 2";
  if (build.Has(kLineInfo)) options += " --generate-line-info";
  std::string for_ptxas;
  if (build.level < Level::kO3) Append(for_ptxas, " --opt-level=", static_cast<int>(build.level));
  if (build.max_registers != 0) Append(for_ptxas, " --maxrregcount=", build.max_registers);
  return for_ptxas.empty() ? options : Cat(options, " --ptxas-options='", for_ptxas.substr(1), "'");
}

}  // namespace warpsmith
