// How an atomic or a reducing copy combines its values, by its modifiers.
#pragma once

#include "oracles/machine/combine.h"
#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

ir::Reduction ReductionOf(const Instruction& in);
Combiner CombinerOf(const Instruction& in);

}  // namespace warpsmith::oracles::sass
