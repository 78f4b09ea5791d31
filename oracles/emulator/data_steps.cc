#include "oracles/emulator/data_steps.h"

#include <array>
#include <new>

#include "oracles/emulator/async_steps.h"

namespace warpsmith {
namespace {

// Runs the op in the leading threads for which nothing is open, and says how many those are. This
// is most of the emulator's time, and copying whole Values would stall on their narrow fields.
size_t RunKnownOp(Machine& machine, const Step& step, std::span<const int> threads) {
  const Op& op = *step.op;
  const Slot& target = step.results[0];
  if (step.guard.index >= 0 || target.index < 0 || target.bits != Bits(op.result)) return 0;
  const int arity = op.arity();
  std::array<const Value*, kMaxOperands> rows{};
  std::array<uint64_t, kMaxOperands> masks{};
  for (int i = 0; i < arity; ++i) {
    if (step.operands[i].negated) return 0;
    rows[i] = &machine.At(step.operands[i], 0);
    masks[i] = LowMask(Bits(op.operands[i]));
  }
  Value* results = &machine.At(target, 0);
  std::array<Value, kMaxOperands> in;
  for (size_t done = 0; done < threads.size(); ++done) {
    const int thread = threads[done];
    for (int i = 0; i < arity; ++i) {
      if (rows[i][thread].open != 0) return done;
      in[i].bits = rows[i][thread].bits & masks[i];
    }
    new (&results[thread]) Value(op.meaning(op, in.data()));
  }
  return threads.size();
}

void RunOp(Machine& machine, const Step& step, std::span<const int> threads) {
  const Op& op = *step.op;
  const int arity = op.arity();
  std::array<int, kMaxOperands> widths{};
  for (int i = 0; i < arity; ++i) widths[i] = Bits(op.operands[i]);
  std::array<Value, kMaxOperands> in;
  for (const int thread : threads) {
    bool unwritten = false;
    for (int i = 0; i < arity; ++i) {
      in[i] = machine.Read(step.operands[i], thread, widths[i]);
      unwritten |= in[i].unwritten;
    }
    Value result = op.meaning(op, in.data());
    result.unwritten = unwritten && result.open != 0;
    machine.Write(step, step.results[0], thread, result, op.result);
  }
}

void Pack(Machine& machine, const Step& step, int thread) {
  const int count = static_cast<int>(step.operands.size());
  const int width = Bits(step.type) / count;
  Value whole;
  for (int i = 0; i < count; ++i)
    Place(machine.Read(step.operands[i], thread, width), i * width, whole);
  machine.Write(step, step.results[0], thread, whole, Type::kB64);
}

void Unpack(Machine& machine, const Step& step, int thread) {
  const int count = static_cast<int>(step.results.size());
  const int width = Bits(step.type) / count;
  const Value whole = machine.Read(step.operands[0], thread, Bits(step.type));
  for (int i = 0; i < count; ++i)
    machine.Write(step, step.results[i], thread, Slice(whole, i * width, width), Type::kB64);
}

void Load(Machine& machine, const Step& step, int thread) {
  const int size = SizeOf(step.type);
  const Machine::Place place =
      machine.LocateOperand(step, 0, thread, size * std::ssize(step.results), false);
  for (size_t i = 0; i < step.results.size() && machine.status.ok(); ++i) {
    machine.Write(step, step.results[i], thread,
                  LoadValue(place.memory, place.at + (i * size), size), step.type);
  }
}

void Store(Machine& machine, const Step& step, int thread) {
  const int size = SizeOf(step.type);
  const int64_t count = std::ssize(step.operands) - 1;
  const Machine::Place place = machine.LocateOperand(step, 0, thread, size * count, true);
  if (!machine.status.ok()) return;
  for (int64_t i = 0; i < count; ++i)
    StoreValue(machine.At(step.operands[i + 1], thread), place.memory, place.at + (i * size), size);
  machine.CheckOutput(step, place, size * count);
}

void CopyLocal(Machine& machine, const Step& step, int thread) {
  const Machine::Place to = machine.LocateOperand(step, 0, thread, step.size, true);
  const Machine::Place from = machine.LocateOperand(step, 1, thread, step.size, false);
  if (machine.status.ok()) CopyCells(from.memory, from.at, to.memory, to.at, step.size);
}

}  // namespace

void RunDataStep(Machine& machine, const Step& step, std::span<const int> threads) {
  if (step.kind == Step::kOp) {
    RunOp(machine, step, threads.subspan(RunKnownOp(machine, step, threads)));
    return;
  }
  for (const int thread : threads) {
    switch (step.kind) {
      case Step::kNothing: return;
      case Step::kUnsupported: machine.Fail(step, step.problem); return;
      case Step::kTrap:
        machine.Fail(step, absl::FailedPreconditionError("the kernel traps"));
        return;
      case Step::kPack: Pack(machine, step, thread); break;
      case Step::kUnpack: Unpack(machine, step, thread); break;
      case Step::kLoad: Load(machine, step, thread); break;
      case Step::kStore: Store(machine, step, thread); break;
      case Step::kCopyLocal: CopyLocal(machine, step, thread); break;
      case Step::kTensorLoad:
      case Step::kTensorStore: CopyTensor(machine, step, thread); break;
      default: UpdateMbarrier(machine, step, thread);
    }
  }
}

}  // namespace warpsmith
