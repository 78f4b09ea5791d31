// Reads one operand, as nvdisasm prints it.
#pragma once

#include <optional>
#include <string_view>

#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

// As "-|R4|.H0_H0" or "desc[UR4][R2.64+0x10]". Nothing for a form that is not known. A float is
// printed without its NaN's payload, so it takes `float_bits`, which come from the instruction's
// word.
std::optional<Operand> ParseOperand(std::string_view text, uint32_t float_bits);

bool IsFloatText(std::string_view text);

}  // namespace warpsmith::oracles::sass
