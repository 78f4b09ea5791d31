#include "oracles/ptx_emulator/rendezvous.h"

#include <algorithm>

#include "oracles/ptx_emulator/mbarrier_steps.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr size_t kBarriers = 16;

bool SameInstruction(const Step& a, const Step& b) {
  if (!a.takes_mask()) return &a == &b;
  return a.kind == b.kind && a.mode == b.mode && a.type == b.type && a.op == b.op;
}

}  // namespace

Rendezvous::Rendezvous(Machine& machine)
    : machine_(machine),
      places_(machine.threads, kEnded),
      arrived_(machine.threads),
      barriers_(kBarriers * machine.blocks),
      cluster_arrivals_(machine.threads) {}

// The thread stays parked until all are released, so that it does not seem to have ended.
void Rendezvous::LetGo(int thread) { released_.push_back({thread, places_[thread]}); }

uint32_t Rendezvous::MaskOf(int thread) {
  const Step& step = *StepOf(thread);
  return step.takes_mask() ? machine_.Steering(step, step.operands.back(), thread, "a member mask")
                           : ~0U;
}

// `warp` has the lanes that have not ended.
void Rendezvous::MeetInWarp(const Meeting& warp) {
  uint32_t tried = 0;
  warp.ForEachLane([&](int lane, int thread, const Step& step) {
    if (!step.is_of_warp() || ((tried >> lane) & 1) != 0) return;
    const uint32_t mask = MaskOf(thread);
    if (((mask >> lane) & 1) == 0)
      machine_.Undefined(step, Cat("thread ", thread, " is not in its own member mask"));
    if (!step.takes_mask() && warp.lanes != mask)
      machine_.Undefined(step, "this instruction needs all 32 lanes of a warp");
    Meeting meeting = warp;
    meeting.lanes &= mask;
    uint32_t here = 0;
    meeting.ForEachLane([&](int other, int other_thread, const Step& other_step) {
      if (SameInstruction(step, other_step) && MaskOf(other_thread) == mask) here |= 1U << other;
    });
    tried |= here;
    if (here != meeting.lanes || !machine_.status.ok()) return;
    RunWarpStep(machine_, meeting);
    meeting.ForEachLane([&](int, int member, const Step&) { LetGo(member); });
  });
}

// A warp arrives as one.
void Rendezvous::ArriveAtBarrier(const Meeting& warp) {
  const int first = warp.first_thread + std::countr_zero(warp.lanes);
  if (warp.step().kind != Step::kBarrier || arrived_[first]) return;
  const auto operand = [&](int thread, int i) {
    return machine_.Steering(*StepOf(thread), StepOf(thread)->operands[i], thread, "a barrier") &
           LowMask(32);
  };
  const uint64_t number = operand(first, 0);
  bool together = true;
  warp.ForEachLane([&](int, int thread, const Step& step) {
    together = together && step.kind == Step::kBarrier && operand(thread, 0) == number;
  });
  const auto count = static_cast<int64_t>(operand(first, 1));
  if (number >= kBarriers || count % kWarpSize != 0)
    machine_.Undefined(warp.step(), "a barrier's number is 0 to 15, and its count whole warps");
  if (!together || !machine_.status.ok()) return;
  Barrier& barrier = barriers_[(kBarriers * machine_.BlockOf(first)) + number];
  barrier.arrived += kWarpSize;
  if (count != 0) barrier.expected = count;
  warp.ForEachLane([&](int, int thread, const Step& step) {
    machine_.order.Release(thread, barrier.gathering);
    if (!step.results.empty()) barrier.tally.Add(machine_.Read(step.operands[2], thread, 1));
    arrived_[thread] = true;
    if (step.mode == Mode::kArrive) {
      LetGo(thread);
    } else {
      barrier.waiting.push_back(thread);
    }
  });
  if (barrier.expected) OpenIfDue(machine_.BlockOf(first), barrier, 0);
}

