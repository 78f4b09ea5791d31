#include "oracles/ptx_emulator/warp_steps.h"

#include <algorithm>

#include "oracles/ptx_emulator/map_steps.h"
#include "oracles/ptx_emulator/matrix_steps.h"

namespace warpsmith {
namespace {

using LaneValues = std::array<Value, kWarpSize>;

constexpr uint64_t kWord = LowMask(32);

// All are read before any is written, as a result may be its own source.
LaneValues FirstOperands(Machine& machine, const Meeting& meeting, int bits) {
  LaneValues values;
  meeting.ForEachLane([&](int lane, int thread, const Step& step) {
    values[lane] = machine.Read(step.operands[0], thread, bits);
  });
  return values;
}

void Shuffle(Machine& machine, const Meeting& meeting) {
  const LaneValues values = FirstOperands(machine, meeting, 32);
  meeting.ForEachLane([&](int lane, int thread, const Step& step) {
    const Value choice = machine.Read(step.operands[1], thread, 5);
    const uint64_t bounds = machine.Steering(step, step.operands[2], thread, "a shuffle's bounds");
    const int segment = static_cast<int>((bounds >> 8) & 31);
    const int limit = (lane & segment) | (static_cast<int>(bounds & 31) & ~segment);
    const int amount = static_cast<int>(choice.bits);
    int source = (lane & segment) | (amount & ~segment);
    if (step.mode == Mode::kUp) source = lane - amount;
    if (step.mode == Mode::kDown) source = lane + amount;
    if (step.mode == Mode::kButterfly) source = lane ^ amount;
    const bool in_range = step.mode == Mode::kUp ? source >= limit : source <= limit;
    if (!in_range) source = lane;
    Value result = values[source];
    // The ISA leaves a value from a lane that takes no part undefined.
    if (choice.open != 0 || !meeting.Has(source))
      result = {result.bits, kWord, 0, choice.unwritten};
    machine.Write(step, step.results[0], thread, result, Type::kB32);
    if (step.results.size() == 1) return;
    machine.Write(step, step.results[1], thread,
                  {in_range ? 1U : 0U, choice.open != 0 ? 1U : 0U, 0, choice.unwritten},
                  Type::kPred);
  });
}

void Vote(Machine& machine, const Meeting& meeting) {
  const LaneValues votes = FirstOperands(machine, meeting, 1);
  Tally tally;
  Value ballot;
  meeting.ForEachLane([&](int lane, int, const Step&) {
    tally.Add(votes[lane]);
    Place(votes[lane], lane, ballot);
  });
  meeting.ForEachLane([&](int, int thread, const Step& step) {
    machine.Write(step, step.results[0], thread,
                  step.mode == Mode::kBallot ? ballot : tally.Result(step.mode), Type::kB32);
  });
}

void Match(Machine& machine, const Meeting& meeting) {
  const LaneValues values = FirstOperands(machine, meeting, Bits(meeting.step().type));
  const bool open = std::ranges::any_of(values, [](const Value& value) { return value.open != 0; });
  const bool unwritten = std::ranges::any_of(values, &Value::unwritten);
  meeting.ForEachLane([&](int lane, int thread, const Step& step) {
    uint64_t same = 0;
    meeting.ForEachLane([&](int other, int, const Step&) {
      if (values[other].bits == values[lane].bits) same |= uint64_t{1} << other;
    });
    const bool all = same == meeting.lanes;
    machine.Write(
        step, step.results[0], thread,
        {step.mode == Mode::kAll && !all ? 0 : same, open ? meeting.lanes : 0, 0, unwritten},
        Type::kB32);
    if (step.results.size() > 1)
      machine.Write(step, step.results[1], thread, {all ? 1U : 0U, open ? 1U : 0U, 0, unwritten},
                    Type::kPred);
  });
}

void Reduce(Machine& machine, const Meeting& meeting) {
  const LaneValues values = FirstOperands(machine, meeting, 32);
  const int first = std::countr_zero(meeting.lanes);
  std::array<Value, kMaxOperands> in = {values[first]};
  meeting.ForEachLane([&](int lane, int, const Step& step) {
    in[1] = values[lane];
    if (lane != first) in[0] = step.op->meaning(*step.op, in.data());
  });
  in[0].unwritten = in[0].open != 0 && std::ranges::any_of(values, &Value::unwritten);
  meeting.ForEachLane([&](int, int thread, const Step& step) {
    machine.Write(step, step.results[0], thread, in[0], Type::kB32);
  });
}

// The ISA does not say which lane it is. On an H100 it is the lowest.
void Elect(Machine& machine, const Meeting& meeting) {
  const int leader = std::countr_zero(meeting.lanes);
  meeting.ForEachLane([&](int lane, int thread, const Step& step) {
    machine.Write(step, step.results[0], thread, {static_cast<uint64_t>(leader), 31}, Type::kB32);
    machine.Write(step, step.results[1], thread, {lane == leader ? 1U : 0U}, Type::kPred);
  });
}

void Synchronise(Machine& machine, const Meeting& meeting) {
  Gathering gathering;
  meeting.ForEachLane(
      [&](int, int thread, const Step&) { machine.order.Release(thread, gathering); });
  const Clock clock = gathering.Snapshot();
  meeting.ForEachLane([&](int, int thread, const Step&) { machine.order.Acquire(thread, clock); });
}

}  // namespace

void Tally::Add(const Value& predicate) {
  ++voters;
  in_favour += predicate.bits;
  open = open || predicate.open != 0;
  unwritten = unwritten || predicate.unwritten;
}

Value Tally::Result(Mode mode) const {
  if (mode == Mode::kCount) return {in_favour, open ? kWord : 0, 0, unwritten};
  bool holds = in_favour == voters;
  if (mode == Mode::kAny) holds = in_favour > 0;
  if (mode == Mode::kUniform) holds = holds || in_favour == 0;
  return {holds ? 1U : 0U, open ? 1U : 0U, 0, unwritten};
}

void RunWarpStep(Machine& machine, const Meeting& meeting) {
  const Step& step = meeting.step();
  switch (step.kind) {
    case Step::kWarpBarrier: Synchronise(machine, meeting); break;
    case Step::kShuffle: Shuffle(machine, meeting); break;
    case Step::kVote: Vote(machine, meeting); break;
    case Step::kMatch: Match(machine, meeting); break;
    case Step::kRedux: Reduce(machine, meeting); break;
    case Step::kElect: Elect(machine, meeting); break;
    case Step::kMapPublish: PublishMap(machine, step, meeting.first_thread); break;
    case Step::kAwaitMatrices:
      // The warp's first thread stands for its reads.
      machine.order.AwaitGroups(meeting.first_thread, kMatrixReads, step.size);
      Synchronise(machine, meeting);
      break;
    default: RunMatrixStep(machine, step, meeting.first_thread);
  }
}

}  // namespace warpsmith
