// The threads of a cluster that wait for others: at a barrier, an mbarrier or a warp's instruction.
#pragma once

#include <optional>
#include <vector>

#include "oracles/ptx_emulator/machine.h"
#include "oracles/ptx_emulator/warp_steps.h"

namespace warpsmith {

class Rendezvous {
 public:
  struct Waiter {
    int thread;
    int at;  // The step.
  };

  explicit Rendezvous(Machine& machine);

  void Park(int thread, int at) { places_[thread] = at; }
  // Call when every thread is parked or has ended. Gives those that can go on.
  std::vector<Waiter> Release();
  // Ends each wait on an mbarrier with "not yet".
  std::vector<Waiter> TimeOut();
  // The error for threads that nothing will ever release, if any are parked.
  absl::Status Deadlock();

 private:
  static constexpr int kEnded = -1;  // Or running, before Release is called.

  struct Barrier {
    int64_t arrived = 0;                   // In whole warps.
    std::optional<int64_t> expected = {};  // With none, all that have not ended.
    std::vector<int> waiting = {};
    Gathering gathering = {};
    Tally tally = {};
  };

  const Step* StepOf(int thread) const {
    return places_[thread] == kEnded ? nullptr : &machine_.kernel.steps[places_[thread]];
  }
  void LetGo(int thread);
  uint32_t MaskOf(int thread);
  void MeetInWarp(const Meeting& warp);
  void ArriveAtBarrier(const Meeting& warp);
  void OpenIfDue(int block, Barrier& barrier, int64_t live_threads);
  void MeetInCluster();

  Machine& machine_;
  std::vector<int> places_;
  std::vector<bool> arrived_;      // At the block's barrier that the thread waits on.
  std::vector<Barrier> barriers_;  // 16 for each block.
  std::vector<uint32_t> cluster_arrivals_;
  uint32_t cluster_phase_ = 0;
  Gathering cluster_gathering_;
  Clock cluster_clock_;
  std::vector<Waiter> released_;
};

}  // namespace warpsmith
