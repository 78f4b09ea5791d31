#include "routes/routes.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "runtime/toolchain/search.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

std::vector<const Language*> AllLanguages() {
  std::vector<const Language*> languages;
  for (const Route* route : AllRoutes()) languages.push_back(&route->traits.language);
  return languages;
}

}  // namespace

const Route& RouteOf(const Language& language) {
  return **std::ranges::find(AllRoutes(), language.name, &Route::name);
}

absl::StatusOr<const Route*> ParseRoute(std::string_view name) {
  const auto found = std::ranges::find(AllRoutes(), name, &Route::name);
  if (found != AllRoutes().end()) return *found;
  return BadInput("unknown route ", Quoted(name), "; the routes are ",
                  absl::StrJoin(RouteNames(), ", "));
}

std::vector<std::string> RouteNames() {
  std::vector<std::string> names;
  for (const Route* route : AllRoutes()) names.emplace_back(route->name());
  return names;
}

absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, const Build& base) {
  return ParseBuild(words, base, AllLanguages());
}
absl::StatusOr<Case> ParseCase(std::string_view text) { return ParseCase(text, AllLanguages()); }
absl::StatusOr<Case> ParseKernel(std::string_view text) {
  return ParseKernel(text, AllLanguages());
}

absl::Status Supports(const Toolchain& toolchain, const Build& build) {
  if (!toolchain.HasTarget(build.arch)) return toolchain.Lacks(build.arch.name());
  const Route& route = RouteOf(build);
  if (route.traits.has_packages && toolchain.language != build.language)
    return toolchain.Lacks(Cat(build.language->title, "; `warpsmith toolchain add ", route.name(),
                               "-newest` fetches it, and --toolchain ", route.name(), " takes it"));
  RETURN_IF_ERROR(route.CheckBuild(toolchain, build));
  const bool has_fast_compile =
      toolchain.has_fast_compile && !(build.has_front_end() && toolchain.has_own_front_end());
  if (build.level > Level::kDebug && !has_fast_compile) return toolchain.Lacks("--Ofast-compile");
  if (build.links() && toolchain.linker.empty() && toolchain.kind != Toolchain::kDriver)
    return toolchain.Lacks("nvJitLink");
  return absl::OkStatus();
}

const Route* RouteOfPackage(std::string_view name) {
  const Route* route = ParseRoute(name.substr(0, name.find('-'))).value_or(nullptr);
  return route != nullptr && route->traits.has_packages ? route : nullptr;
}

absl::StatusOr<Toolchain> FindToolchain(const std::string& wanted,
                                        const std::optional<DeviceInfo>& gpu) {
  const Route* route = RouteOfPackage(wanted);
  return route != nullptr ? route->FindPackage(wanted) : FindToolkit(wanted, gpu);
}

std::vector<Toolchain> PackagesOf(const Route& route) {
  std::vector<Toolchain> toolchains;
  for (const std::string& name : route.InstalledPackages()) {
    if (absl::StatusOr<Toolchain> found = route.FindPackage(name); found.ok())
      toolchains.push_back(*std::move(found));
  }
  return toolchains;
}

}  // namespace warpsmith
