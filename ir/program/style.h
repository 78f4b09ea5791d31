// What a statement's style means. Each struct reads the number for one kind of statement, as in
// `LoopStyle{statement.style}.rolled`. Style 0 is the plainest.
//
// Reproducers store the number, so none of this arithmetic may change. The style of an op also
// picks its spelling: see Op::SpellingFor.
#pragma once

#include <cstdint>

#include "ir/program/statement.h"
#include "support/random.h"

namespace warpsmith::ir {

// Generators draw from so many styles. A protocol has many more choices than other statements.
inline constexpr int kCommonStyles = 12;
inline int CountStyles(const Statement& statement) {
  if (statement.Is<CopyStmt>()) return 840;
  return statement.Is<IfStmt>() ? 24 : kCommonStyles;
}

struct ApplyStyle {
  int number;
  bool has_pragma = number >= 4;     // In C++, the loops over its shape say how to unroll them.
  bool rolled = number == 11;        // Those loops stay loops.
  bool as_vector = number % 4 != 3;  // One operation on whole vectors, where the language has them.
  bool guard_selects = number % 3 != 1;  // In LLVM IR its guard is a select, and not a branch.
};

struct RecastStyle {
  int number;
  bool by_memcpy = number % 2 == 1;   // In C++, and not with shifts.
  bool adds_bytes = number % 4 == 3;  // PTX joins two bytes with add, not or. So does an access.
};

struct AccessStyle {
  static constexpr int kFirstOrdered = 5 * kCommonStyles;  // Past those of LayoutStyle.
  static constexpr int kPastOrdered = 8 * kCommonStyles;
  enum Order : uint8_t { kWeak, kVolatile, kRelaxed, kSynchronising };
  enum Copy : uint8_t { kByAtom, kByPredicatedAtom, kByAutovec, kByVector, kByElements };

  int number;
  bool keeps_elements = number % 2 == 0;      // PTX moves up to four elements as they are,
  int word_bits = number % 4 == 1 ? 64 : 32;  // and else packs them into words of at most this.
  bool read_only = number % 3 == 2;           // PTX loads from global memory with ld.nc.
  bool by_memcpy = number % 6 == 5;           // In C++, and not through a cast pointer.
  bool built_in_vector = number % 2 == 0;     // C++ uses CUDA's own types, such as uint2.
  bool other_space = number % 4 == 1;  // LLVM IR casts the pointer from or to the generic space.
  bool by_ldg = number / kCommonStyles == 1;  // C++ loads from global memory with __ldg.
  // Of an access to global memory in PTX.
  Order order = number < kFirstOrdered || number >= kPastOrdered
                    ? kWeak
                    : static_cast<Order>(1 + (number / kCommonStyles % 3));
  bool is_volatile = number == 6;
  bool by_descriptor = number == 7;  // In Triton, where it is aligned for that.
  // How a language of tensors moves a vector, and one element.
  Copy vector_copy = number >= kInlinePtxStyle ? kByElements : static_cast<Copy>(number % 5);
  Copy scalar_copy = number == 0 ? kByElements : vector_copy;
};

// Of an op or an access, in a language with an algebra of layouts. The styles past the common ones
// find the same elements by way of that algebra.
struct LayoutStyle {
  static constexpr int kWays = 4;
  enum Registers : uint8_t { kByPointer, kComposed, kDivided, kMultiplied, kInverted };
  enum Memory : uint8_t { kByOffset, kTiledCopy, kLocalTile, kZippedDivide, kLocalPartition };

  int number;
  int way = number < kInlinePtxStyle ? number / kCommonStyles % (kWays + 1) : 0;
  Registers registers = static_cast<Registers>(way);
  Memory memory = static_cast<Memory>(way);
  int columns = 1 << (number % 4);  // Of the rectangle that the threads form, if it divides them.
};

struct IfStyle {
  int number;
  bool else_first = number % 3 == 2;        // The order of the arms in PTX.
  bool jumps_both_ways = number / 12 == 1;  // In PTX neither arm is fallen into, as front ends do.
  bool arms_in_turn = number % 6 == 5;      // In Python, a compile-time loop writes each arm.
};

struct SwitchStyle {
  int number;
  bool by_table = number % 2 == 1;     // PTX uses brx.idx, and not a chain of comparisons.
  bool has_default = number % 2 == 0;  // In C++, the last case is `default`.
};

inline constexpr int kRolledLoopStyle = 3;

struct LoopStyle {
  int number;
  bool tests_last = number % 3 != 0;   // PTX tests the count after each pass, not before.
  bool counts_down = number % 3 == 2;  // Unless the loop has a counter.
  bool rolled = number % 4 == 3;       // PTX and C++ forbid unrolling.
  // In Python it is a while, else unrolled at compile time if it is short, else a range.
  bool as_while = number % 6 == 4;
  bool unrolled = number % 2 == 1;
  int unroll_factor = number % 3;  // Of that range; 0 leaves it open.
};

struct ExitStyle {
  int number;
  bool by_ret = number % 2 == 0;  // In PTX, and not by exit.
};

// How a variable reaches a device function. From kLocal on, the function gets a pointer.
enum class Passing : uint8_t { kValue, kInStruct, kLocal, kVolatileLocal, kShared, kGlobal };

struct CallStyle {
  enum Operands : uint8_t { kByValue, kByLoad, kByVolatileLoad };

