#include "oracles/ptx_emulator/execute/turns.h"

namespace warpsmith::oracles {
namespace {

// Even samples keep all threads in step. Odd ones let one warp run at a time, and every other one
// of those only some of its lanes.
bool RunsWarpsApart(int sample) { return sample % 2 == 1; }
bool RunsLanesApart(int sample) { return sample > 4 && sample % 4 == 3; }

}  // namespace

bool Turns::DependsOnOrder(const Step& step) {
  const auto* load = step.As<Step::Load>();
  const auto* store = step.As<Step::Store>();
  return step.Is<Step::Atomic, Step::ActiveMask>() || (load != nullptr && load->is_strong) ||
         (store != nullptr && store->is_strong);
}

std::vector<int> Turns::HoldBack(int at, std::vector<int>& threads) {
  if (machine_.is_alone() || threads.empty()) return {};
  machine_.report.chose_order = true;
  const int sample = machine_.report.sample;
  last_steps_.resize(machine_.threads, -1);
  std::vector<int> held;
  std::erase_if(threads, [&](int thread) {
    const bool waits = std::exchange(last_steps_[thread], at) >= at || RunsWarpsApart(sample);
    if (waits) held.push_back(thread);
    return waits;
  });
  for (const int thread : held) waiting_.push_back({thread, at});
  if (sample > 0) random_.Shuffle(threads);
  return held;
}

std::map<int, std::vector<int>> Turns::Next() {
  const int sample = machine_.report.sample;
  const auto warp_of = [&](int thread) {
    return std::pair(thread / machine_.block_threads,
                     thread % machine_.block_threads / ir::kWarpSize);
  };
  // The warp that ran last is likely to run on, as it may on a GPU.
  const int chosen = (random_.Percent(50) ? waiting_.back() : random_.Pick(waiting_)).thread;
  const int percent_of_lanes = RunsLanesApart(sample) ? random_.Pick({0, 50}) : 100;
  std::map<int, std::vector<int>> next;
  std::erase_if(waiting_, [&](const Rendezvous::Waiter& one) {
    const bool goes = !RunsWarpsApart(sample) || one.thread == chosen ||
                      (warp_of(one.thread) == warp_of(chosen) && random_.Percent(percent_of_lanes));
    if (goes) next[one.at].push_back(one.thread);
    return goes;
  });
  for (auto& [at, threads] : next) {
    if (sample > 0) random_.Shuffle(threads);
  }
  return next;
}

}  // namespace warpsmith::oracles
