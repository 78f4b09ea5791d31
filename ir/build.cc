#include "ir/build.h"

#include <algorithm>
#include <array>

#include "ir/bits.h"
#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

constexpr auto kLevelNames = std::to_array<std::string_view>(
    {"-O0", "-O1", "-O2", "-O3", "-G", "-Ofc=min", "-Ofc=mid", "-Ofc=max"});
constexpr std::string_view kRegisterCap = "-maxrregcount=";

}  // namespace

std::string Arch::name() const { return Cat("sm_", number, suffix); }
std::string_view Name(Route route) { return route == Route::kCuda ? "cuda" : "ptx"; }
std::string_view Name(Level level) { return kLevelNames[static_cast<size_t>(level)]; }

absl::StatusOr<Route> ParseRoute(std::string_view name) {
  for (const Route route : {Route::kCuda, Route::kPtx}) {
    if (name == Name(route)) return route;
  }
  return BadInput("unknown route ", Quoted(name), "; the routes are cuda and ptx");
}

absl::StatusOr<Arch> ParseArch(std::string_view name) {
  const size_t end = name.size() - (name.ends_with('a') || name.ends_with('f') ? 1 : 0);
  const uint64_t number =
      name.starts_with("sm_") ? ParseUnsigned(name.substr(3, end - 3)).value_or(0) : 0;
  if (number < 80 || number > 999) {
    return BadInput("unknown architecture ", Quoted(name), "; write it as sm_90a, from sm_80 up");
  }
  return Arch{static_cast<int>(number), std::string(name.substr(end))};
}

std::string ToString(const Build& build) {
  std::string text = Cat(Name(build.route), " ", build.arch.name(), " ", Name(build.level));
  if (build.front_end_arch != 0) Append(text, " compute_", build.front_end_arch);
  if (build.max_registers != 0) Append(text, " ", kRegisterCap, build.max_registers);
  return text;
}

absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, Build base) {
  for (const std::string& word : words) {
    if (const auto* level = std::ranges::find(kLevelNames, word); level != kLevelNames.end()) {
      base.level = static_cast<Level>(level - kLevelNames.begin());
    } else if (word.starts_with(kRegisterCap)) {
      const uint64_t cap = ParseUnsigned(word.substr(kRegisterCap.size())).value_or(0);
      if (cap < 16 || cap > 255) return BadInput("a register cap is 16 to 255, not ", Quoted(word));
      base.max_registers = static_cast<int>(cap);
    } else if (word.starts_with("compute_")) {
      const uint64_t number = ParseUnsigned(word.substr(word.find('_') + 1)).value_or(0);
      if (number < 50 || number > 999) return BadInput("unknown front end target ", Quoted(word));
      base.front_end_arch = static_cast<int>(number);
    } else if (word.starts_with("sm_")) {
      ASSIGN_OR_RETURN(base.arch, ParseArch(word));
    } else if (const auto route = ParseRoute(word); route.ok()) {
      base.route = *route;
    } else {
      return BadInput("unknown build option ", Quoted(word),
                      "; known are cuda, ptx, sm_NN, compute_NN, -O0 to -O3, -G, -Ofc=min|mid|max "
                      "and -maxrregcount=N");
    }
  }
  return base;
}

}  // namespace warpsmith
