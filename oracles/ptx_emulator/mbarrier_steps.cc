#include "oracles/ptx_emulator/mbarrier_steps.h"

#include "support/text.h"

namespace warpsmith {
namespace {

constexpr int64_t kMostCount = (1 << 20) - 1;

Machine::Place LocateMbarrier(Machine& machine, const Step& step, int position, int thread) {
  const Machine::Place place = machine.LocateAddress(step, position, thread, 8, 8, true);
  if (place.block < 0) machine.Undefined(step, "an mbarrier outside shared memory");
  return place;
}

void Arrive(Machine& machine, const Step& step, Mbarrier& barrier, int64_t count) {
  barrier.pending -= count;
  if (barrier.pending < 0) machine.Undefined(step, "more arrivals than an mbarrier expects");
}

}  // namespace

Mbarrier* FindMbarrier(Machine& machine, const Step& step, int position, int thread, int block) {
  const Machine::Place place = LocateMbarrier(machine, step, position, thread);
  if (!machine.status.ok()) return nullptr;
  const auto found = machine.mbarriers.find({block < 0 ? place.block : block, place.at});
  if (found != machine.mbarriers.end() && machine.order.Knows(thread, found->second.initialised))
    return &found->second;
  machine.Undefined(step, "an mbarrier is used before mbarrier.init, or with no barrier after it");
  return nullptr;
}

void CompleteBytes(Machine& machine, Mbarrier& barrier, int64_t bytes) {
  barrier.bytes -= bytes;
  if (barrier.pending != 0 || barrier.bytes != 0) return;
  barrier.arrived.Add(barrier.copies());
  barrier.completed = barrier.arrived.Snapshot();
  barrier.pending = barrier.expected;
  ++barrier.phase;
  ++machine.progress;
}

void RunMbarrierStep(Machine& machine, const Step& step, int thread) {
  const auto amount = static_cast<int64_t>(
      machine.Steering(step, step.operands[0], thread, "an mbarrier's count") & LowMask(32));
  if (amount > kMostCount || (amount == 0 && step.kind == Step::kMbarrierInit))
    machine.Undefined(step, "an mbarrier's count is out of range");
  if (step.kind == Step::kMbarrierInit) {
    const Machine::Place place = LocateMbarrier(machine, step, 0, thread);
    machine.mbarriers[{place.block, place.at}] = {.expected = amount,
                                                  .pending = amount,
                                                  .actor = machine.order.NewActor(),
                                                  .initialised = machine.order.Now(thread)};
    return;
  }
  Mbarrier* barrier = FindMbarrier(machine, step, 0, thread);
  if (barrier == nullptr) return;
  if (step.kind == Step::kMbarrierExpect || step.mode == Mode::kExpect) barrier->bytes += amount;
  if (step.kind == Step::kMbarrierArrive) {
    machine.Write(step, step.results[0], thread, {barrier->phase}, Type::kB64);
    machine.order.Release(thread, barrier->arrived);
    Arrive(machine, step, *barrier, step.mode == Mode::kExpect ? 1 : amount);
  } else if (step.kind == Step::kMbarrierTrackCopies) {
    barrier->arrived.Add(machine.order.Cut(thread, kAsyncCopies));
    Arrive(machine, step, *barrier, amount);
  }
  CompleteBytes(machine, *barrier, 0);
}

bool TryMbarrierWait(Machine& machine, const Step& step, int thread) {
  const Mbarrier* barrier = FindMbarrier(machine, step, 0, thread);
  // The state that an arrival gives is its phase, so a state and a parity wait alike.
  const uint64_t phase = machine.Steering(step, step.operands[0], thread, "an mbarrier's phase");
  if (barrier == nullptr || ((barrier->phase ^ phase) & 1) == 0) return false;
  machine.order.Acquire(thread, barrier->completed);
  machine.Write(step, step.results[0], thread, {1}, Type::kPred);
  return true;
}

std::string DescribeWait(Machine& machine, const Step& step, int thread) {
  const Mbarrier* barrier = FindMbarrier(machine, step, 0, thread);
  if (barrier == nullptr) return "";
  if (barrier->pending > 0) return Cat("the mbarrier lacks ", barrier->pending, " arrivals");
  return Cat("the mbarrier got ", std::abs(barrier->bytes), barrier->bytes > 0 ? " fewer" : " more",
             " bytes than it expects");
}

}  // namespace warpsmith
