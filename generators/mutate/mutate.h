// From kernels that did well to a new one.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/program/features.h"
#include "ir/program/program.h"

namespace warpsmith::generators {

// A mutant of `parent` for `build`, crossed with `donor` if there is one. It has fresh inputs, is
// verified, and holds nothing that GenerateCase would keep out for this request. The emulator may
// still find that it cannot be judged. Nothing if the parent cannot be made to fit.
std::optional<ir::Case> Mutate(const ir::Case& parent, const ir::Program* donor, uint64_t seed,
                               const ir::FeatureRequest& request, const ir::Build& build);

// The parent less one statement and all that only it needs, with no inputs. Nothing if that is not
// valid.
std::optional<ir::Case> Shrink(const ir::Case& parent, uint64_t seed);

}  // namespace warpsmith::generators
