#include "runtime/compile/flags.h"

#include "support/text.h"

namespace warpsmith::runtime {

using enum ir::BuildOption;

std::vector<std::string> PtxasOptions(const ir::Build& build) {
  std::vector<std::string> options = {"-arch=" + build.arch.name(),
                                      build.Allows(kFmad) ? "--fmad=true" : "--fmad=false"};
  const bool debug = build.level == ir::Level::kDebug && !build.Has(kOptimisedDebug);
  if (debug) options.insert(options.end(), {"-g", "--dont-merge-basicblocks", "--return-at-end"});
  if (build.level != ir::Level::kDebug) options.emplace_back(Name(build.level));
  if (!debug && (build.Has(kLineInfo) || build.Has(kOptimisedDebug)))
    options.emplace_back("--generate-line-info");
  if (build.max_registers != 0) options.push_back(Cat("-maxrregcount=", build.max_registers));
  if (build.Has(kRdc)) options.emplace_back("--compile-only");
  // A kernel's launch bounds do not reach the functions of another unit.
  if (build.Has(kRdc) && build.Has(kBoundBlocks) && build.max_registers == 0)
    options.emplace_back("-maxrregcount=64");
  return options;
}

}  // namespace warpsmith::runtime
