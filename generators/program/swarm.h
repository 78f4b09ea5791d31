// What one kernel is made of. Each kernel draws a few rows of the op table and a few types, so
// that rare pairs meet often in the kernels that have them.
#pragma once

#include <string>
#include <vector>

#include "ir/ops/op.h"
#include "ir/target/build.h"
#include "support/random.h"

namespace warpsmith::generators {

enum class Cooperation : uint8_t {
  kWarp,
  kBlockVote,
  kExchange,
  kAtomic,
  kAsyncLoad,
  kMatrixMove,
  kMma,
  kOwnRow,
  kWgmma
};

struct Swarm {
  enum Shape : uint8_t { kMixed, kDeep, kBroad };

  // Its ops are those that `target` builds.
  static Swarm Draw(const ir::Build& target, bool narrow_types, const ir::Language& language,
                    Random& random);
  // Keeps it to the integer ops that all programs have, in long and dense chains.
  void Deepen(Random& random);
  // Gives it all ops, in many short chains.
  void Broaden(Random& random);

  // Its size, and which mechanisms it has, as echoes=yes.
  std::vector<std::string> Traits() const;

  bool Allows(const ir::Op& op) const;
  bool CanWrite(const ir::Op& op) const;
  bool Likes(ir::Type type) const;

  ir::Build target;
  bool narrow_types = true;
  Shape shape = kMixed;
  const ir::Language* language = &ir::kCudaLanguage;  // That the kernel is for.
  std::vector<int> rows;
  std::vector<ir::Type> types;
  std::vector<Cooperation> cooperation;
  int constant_percent = 0;
  int uniform_percent = 0;
  int guard_percent = 0;
  int idiom_percent = 0;
  int plain_percent = 0;  // Of the constants.
  int echo_percent = 0;
  int lane_percent = 0;
  int predicate_percent = 0;
  int ladder_percent = 0;   // Of the branches.
  int known_percent = 0;    // Of the integer operands: those of which a compiler knows some bits.
  int folded_percent = 0;   // Of the statements: those that compute only from constants.
  int repeat_percent = 7;   // Of the operands: those that are the op's first again.
  int far_percent = 0;      // Of the operands: those that may be old, and so take up registers.
  int pun_percent = 6;      // Of the operands: those that hold another type of the same width.
  int ordered_percent = 0;  // Of the accesses: those that are volatile or have a memory order.
  int control_percent = 16;
  int literal_loop_percent = 35;
  int deepest = 3;
  int size = 1;         // As a multiple of the usual.
  int longest_arm = 5;  // In operations. Compilers predicate a short arm, and jump over a long one.
};

// Such an op expands to a subroutine, which takes ptxas as long as a small kernel does.
bool IsSlowToCompile(const ir::Op& op);

// Whether an operand of type `wanted` takes a variable of type `held` with no bit cast.
bool Accepts(ir::Type wanted, ir::Type held);

}  // namespace warpsmith::generators
