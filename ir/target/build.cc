#include "ir/target/build.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/str_split.h"
#include "support/bits.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr auto kRouteNames = std::to_array<std::string_view>({"cuda", "ptx", "cute"});
constexpr auto kLevelNames = std::to_array<std::string_view>(
    {"-O0", "-O1", "-O2", "-O3", "-G", "-Ofc=min", "-Ofc=mid", "-Ofc=max"});
constexpr std::string_view kRegisterCap = "-maxrregcount=";

std::string_view WithoutDashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

std::string KnownWords() {
  std::string words =
      "cuda, ptx, cute, sm_NN, compute_NN, -O0 to -O3, -G, -Ofc=min|mid|max, -maxrregcount=N, "
      "--fmad=false";
  for (const BuildOptionRow& row : kBuildOptions) Append(words, ", ", row.word);
  return words;
}

}  // namespace

void Build::Set(BuildOption option) {
  const std::string_view choice = kBuildOptions[static_cast<size_t>(option)].choice;
  for (size_t i = 0; i < kBuildOptions.size() && !choice.empty(); ++i) {
    if (kBuildOptions[i].choice == choice) Clear(static_cast<BuildOption>(i));
  }
  options |= 1U << static_cast<int>(option);
}

Build Build::PtxasPart() const {
  Build same = At(Has(BuildOption::kOptimisedDebug) ? Level::kO3 : level, Route::kPtx);
  same.max_registers = max_registers;
  if (Allows(BuildOption::kFmad)) same.Set(BuildOption::kFmad);
  if (Has(BuildOption::kOptimisedDebug)) same.Set(BuildOption::kLineInfo);
  return same;
}

Build Build::At(Level other_level, Route other_route) const {
  Build other{other_route, other_level, 0, arch, front_end_arch, options};
  other.Clear(BuildOption::kOptimisedDebug);
  for (size_t i = 0; i < kBuildOptions.size(); ++i) {
    const BuildOptionRow& row = kBuildOptions[i];
    if (!Takes(other_route, row) ||
        (other_level == Level::kDebug && row.takers == BuildOptionRow::kDsl))
      other.Clear(static_cast<BuildOption>(i));
  }
  // The DSL cannot be told to keep products and sums apart.
  if (other_route == Route::kCute) other.Set(BuildOption::kFmad);
  return other;
}

bool Takes(Route route, const BuildOptionRow& option) {
  using enum BuildOptionRow::Taker;
  constexpr std::array<int, 3> kTakers = {kFrontEnd | kPtxas | kEmitter, kPtxas | kEmitter, kDsl};
  return (option.takers & kTakers[static_cast<size_t>(route)]) != 0;
}

std::optional<BuildOption> FindBuildOption(std::string_view word) {
  for (size_t i = 0; i < kBuildOptions.size(); ++i) {
    const std::string_view known = WithoutDashes(kBuildOptions[i].word);
    if (known == WithoutDashes(word) || known == Cat(WithoutDashes(word), "=true"))
      return static_cast<BuildOption>(i);
  }
  return std::nullopt;
}

bool IsNoFmad(std::string_view word) { return WithoutDashes(word) == WithoutDashes(kNoFmad); }

std::string Arch::name() const { return Cat("sm_", number, suffix); }

int Arch::oldest_ptx_version() const {
  if (number < 100) return suffix.empty() ? 78 : 80;
  if (number == 110) return 90;
  if (suffix == "f" || number == 103 || number > 120) return 88;
  return number == 120 ? 87 : 86;
}

std::string_view Name(Route route) { return kRouteNames[static_cast<size_t>(route)]; }
std::string_view ExtensionOf(Route route) {
  constexpr std::array kExtensions = {".cu", ".ptx", ".py"};
  return kExtensions[static_cast<size_t>(route)];
}
std::string_view Name(Level level) { return kLevelNames[static_cast<size_t>(level)]; }

absl::StatusOr<Route> ParseRoute(std::string_view name) {
  for (const Route route : kRoutes) {
    if (name == Name(route)) return route;
  }
  return BadInput("unknown route ", Quoted(name), "; the routes are cuda, ptx and cute");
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

std::vector<std::string> BuildWords(std::string_view text) {
  return absl::StrSplit(ForAbseil(text), absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

std::string ToString(const Build& build) {
  std::string text = Cat(Name(build.route), " ", build.arch.name(), " ", Name(build.level));
  if (build.front_end_arch != 0) Append(text, " compute_", build.front_end_arch);
  if (build.max_registers != 0) Append(text, " ", kRegisterCap, build.max_registers);
  for (size_t i = 0; i < kBuildOptions.size(); ++i) {
    if (build.Has(static_cast<BuildOption>(i))) Append(text, " ", kBuildOptions[i].word);
  }
  return text;
}

absl::StatusOr<Build> ParseBuild(const std::vector<std::string>& words, Build base) {
  Build given;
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
    } else if (const auto option = FindBuildOption(word)) {
      base.Set(*option);
      given.Set(*option);
    } else if (IsNoFmad(word)) {
      for (const BuildOption fuses : {BuildOption::kFmad, BuildOption::kFastMath})
        base.Clear(fuses);
      given.Clear(BuildOption::kFmad);
      if (given.Has(BuildOption::kFastMath))
        return BadInput(word, " does not go with --use_fast_math");
    } else {
      return BadInput("unknown build option ", Quoted(word), "; known are ", KnownWords());
    }
  }
  // What `base` had and these words rule out goes quietly.
  const bool optimised_debug = base.Has(BuildOption::kOptimisedDebug) &&
                               base.level == Level::kDebug && base.route == Route::kCuda;
  base.options = base.At(base.level, base.route).options;
  if (optimised_debug) base.Set(BuildOption::kOptimisedDebug);
  if (base.route == Route::kCute && std::ranges::any_of(words, IsNoFmad))
    return BadInput("CuTe DSL has no ", kNoFmad);
  if (const uint32_t lost = given.options & ~base.options; lost != 0) {
    const BuildOptionRow& row = kBuildOptions[std::countr_zero(lost)];
    const bool of_dsl = row.takers == BuildOptionRow::kDsl;
    if (Takes(base.route, row))
      return BadInput(row.word, of_dsl ? " does not go with -G" : " needs -G");
    return BadInput(row.word, " needs the ", of_dsl ? "cute" : "cuda", " route");
  }
  return base;
}

}  // namespace warpsmith
