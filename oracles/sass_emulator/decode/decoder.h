// From the text of an instruction to its row in the table of opcodes.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "oracles/sass_emulator/opcodes/opcode.h"

namespace warpsmith::oracles::sass {

class Decoder {
 public:
  Decoder();

  // `address` is where nvdisasm took the instruction to be. `float_bits` are bits 32 to 63 of its
  // word. If anything in `text` is unknown, the result has no meaning.
  Instruction Decode(std::string_view text, uint64_t address, uint32_t float_bits) const;

 private:
  struct Row {
    std::string_view operands;
    absl::flat_hash_map<std::string, bool> modifiers;  // Whether each is untried.
    Instruction::Meaning meaning;
    bool is_untried;
  };

  absl::flat_hash_map<std::string, std::vector<Row>> rows_;
};

// As "FADD.FTZ": the text without its guard and its operands.
std::string_view MnemonicOf(std::string_view text);

}  // namespace warpsmith::oracles::sass
