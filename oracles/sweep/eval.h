// Answers one conversion, and explains it for a person.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace warpsmith::oracles {

struct Evaluation {
  std::string result;  // In hex, at the destination's width.
  std::string open;    // The bits of it that the ISA leaves open, likewise.
  std::string explanation;
};

// `line` is as "cvt.rn.f16.f32 0x3f800000". An operand is as ParseScalar takes it.
absl::StatusOr<Evaluation> Evaluate(std::string_view line);

}  // namespace warpsmith::oracles
