// One cluster of a launch as it runs: its warps, its barriers, and whose turn it is.
#pragma once

#include <vector>

#include "oracles/machine/barriers.h"
#include "oracles/sass_emulator/decode/program.h"
#include "oracles/sass_emulator/execute/choices.h"
#include "oracles/sass_emulator/execute/warp.h"
#include "support/random.h"

namespace warpsmith::oracles::sass {

// From sm_90 on, the driver keeps the first kFirstOffset bytes of shared memory for itself, and the
// top byte of a shared address is a block's rank.
constexpr bool HasClusters(int arch) { return arch >= 90; }

class Cluster {
 public:
  Cluster(const Program& loaded, Machine& memory, const Choices& chosen, Trace& notes,
          const runtime::CubinImage::Kernel& kernel);

  // A fault is a FailedPrecondition error, a deadlock a DeadlineExceeded one, and more steps than
  // `most_steps` ResourceExhausted. What the interpreter lacks is Unimplemented.
  absl::Status Run(int64_t most_steps);

  // Call when lanes of the warp have begun to wait, or have ended.
  void Settle(Warp& warp);
  // Ends the turn of the warp that runs, as it may be waiting for another.
  void Yield() { yields_ = true; }
  // The same, and its other paths come first.
  void Sleep(Warp& warp);
  // Another block's memory is slow to answer, and meanwhile others may change it.
  void AwaitAnotherBlock(Warp& warp);
  // A number below `limit` for a choice of order: the first, the last, or a random one.
  int Draw(int limit);
  ir::Dim3 BlockIndex(int block) const;

  struct Barrier {
    int64_t arrived = 0;                   // In whole warps.
    std::optional<int64_t> expected = {};  // With none, all threads that have not ended.
    Tally tally = {};
    Tally::Question question = Tally::kCount;
    bool reduces = false;
  };

  const Program& program;
  const size_t first_parameter;  // In constant bank 0.
  Machine& machine;
  const Choices& choices;
  Trace& trace;
  std::vector<std::array<Barrier, kBarriersOfBlock>> barriers;  // Of each block.
  std::vector<Cells> reserved;  // What the driver keeps of each block's shared memory.
  size_t current = 0;           // The instruction that runs.

 private:
  // Says whether it ran anything.
  bool RunTurn(Warp& warp);
  void SettleBlock(int block);
  void SettleCluster();
  std::span<Warp> WarpsOf(int block);

  std::vector<Warp> warps_;
  bool yields_ = false;
  Random random_;
};

}  // namespace warpsmith::oracles::sass
