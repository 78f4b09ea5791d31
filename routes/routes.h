// What needs to know of every route: finding one, and reading text that may name one.
#pragma once

#include <string>
#include <vector>

#include "ir/ws/ws_format.h"
#include "routes/list.h"

namespace warpsmith {

const Route& RouteOf(const Language& language);
inline const Route& RouteOf(const Build& build) { return RouteOf(*build.language); }
absl::StatusOr<const Route*> ParseRoute(std::string_view name);
std::vector<std::string> RouteNames();

absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, const Build& base = {});
absl::StatusOr<Case> ParseCase(std::string_view text);
absl::StatusOr<Case> ParseKernel(std::string_view text);

inline std::string EmitModule(Programs programs, const Build& build) {
  return RouteOf(build).Print(programs, build);
}

// If not, the error says what the toolchain lacks.
absl::Status Supports(const Toolchain& toolchain, const Build& build);

// The route whose package has that name. Null for any other toolchain.
const Route* RouteOfPackage(std::string_view name);
// What --toolchain means: a route's package, or what FindToolkit takes.
absl::StatusOr<Toolchain> FindToolchain(const std::string& wanted = "",
                                        const std::optional<DeviceInfo>& gpu = std::nullopt);
// Those of its packages that are installed and whole.
std::vector<Toolchain> PackagesOf(const Route& route);

}  // namespace warpsmith
