// A warp: its registers, and the paths that its lanes are on.
#pragma once

#include <optional>
#include <vector>

#include "oracles/sass_emulator/execute/lanes.h"
#include "oracles/sass_emulator/instruction.h"

namespace warpsmith::oracles::sass {

// A uniform one has the same in all lanes.
template <typename T>
struct Register {
  T value = {};
  LaneMask unwritten = kAllLanes;
  LaneMask open = 0;    // The lanes whose value the interpreter does not know.
  LaneMask absent = 0;  // Of a uniform one: the lanes that were elsewhere when it last changed.
};

// Lanes that run together.
struct LanePath {
  enum State : uint8_t {
    kReady,
    kAtConvergenceBarrier,
    kAtWarpSync,
    kAtBlockBarrier,  // Within a collective, and waits for the rest of its warp.
    kInBlockBarrier,  // And waits for other warps.
    kAtClusterBarrier,
  };

  LaneMask lanes = 0;
  size_t next = 0;  // Its next instruction.
  State state = kReady;
  size_t barrier = 0;
};

struct Warp {
  // Takes `lanes` off the running path.
  void Park(LaneMask lanes, LanePath::State state, size_t barrier = 0);
  LaneMask Waiting(LanePath::State state, size_t barrier = 0) const;
  // Makes those lanes ready, on one path for each instruction that they stand at.
  void Release(LaneMask lanes);
  // Releases the lanes that wait only for lanes of this warp, if those have come or ended.
  void Converge(LaneMask not_awaited = 0);
  // Makes the ready path that was parked last the running one, with any that stand where it does.
  // With none, a convergence barrier no longer waits for lanes that have yielded or are at a
  // WARPSYNC, nor holds lanes that it does not know.
  bool Resume();
  // If it cannot resume: whether that is only as its lanes wait at several of those.
  bool IsStuckAtConvergenceBarriers() const;
  bool HasStackBelow(uint64_t address) const;

  int block = 0;
  int first_thread = 0;  // In its cluster.
  LaneMask alive = 0;
  LanePath running = {};
  std::vector<LanePath> parked = {};
  std::vector<Register<Words>> registers = {};
  std::array<Register<LaneMask>, 16> predicates = {};
  std::array<LaneMask, 16> convergence_barriers = {};
  std::array<LaneMask, 16> left_behind = {};  // Those that each has stopped waiting for.
  Words sync_masks = {};                      // Whom each lane at a WARPSYNC waits for.
  LaneMask exclusive = 0;                     // Those that go on only with lanes of the same mask.
  LaneMask in_collective = 0;
  LaneMask yielded = 0;     // A convergence barrier need not wait for these.
  LaneMask aside = 0;       // Those of them that it does not wait for, until they run again.
  LaneMask at_cluster = 0;  // They have arrived at the cluster's barrier.
  size_t usable_registers = 0;
  uint32_t barrier_result = 0;
  uint64_t clock = 0;
  int64_t whole_turns = 0;
  int turns_to_sit_out = 0;
  int yields_while_apart = 0;
};

}  // namespace warpsmith::oracles::sass
