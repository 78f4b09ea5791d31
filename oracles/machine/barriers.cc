#include "oracles/machine/barriers.h"

#include "support/text.h"

namespace warpsmith::oracles {
namespace {

bool CanHoldMbarrier(const MachineThread& thread, const Machine::Place& place) {
  if (place.block < 0) thread.Undefined("an mbarrier outside shared memory");
  return thread.machine.status.ok();
}

}  // namespace

void Tally::Add(const ir::Value& predicate) {
  ++voters;
  in_favour += predicate.bits;
  open = open || predicate.open != 0;
  unwritten = unwritten || predicate.unwritten;
}

ir::Value Tally::Answer(Question question) const {
  if (question == kCount) return {in_favour, open ? LowMask(32) : 0, 0, unwritten};
  bool holds = in_favour == voters;
  if (question == kAny) holds = in_favour > 0;
  if (question == kUniform) holds = holds || in_favour == 0;
  return {holds ? 1U : 0U, open ? 1U : 0U, 0, unwritten};
}

void ClusterBarrier::Arrive(int thread) {
  machine_.order.Release(thread, gathering_);
  ++arrivals_[thread];
}

void ClusterBarrier::EndPhase() {
  completed_ = gathering_.Snapshot();
  ++phase_;
  ++machine_.progress;
}

bool ClusterBarrier::TryWait(int thread) {
  if (HasArrived(thread)) return false;
  machine_.order.Acquire(thread, completed_);
  return true;
}

void InitMbarrier(const MachineThread& thread, const Machine::Place& place, int64_t arrivals) {
  if (!CanHoldMbarrier(thread, place)) return;
  Machine& machine = thread.machine;
  machine.mbarriers[{place.block, place.at}] = {.expected = arrivals,
                                                .pending = arrivals,
                                                .actor = machine.order.NewActor(),
                                                .initialised = machine.order.Now(thread.id)};
}

Mbarrier* FindMbarrier(const MachineThread& thread, const Machine::Place& place, int block) {
  if (!CanHoldMbarrier(thread, place)) return nullptr;
  Machine& machine = thread.machine;
  const auto found = machine.mbarriers.find({block < 0 ? place.block : block, place.at});
  if (found != machine.mbarriers.end() && machine.order.Knows(thread.id, found->second.initialised))
    return &found->second;
  thread.Undefined("an mbarrier is used before mbarrier.init, or with no barrier after it");
  return nullptr;
}

void CountArrivals(const MachineThread& thread, Mbarrier& barrier, int64_t count) {
  barrier.pending -= count;
  if (barrier.pending < 0) thread.Undefined("more arrivals than an mbarrier expects");
  CompleteBytes(thread.machine, barrier, 0);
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

bool TryWait(const MachineThread& thread, const Mbarrier& barrier, uint64_t parity) {
  if (((barrier.phase ^ parity) & 1) == 0) return false;
  thread.machine.order.Acquire(thread.id, barrier.completed);
  return true;
}

std::string DescribePhase(const Mbarrier& barrier) {
  if (barrier.pending > 0) return Cat("the mbarrier lacks ", barrier.pending, " arrivals");
  return Cat("the mbarrier got ", std::abs(barrier.bytes), barrier.bytes > 0 ? " fewer" : " more",
             " bytes than it expects");
}

}  // namespace warpsmith::oracles
