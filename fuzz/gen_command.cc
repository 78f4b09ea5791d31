#include <array>
#include <iostream>

#include "fuzz/commands.h"
#include "generators/generate.h"
#include "ir/status_macros.h"
#include "ir/ws_format.h"

namespace warpsmith {

absl::StatusOr<ExitStatus> GenCommand(const GenOptions& options, const std::string& arch) {
  ASSIGN_OR_RETURN(Build build, ParseBuild(BuildWords(options.build)));
  if (!arch.empty()) {
    ASSIGN_OR_RETURN(build.arch, ParseArch(arch));
  }
  ASSIGN_OR_RETURN(const FeatureRequest features, ParseFeatures(options.features, build.arch));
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