void Rendezvous::OpenIfDue(int block, Barrier& barrier, int64_t live_threads) {
  if (barrier.arrived == 0 || barrier.arrived < barrier.expected.value_or(live_threads)) return;
  // A thread that has ended counts as arrived.
  for (int i = 0; !barrier.expected && i < machine_.block_threads; ++i) {
    const int thread = (block * machine_.block_threads) + i;
    if (places_[thread] == kEnded) machine_.order.Release(thread, barrier.gathering);
  }
  const Clock clock = barrier.gathering.Snapshot();
  for (const int thread : barrier.waiting) {
    const Step& step = *StepOf(thread);
    machine_.order.Acquire(thread, clock);
    if (!step.results.empty())
      machine_.Write(step, step.results[0], thread, barrier.tally.Result(step.mode), Type::kB32);

    LetGo(thread);
  }
  barrier = {};
  ++machine_.progress;
}

void Rendezvous::MeetInCluster() {
  bool all_arrived = true;
  for (int thread = 0; thread < machine_.threads; ++thread) {
    const Step* step = StepOf(thread);
    if (step != nullptr && step->kind == Step::kClusterArrive) {
      machine_.order.Release(thread, cluster_gathering_);
      ++cluster_arrivals_[thread];
      LetGo(thread);
    }
    all_arrived = all_arrived && (step == nullptr || cluster_arrivals_[thread] > cluster_phase_);
  }
  if (all_arrived) {
    cluster_clock_ = cluster_gathering_.Snapshot();
    ++cluster_phase_;
    ++machine_.progress;
  }
  for (int thread = 0; thread < machine_.threads; ++thread) {
    const Step* step = StepOf(thread);
    if (step == nullptr || step->kind != Step::kClusterWait ||
        cluster_arrivals_[thread] > cluster_phase_)
      continue;
    machine_.order.Acquire(thread, cluster_clock_);
    LetGo(thread);
  }
}

std::vector<Rendezvous::Waiter> Rendezvous::Release() {
  for (int block = 0; block < machine_.blocks; ++block) {
    int64_t live_threads = 0;
    for (int start = 0; start < machine_.block_threads; start += kWarpSize) {
      Meeting warp{(block * machine_.block_threads) + start};
      for (int lane = 0; lane < std::min(kWarpSize, machine_.block_threads - start); ++lane) {
        warp.steps[lane] = StepOf(warp.first_thread + lane);
        if (warp.steps[lane] != nullptr) warp.lanes |= 1U << lane;
      }
      if (warp.lanes == 0) continue;
      live_threads += kWarpSize;
      MeetInWarp(warp);
      ArriveAtBarrier(warp);
      warp.ForEachLane([&](int, int thread, const Step& step) {
        if (step.kind == Step::kMbarrierWait && TryMbarrierWait(machine_, step, thread))
          LetGo(thread);
      });
    }
    for (size_t i = 0; i < kBarriers; ++i)
      OpenIfDue(block, barriers_[(kBarriers * block) + i], live_threads);
  }
  MeetInCluster();
  for (const Waiter& waiter : released_) {
    places_[waiter.thread] = kEnded;
    arrived_[waiter.thread] = false;
  }
  return std::exchange(released_, {});
}

std::vector<Rendezvous::Waiter> Rendezvous::TimeOut() {
  for (int thread = 0; thread < machine_.threads; ++thread) {
    const Step* step = StepOf(thread);
    if (step == nullptr || step->kind != Step::kMbarrierWait) continue;
    machine_.Write(*step, step->results[0], thread, {0}, Type::kPred);
    LetGo(thread);
    places_[thread] = kEnded;
  }
  return std::exchange(released_, {});
}

absl::Status Rendezvous::Deadlock() {
  // An mbarrier can tell the most about the cause.
  auto stuck = std::ranges::find_if(places_, [&](int at) {
    return at != kEnded && machine_.kernel.steps[at].kind == Step::kMbarrierWait;
  });
  if (stuck == places_.end())
    stuck = std::ranges::find_if(places_, [](int at) { return at != kEnded; });
  if (stuck == places_.end()) return absl::OkStatus();
  const int thread = static_cast<int>(stuck - places_.begin());
  const Step& step = *StepOf(thread);
  return UndefinedAt(
      step,
      Cat("a deadlock: threads wait here for good",
          step.kind == Step::kMbarrierWait ? ", as " + DescribeWait(machine_, step, thread) : ""));
}

}  // namespace warpsmith
