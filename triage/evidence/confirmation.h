// Between the interpreter and a GPU: when the one may stand in for the other, and what the GPU says
// of a failure that only a model showed.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

enum class Confirmation : uint8_t {
  kUntried,
  kConfirmed,
  kInconclusive,  // The GPU got it right, which it may have done by luck.
  kContradicted,  // The GPU got it right, so our model is wrong.
};
inline constexpr auto kConfirmationNames =
    std::to_array<std::string_view>({"untried", "confirmed", "inconclusive", "contradicted"});

std::string Name(Confirmation confirmation);
absl::StatusOr<Confirmation> ParseConfirmation(std::string_view name);

// Whether a failure of the GPU is better reduced and studied on the interpreter, which gave
// `interpreted` for it. That is so if it faults there too, or is flaky only on the GPU, or has a
// hazard, which only the interpreter can name.
bool StandsInForGpu(const oracles::Verdict& interpreted, oracles::VerdictClass on_gpu);

// Whether the kernel is known to end. What the PTX emulator calls a fault may be a deadlock.
bool IsSafeToLaunch(const oracles::Verdict& verdict);

// Runs it on the testbed's hardware, which must have the toolchain that showed it. A kernel that
// fails there is launched once. It is untried if no hardware runs it.
absl::StatusOr<Confirmation> ConfirmOnGpu(const oracles::Testbed& testbed, const Failure& failure);

// What the verdict is once the GPU has had its say.
oracles::Verdict AfterConfirmation(oracles::Verdict verdict, Confirmation confirmation);

}  // namespace warpsmith::triage
