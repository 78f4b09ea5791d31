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
  if (options.emit == "ir") {
    RETURN_IF_ERROR(CheckFeatures(features.required, *build.language));
    std::cout << PrintCase(GenerateCase(options.seed, features, build));
    return kExitOk;
  }
  ASSIGN_OR_RETURN(const Route* route, ParseRoute(options.emit));
  const Build printed = build.At(build.level, route->traits.language);
  // One seed gives one kernel in PTX and in C++. A language with rules of its own needs its own.
  if (printed.language->verify != nullptr) build = printed;
  RETURN_IF_ERROR(CheckFeatures(features.required, *build.language));
  const Case test = GenerateCase(options.seed, features, build);
  std::cout << route->Print(std::array{&test.program}, printed);
  return kExitOk;
}

}  // namespace warpsmith
