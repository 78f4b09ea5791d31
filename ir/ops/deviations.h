// Where GPUs differ from the PTX ISA in every build and release that was tried. The op table
// follows the GPU in these, so they are never disputed. docs/oracles.md has the evidence.
#pragma once

#include <array>
#include <string_view>

#include "ir/ops/op.h"

namespace warpsmith::ir {

struct Deviation {
  std::string_view forms;  // As in Spelling::forms.
  Flag flag;
  bool acts_as_if_set;
  std::string_view citation;
};

inline constexpr auto kDeviations = std::to_array<Deviation>({
    {"cvt.r?.ftz{,.sat}.f16.f32", Flag::kFtz, false,
     "PTX ISA, cvt, Floating Point Notes: .ftz flushes f32 subnormal inputs. Converting to f16 "
     "does not, so .rm and .rp round such an input away from zero"},
    {"cvt.rna{,.satfinite}.tf32.f32", Flag::kTruncatesNan, true,
     "PTX ISA, cvt: a NaN converts to a NaN. With .rna, one whose payload is all in the low 13 "
     "bits is taken for infinity, and with .satfinite the next one up gives infinity"},
});

}  // namespace warpsmith::ir
