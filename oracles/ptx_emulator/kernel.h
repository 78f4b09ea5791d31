// A kernel and the functions that it calls, decoded once for the emulator to run many times.
//
// Each function has one frame, so its registers and locals have fixed places. A recursive call
// saves them, and the locals of a recursive function are on a stack.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "oracles/machine/variables.h"
#include "oracles/ptx_emulator/step.h"
#include "ptx/module.h"

namespace warpsmith::oracles {

// An array or a struct of the source, in local memory.
struct LocalObject {
  std::string frame;  // The variable that holds the locals of its function.
  int64_t offset = 0;
  int64_t bytes = 0;
};

// Of a thread that needs a stack. It is the end of its local memory.
inline constexpr int64_t kStackBytes = 4096;

struct Kernel {
  // clang-format off
  enum class Special : uint8_t {
    kThread, kBlockSize, kBlock, kGridSize, kLane, kBlockInCluster, kClusterSize, kCluster, kClusters,
    kRank, kRanks, kDynamicShared, kLaneEqual, kLanesBelow, kLanesUpTo, kLanesAbove, kLanesFrom, kUnknown,
    kStack, kOwnBlock,
  };
  // clang-format on

  std::vector<Step> steps;  // It starts at the first.
  // The kernel and all that it may call, by their places in the module. Their instructions are
  // numbered in this order.
  std::vector<size_t> functions;
  int instructions = 0;
  int slots = 0;
  absl::flat_hash_map<uint64_t, Slot> constants;     // By their bits.
  std::map<std::pair<Special, int>, Slot> specials;  // By the register and its axis.
  // The first `parameter_count` are the kernel's parameters; then come the module's variables.
  std::vector<ptx::Symbol> regions;
  size_t parameter_count = 0;
  std::vector<ptx::Symbol> unused_variables;  // Those in global memory that it never names.
  // Where each variable in shared memory and each LocalObject ends, by the generic address at
  // which it starts. Only for C++.
  std::map<uint64_t, uint64_t> object_ends;
  int64_t shared_bytes = 0;  // Static, up to where dynamic shared memory starts.
  int64_t local_bytes = 0;
  Variables shared_variables;  // None if their addresses have no tags.
  Variables local_variables;
  std::vector<int> required_cluster;
  std::vector<int> required_threads;
  std::vector<int> most_threads;
  // Its blocks work in pairs. Such code takes the rank of a block out of its shared addresses.
  bool has_pairs = false;
  bool has_leeway = false;      // Some step is approximate, or may fuse or flush.
  bool takes_shortcuts = true;  // Those of known_steps.cc.
  bool has_records = false;     // As in DecodeOptions.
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
  // Without tags, the shared variables have addresses as in machine code, and may overrun.
  bool tags_shared_variables = true;
};

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name,
                                    const DecodeOptions& options = {});

}  // namespace warpsmith::oracles
