// As much of SASS as guidance needs, for sm_80 to sm_120: opcodes, and which instruction's result
// each one takes. NVIDIA does not document the encoding, so all this is as nvdisasm shows it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace warpsmith::runtime {

struct SassInstruction {
  uint16_t opcode = 0;
  uint8_t form = 0;  // Which of its operands are constants or uniform.
  // The opcodes of the last instructions before it, in the order of the code, that wrote what it
  // reads.
  absl::InlinedVector<uint16_t, 6> producers;
};

std::vector<SassInstruction> DecodeSass(std::string_view code);

// Empty for one that the table lacks, which then has only its guard's producer.
std::string_view SassName(uint16_t opcode);

}  // namespace warpsmith::runtime
