// What machine code leaves to the chip, and what one execution saw of that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

// Where unwritten bits are: the slot of a register, or one of these.
inline constexpr int kFirstPredicateSource = 1024;
enum MemorySource : uint16_t { kLocalSource = 2048, kSharedSource, kOutOfBoundsSource };

struct Choices {
  // What unwritten bits hold. 0 and those from 3 on are random patterns, 1 is zeros and 2 ones.
  uint32_t Garbage(int source, uint64_t place) const;

  int garbage = 0;
  std::optional<int> only_source = {};  // All others hold pattern 0.
  // How MUFU errs: 0 not at all, 1 toward zero, 2 away from it, and from 3 on either way.
  int error = 0;
  // At a divergent branch the lanes that jump run first, and so do the last warp and the last lane
  // of a store.
  bool reversed = false;
  // Where a GPU puts buffers and stacks is its own choice, so what is made of an address is open.
  bool opens_addresses = false;
};

struct Trace {
  std::map<int, size_t> unwritten_reads;  // For each source, the first instruction that read it.
  bool approximated = false;
  std::optional<size_t> untried;  // The first such instruction.
  int64_t steps = 0;
};

// As "R5" or "local memory".
std::string NameOfSource(int source);

}  // namespace warpsmith::oracles::sass
