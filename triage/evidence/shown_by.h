// What showed a failure, and so how far it rests on Warpsmith's own models.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "oracles/judge/verdict.h"

namespace warpsmith::triage {

// Of those that run a kernel, each is better evidence than the one before.
enum class ShownBy : uint8_t {
  kCompiler,  // It failed by itself, and nothing ran.
  kEmulator,  // Of PTX.
  kInterpreter,
  kHardware,
};
inline constexpr auto kShownByNames =
    std::to_array<std::string_view>({"compiler", "emulator", "interpreter", "hardware"});

std::string Name(ShownBy shown_by);
absl::StatusOr<ShownBy> ParseShownBy(std::string_view name);

ShownBy ShownByOf(runtime::Executor::Reach reach);
ShownBy ShownByOf(const oracles::Verdict& verdict);
runtime::Executor::Reach ReachOf(ShownBy shown_by);
// For what release 1.0.0 stored, which ran machine code only on a GPU.
ShownBy ShownByOfOldRecord(oracles::VerdictClass verdict, bool had_gpu);

}  // namespace warpsmith::triage
