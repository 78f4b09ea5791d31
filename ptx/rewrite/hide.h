// Edits of one instruction that keep its result, and take knowledge from the optimiser.
#pragma once

#include <string>
#include <vector>

#include "ptx/rewrite/edit.h"

namespace warpsmith::ptx {

struct Hiding {
  enum Kind : uint8_t {
    kRegister,  // A source is xored with a zero that is loaded at run time.
    kConstant,  // The same for a literal.
    kGuard,     // The guard becomes a branch.
  };

  Kind kind = kRegister;
  size_t line = 0;                     // Into PtxText::lines, as are the next.
  std::vector<size_t> producers = {};  // Those that may have written the register.
  Edit edit = {};
  std::string advice = {};  // What it does, for a programmer.
};

// All that there are for that line, to be made one at a time. Some may not compile, as where an
// operand must be a literal.
std::vector<Hiding> HidingsOf(const PtxText& ptx, size_t line);

// For each line, whether it does more than to make an address.
std::vector<bool> CarryValues(const PtxText& ptx);

}  // namespace warpsmith::ptx
