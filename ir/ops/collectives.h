// Instructions that the threads of a warp, a warpgroup or a block run together.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/numeric/type.h"
#include "ir/ops/matrix.h"
#include "ir/target/build.h"

namespace warpsmith::ir {

// So many registers of one thread.
struct Fragment {
  Type type = Type::kU32;
  int count = 1;
};

// An instruction that is no op, as it reaches beyond its own thread's registers.
struct Instruction {
  // Templates as in Op. An operand of several registers fills in as a list with commas.
  std::string ptx;
  std::string cuda = {};  // One expression. With none, C++ holds the PTX inline.
  Fragment result = {Type::kU32, 0};
  std::vector<Fragment> operands = {};
  bool updates_result = false;  // It reads the result's registers too.
  std::string atom_call = {};   // Of a language with TMA atoms, which then has no PTX for it.
  bool stays_ptx = false;       // Even in a language that knows it by its PTX.
};

struct Collective {
  // clang-format off
  enum Kind : uint8_t {
    kShuffle, kVote, kMatch, kRedux,  // Their templates take the members' mask as a last operand.
    kBlockVote,
    kTranspose, kMma,
    kLoadMatrix, kStoreMatrix,        // These take the address of the thread's row.
    kWgmma,
  };
  // clang-format on

  std::string name;
  Kind kind = kShuffle;
  Instruction instruction;
  Capability needs = Capability::kBase;
  MatrixForm matrix = {};
  // Of wgmma, whose template is only the opcode.
  bool a_in_tile = false;
  bool b_transposed = false;
  bool b_negated = false;

  bool takes_mask() const { return kind <= kRedux; }
  bool uses_tile() const { return kind >= kLoadMatrix; }
};

std::span<const Collective> AllCollectives();
// Null when there is none.
const Collective* FindCollective(std::string_view name);

// How a wgmma reads its a or b from a tile that has this swizzle.
struct WgmmaLayout {
  int leading = 0;  // The descriptor's offsets, in bytes.
  int stride = 0;
  int steps = 1;  // Instructions, each 32 bytes further along k.
  int bytes = 0;  // That the matrix spans.
};
WgmmaLayout LayoutOf(const Collective& wgmma, int swizzle, bool of_b);

}  // namespace warpsmith::ir
