// A kernel and the functions that it calls, decoded once for the emulator to run many times.
//
// Every operand is a slot of the register file, constants and special registers included. With no
// recursion each function needs only one frame, so its registers and locals have fixed places.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "ir/op.h"
#include "oracles/ptx/module.h"

namespace warpsmith {

struct Slot {
  int index = -1;  // -1 for the sink "_", or for no guard.
  int bits = 64;
  bool negated = false;
};

struct Step {
  enum Kind : uint8_t {
    kNothing,
    kUnsupported,  // An error, `problem`, if a thread gets here.
    kOp,
    kPack,  // results[0] = the operands, the first lowest
    kUnpack,
    kLoad,  // From operands[0] + offset, as are the other addresses.
    kStore,
    kCopyLocal,  // `size` bytes from operands[1] to operands[0], for a call
    kJump,       // To targets[0], or with an operand, to targets[operands[0]].
    kCall,       // To targets[0], with the way back in results[0].
    kReturn,
    kExit,
    kTrap,
    kBarrier,
    kMbarrierInit,
    kMbarrierExpect,
    kMbarrierArrive,
    kMbarrierArriveExpect,
    kMbarrierWait,
    kTensorLoad,   // Operands: tile, tensor map, mbarrier, coordinates.
    kTensorStore,  // Operands: tile, tensor map, coordinates.
  };

  Kind kind = kNothing;
  int line = 0;
  Slot guard;
  const Op* op = nullptr;
  absl::InlinedVector<Slot, 4> operands;
  absl::InlinedVector<Slot, 1> results;
  Type type = Type::kB32;
  ptx::StateSpace space = ptx::StateSpace::kGeneric;
  int64_t offset = 0;
  int64_t map_offset = 0;
  int64_t barrier_offset = 0;
  int64_t size = 0;
  std::vector<int> targets;
  absl::Status problem;
};

struct Kernel {
  enum class Special : uint8_t { kThread, kBlockSize, kBlock, kGridSize, kLane, kUnknown };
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
  int64_t shared_bytes = 0;  // Static, up to where dynamic shared memory starts.
  int64_t local_bytes = 0;
};

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name);

}  // namespace warpsmith