  int number;
  bool constants_by_pointer = number % 4 == 3;  // C++ reads them from a table in constant memory.
  // Where each op of an extern call is a function of its own, how that gets them.
  Operands operands = static_cast<Operands>(number % 3);
  // Which one such a function starts with. The common styles have none.
  int assertion = number / kCommonStyles % 4;

  // The first six styles pass all types in one way.
  Passing PassingOf(Type type) const {
    return static_cast<Passing>(number < 6 ? number
                                           : DeriveSeed(number, static_cast<int>(type)) % 6);
  }
};

struct AtomicStyle {
  int number;
  bool returns = number % 2 == 1;          // PTX uses atom, not red.
  bool generic_address = number % 3 == 2;  // Of a buffer, and not a global one.
  bool inline_ptx = number % 4 == 2;       // In C++, and not atomicAdd or its like.
  bool brain_floats = number >= 6;         // Halves are bf16,
  bool in_pairs = number % 4 >= 2;         // and four of them are two packed pairs.
};

struct CollectiveStyle {
  int number;
  bool inline_ptx = number % 4 == 3;  // In C++, and not the intrinsic.
  bool sums_apart = number == 10;     // An MMA atom writes its sums beside those that it reads.
};

struct TileStyle {
  int number;
  bool keeps_ones = number % 3 == 1;  // Its shape has even the dimensions of one element.
  bool by_helper =
      number % 2 == 1;  // A fold is given its function, and a dot's sum is added after.
};

struct CopyStyle {
  // When a TMA load tells its mbarrier how many bytes come, and when it arrives there.
  enum Arrival : uint8_t { kBothBefore, kBytesBefore, kBothAfter };

  int number;
  Arrival arrival = number % 4 < 2 ? kBothBefore : static_cast<Arrival>((number % 4) - 1);
  bool shuffles_warp = number % 2 == 1;    // That tells ptxas that the leading warp is uniform.
  bool warps_hand_back = number % 3 != 1;  // One lane of each warp releases a stage, not all.
  bool waits_for_read = number % 3 != 0;   // A store is done once it has read its tile.
  bool prefetches_map = number % 4 == 3;
  bool global_override = number % 3 == 1;     // The address of an overriding map is not generic.
  int literal_policy = number % 3;            // Which of kCachePolicies,
  bool policy_in_register = number % 2 == 1;  // and whether it goes through a mov.
  int created_policy = number % 4;            // Which form of createpolicy.
  int byte_mask = number * 0x9e37 % 0x10000;  // Of a masked store.
  // Of cp.async.
  bool waits_for_all = number % 2 == 1;      // wait_all stands for wait_group 0.
  bool kept_by_predicate = number % 2 == 1;  // If it reads all of a piece or nothing.
  bool bypasses_l1 = number % 3 != 0;        // .cg, for pieces of 16 bytes.
  bool prefetches_l2 = number % 4 == 2;      // .L2::128B
};

// A copy's style also says how its map is reached and edited.
struct MapStyle {
  int number;
  bool edits_in_shared = number % 2 == 1;     // And then copies the map to global memory.
  bool edits_generic = number % 3 == 2;       // tensormap.replace gets a generic address,
  bool edits_by_register = number % 5 >= 3;   // and its numbers in registers.
  bool prefetches_generic = number % 8 == 3;  // Even a map in a parameter or in constant memory.
};

// The style of any statement also spells the barriers and waits that it calls for.
struct SyncStyle {
  enum Barrier : uint8_t { kPlainBarrier, kNamedBarrier, kCountedBarrier, kMbarrier };
  // All but kTestWait use try_wait: as the language spells it, as PTX, with a time limit, and with
  // .acquire.cluster.
  enum Wait : uint8_t { kTryWait, kTestWait, kPtxWait, kTimedWait, kAcquiringWait };

  int number;
  Barrier block_barrier = number % 6 < 3 ? kPlainBarrier : static_cast<Barrier>((number % 6) - 2);
  Wait wait = number % 7 < 3 ? kTryWait : static_cast<Wait>((number % 7) - 2);
  bool library_waits = number % 2 == 1;    // With libcu++, its barrier does the waiting.
  bool aligned_cluster = number % 2 == 1;  // A cluster's barrier spells out .aligned and its order.
  bool fences_all = number % 2 == 1;       // A proxy fence is not only for shared memory.
  bool by_guards = number % 5 == 4;        // What one thread does is guarded, not branched around.
};

}  // namespace warpsmith::ir
