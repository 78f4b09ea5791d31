#include <array>
#include <iostream>

#include "fuzz/cli/commands/commands.h"
#include "generators/program/generate.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

absl::StatusOr<ExitStatus> GenCommand(const GenOptions& options, const std::string& arch) {
  ASSIGN_OR_RETURN(Build build, ParseBuild(BuildWords(options.build)));
  if (!arch.empty()) {
    ASSIGN_OR_RETURN(build.arch, ParseArch(arch));
  }
  ASSIGN_OR_RETURN(const FeatureRequest features, ParseFeatures(options.features, build.arch));
  if (options.emit == "cute") build = build.At(build.level, Route::kCute);
  if (build.route == Route::kCute && features.required[kCooperation])
    return BadInput("the cute route has no cooperation");
  const Case test = GenerateCase(options.seed, features, build);
  if (options.emit == "ir") {
    std::cout << PrintCase(test);
    return kExitOk;
  }
  ASSIGN_OR_RETURN(const Route route, ParseRoute(options.emit));
  std::cout << EmitModule(std::array{&test.program}, build.At(build.level, route));
  return kExitOk;
}

}  // namespace warpsmith
