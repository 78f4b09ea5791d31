// What machine code leaves to the chip, and what one execution saw of that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

class Observer;

// Where unwritten bits are: the slot of a register, or one of these.
inline constexpr int kFirstPredicateSource = 1024;
enum OtherSource : uint16_t {
  kLocalSource = 2048,
  kSharedSource,
  kOutOfBoundsSource,
  kPaddingSource,
  kIdleLaneSource
};

struct Choices {
  // What unwritten bits hold. 1 is zeros and 2 ones. The other patterns are random, and the odd
  // ones among them favour small numbers.
  uint32_t Garbage(int source, uint64_t place) const;

  // From an address of the machine to the one that the code sees, and back.
  uint64_t Moved(uint64_t address) const;
  uint64_t Unmoved(uint64_t address) const;
  uint64_t UnmovedCode(uint64_t address) const;
  // That of an H100, unless memory is moved.
  uint64_t stack_top() const { return moves_memory ? 0x7a5c40 : 0xfffdc0; }

  int garbage = 0;
  std::optional<int> only_source = {};  // All others hold pattern 0.
  // How MUFU errs: 0 not at all, 1 toward zero, 2 away from it, and from 3 on either way.
  int error = 0;
  // With 0, each warp runs until it waits, and at a divergent branch the lanes that stay go first.
  // With 1, warps are nearly in step, and all is in reverse. From 2 on, the order is random.
  int order = 0;
  bool moves_memory = false;  // To other addresses, as those are the driver's choice.
  Observer* observer = nullptr;
};

struct Trace {
  std::map<int, size_t> unwritten_reads;  // For each source, the first instruction that read it.
  bool approximated = false;
  // It did something whose result may turn on a rare order: it read another block's memory or a
  // uniform register that another path changed, or part of a warp came to a barrier.
  bool may_race = false;
  bool yielded = false;           // Lanes made way for others at a YIELD.
  bool outgrew_stack = false;     // It failed with a stack pointer below the stack.
  std::optional<size_t> untried;  // The first such instruction.
  int64_t steps = 0;
};

// As "R5" or "local memory".
std::string NameOfSource(int source);

}  // namespace warpsmith::oracles::sass
