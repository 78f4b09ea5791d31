#include <array>
#include <iostream>

#include "fuzz/cli/commands/commands.h"
#include "generators/program/generate.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"

namespace warpsmith::fuzz {

CommandResult GenCommand(const GenOptions& options) {
  ASSIGN_OR_RETURN(ir::Build build, routes::ParseBuild(ir::BuildWords(options.build)));
  if (!options.arch.empty()) {
    ASSIGN_OR_RETURN(build.arch, ir::ParseArch(options.arch));
  }
  ASSIGN_OR_RETURN(const ir::FeatureRequest features, ParseFeatures(options.features, build.arch));
  if (options.emit == "ir") {
    RETURN_IF_ERROR(CheckFeatures(features.required, *build.language));
    std::cout << PrintCase(generators::GenerateCase(options.seed, features, build));
    return kExitOk;
  }
  ASSIGN_OR_RETURN(const routes::Route* route, routes::ParseRoute(options.emit));
  const ir::Build printed = build.At(build.level, route->traits.language);
  // One seed gives one kernel in PTX and in C++. A language with rules of its own needs its own.
  if (printed.language->verify != nullptr) build = printed;
  RETURN_IF_ERROR(CheckFeatures(features.required, *build.language));
  const ir::Case test = generators::GenerateCase(options.seed, features, build);
  std::cout << route->Print(std::array{&test.program}, printed);
  return kExitOk;
}

}  // namespace warpsmith::fuzz
