// A kernel and the functions that it calls, decoded once for the emulator to run many times.
//
// Every operand is a slot of the register file, constants and special registers included. With no
// recursion each function needs only one frame, so its registers and locals have fixed places.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "ir/numeric/reduction.h"
#include "ir/ops/matrix.h"
#include "ir/ops/op.h"
#include "oracles/machine/order.h"
#include "ptx/module.h"

namespace warpsmith {

struct Slot {
  int index = -1;  // -1 for the sink "_", or for no guard.
  int bits = 64;
  bool negated = false;
};

struct Address {
  Slot base;
  int64_t offset = 0;
  ptx::StateSpace space = ptx::StateSpace::kGeneric;
};

// The modifier that tells the forms of one kind of step apart.
// clang-format off
enum class Mode : uint8_t {
  kPlain, kUp, kDown, kButterfly, kIndex, kAll, kAny, kUniform, kBallot, kCount, kArrive, kExpect,
  kMulticast, kTransposed, kSaturating, kStrong,
};

// Those that tensormap.replace can name come first.
enum class MapField : uint8_t {
  kAddress, kRank, kExtent, kPitch, kBox, kStep, kElement, kInterleave, kSwizzle, kFill,
  kIm2col, kLower, kUpper,
};
// clang-format on

struct Step {
  enum Kind : uint8_t {
    kNothing,
    kUnsupported,  // An error, `problem`, if a thread gets here.
    kOp,           // A second result of a comparison gets its opposite, or the upper lane's.
    kCarry,  // `op` of the operands, an add, a sub or a mad. The last operand and result are the
             // carry.
    kFill,   // Each result = operands[0].
    kPack,   // results[0] = the operands, the first lowest
    kUnpack,
    kLoad,
    kStore,
    kAtomic,     // With no `reduction`, an exchange; with two operands, a compare and swap.
    kCopyLocal,  // `size` bytes, for a call. Every copy goes to addresses[0] from addresses[1].
    kJump,       // To targets[0], or with an operand, to targets[operands[0]].
    kCall,       // To targets[0], with the way back in results[0].
    kReturn,
    kExit,
    kTrap,
    kPrint,  // Operands: the addresses of the format and of the arguments.
    kActiveMask,
    kMapToBlock,
    kBlockOfAddress,
    kIsInSpace,     // With Mode::kAny, the shared memory of any block.
    kMbarrierInit,  // operands[0] is a count of arrivals or of bytes, or a phase.
    kMbarrierExpect,
    kMbarrierArrive,
    kMbarrierTrackCopies,
    kAsyncCopy,    // `size` bytes, of which it reads operands[0], if it has that.
    kBulkCopy,     // operands[0] bytes. It may have an mbarrier, and last a multicast's mask.
    kTensorLoad,   // Addresses: tile, map, mbarrier. Operands: `size` coordinates, offsets, mask.
    kTensorStore,  // Addresses: tile, map.
    kCommitGroup,
    kAwaitGroups,  // All but the newest `size`.
    kProxyFence,
    kMapReplace,
    kMapRelease,
    kMapAcquire,

    // From here on, a thread waits for others.
    kBarrier,  // Operands: its number, its count or 0, and for a vote a predicate.
    kClusterArrive,
    kClusterWait,
    kMbarrierWait,
    // For the lanes that the last operand names.
    kWarpBarrier,
    kShuffle,
    kVote,
    kMatch,
    kRedux,
    kElect,
    // For the whole warp.
    kLoadMatrix,
    kStoreMatrix,
    kMoveMatrix,
    kMma,
    kWgmma,  // Operands: a, b, whether to accumulate, two signs, two transposes.
    kAwaitMatrices,
    kMapPublish,
  };

  bool waits() const { return kind >= kBarrier; }
  bool is_of_warp() const { return kind >= kWarpBarrier; }
  bool takes_mask() const { return kind >= kWarpBarrier && kind <= kElect; }

  Kind kind = kNothing;
  int line = 0;
  Slot guard;
  const Op* op = nullptr;
  absl::InlinedVector<Slot, 4> operands;
  absl::InlinedVector<Slot, 1> results;
  absl::InlinedVector<Address, 1> addresses;
  Type type = Type::kB32;
  Mode mode = Mode::kPlain;
  Reduction reduction = Reduction::kNone;
  Queue queue = kProgram;
  MapField field = MapField::kAddress;
  ptx::StateSpace space = ptx::StateSpace::kGeneric;  // That kIsInSpace asks about.
  bool im2col = false;
  bool may_fuse = false;
  bool may_flush = false;
  bool is_cpp = false;        // It is watched for what C++ leaves undefined.
  uint32_t unused_bytes = 0;  // As in ptx::Instruction.
  int64_t size = 0;
  MatrixForm matrix;
  std::vector<int> targets;
  absl::Status problem;
};

// An array or a struct of the source, in local memory.
struct LocalObject {
  std::string frame;  // The variable that holds the locals of its function.
  int64_t offset = 0;
  int64_t bytes = 0;
};

struct Kernel {
  // clang-format off
  enum class Special : uint8_t {
    kThread, kBlockSize, kBlock, kGridSize, kLane, kBlockInCluster, kClusterSize, kCluster, kClusters,
    kRank, kRanks, kDynamicShared, kLaneEqual, kLanesBelow, kLanesUpTo, kLanesAbove, kLanesFrom, kUnknown,
  };
  // clang-format on
  struct SpecialSlot {
    int slot;
    Special what;
    int axis;
  };
  struct ConstantSlot {
    int slot;
    uint64_t bits;
  };

  std::vector<Step> steps;  // It starts at the first.
  int slots = 0;
  std::vector<ConstantSlot> constants;
  std::vector<SpecialSlot> specials;
  // The first `parameter_count` are the kernel's parameters; then come the module's variables.
  std::vector<ptx::Symbol> regions;
  size_t parameter_count = 0;
  std::vector<ptx::Symbol> unused_variables;  // Those in global memory that it never names.
  // Where each variable in shared memory and each LocalObject ends, by the generic address at
  // which it starts. Only for C++.
  std::map<uint64_t, uint64_t> object_ends;
  int64_t shared_bytes = 0;  // Static, up to where dynamic shared memory starts.
  int64_t local_bytes = 0;
  std::vector<int> required_cluster;
  std::vector<int> required_threads;
  std::vector<int> most_threads;
  bool has_leeway = false;       // Some step is approximate, or may fuse or flush.
  bool takes_shortcuts = false;  // Those of known_steps.h.
  bool has_records = false;      // As in DecodeOptions.
};

struct DecodeOptions {
  // Which products a compiler may fuse into sums: those that name no rounding, as ptxas may, or
  // all.
  enum Fusing : uint8_t { kNoFusing, kUnnamed, kAllFusing };
  // What an instruction on registers alone does if the emulator lacks it.
  enum Unknown : uint8_t { kFails, kGivesOpenBits, kGivesZero };

  Fusing fusing = kNoFusing;
  bool may_flush = false;
  Unknown unknown = kFails;
  // Its first two buffers are the records of a verified program, in which no thread can race.
  bool has_records = false;
  // It is the unoptimised build of C++, and is watched for what C++ leaves undefined.
  bool is_cpp = false;
  std::vector<LocalObject> local_objects = {};
};

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name,
                                    const DecodeOptions& options = {});

}  // namespace warpsmith
