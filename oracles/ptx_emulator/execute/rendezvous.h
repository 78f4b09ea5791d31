// The threads of a cluster that wait for others: at a barrier, an mbarrier or a warp's instruction.
#pragma once

#include <concepts>
#include <vector>

#include "oracles/ptx_emulator/execute/steps.h"

namespace warpsmith::oracles {

class Rendezvous {
 public:
  struct Waiter {
    int thread;
    int at;  // The step.
  };

  template <typename Action>
  static constexpr bool kHandles =
      std::same_as<Action, Step::Barrier> || std::same_as<Action, Step::ClusterArrive> ||
      std::same_as<Action, Step::ClusterWait> || std::same_as<Action, Step::MbarrierWait> ||
      std::same_as<Action, Step::Collective>;

  explicit Rendezvous(PtxMachine& machine);

  void Park(int thread, int at) { places_[thread] = at; }
  void Unpark(int thread) { places_[thread] = kEnded; }
  // Call when every thread is parked or has ended. Gives those that can go on.
  std::vector<Waiter> Release();
  // Ends each wait on an mbarrier with "not yet".
  std::vector<Waiter> TimeOut();
  // The error for threads that nothing will ever release, if any are parked.
  absl::Status Deadlock();

 private:
  static constexpr int kEnded = -1;  // Or running, before Release is called.

  const Step* StepOf(int thread) const {
    return places_[thread] == kEnded ? nullptr : &machine_.kernel.steps[places_[thread]];
  }
  // Of the thread, if it is parked at one.
  const Step::MbarrierWait* MbarrierWaitOf(int thread) const;
  void LetGo(int thread);
  void MeetInWarp(const Meeting& warp);
  void ArriveAtBarrier(const Meeting& warp);
  void OpenIfDue(int block, BlockBarrier& barrier, int64_t live_threads);
  void MeetInCluster();

  PtxMachine& machine_;
  std::vector<int> places_;
  std::vector<bool> arrived_;           // At the block's barrier that the thread waits on.
  std::vector<BlockBarrier> barriers_;  // Block by block.
  ClusterBarrier cluster_barrier_;
  std::vector<Waiter> released_;
};

}  // namespace warpsmith::oracles
