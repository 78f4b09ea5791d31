#include "oracles/ptx_emulator/data_steps.h"

#include <array>

#include "oracles/ptx_emulator/combine.h"
#include "oracles/ptx_emulator/copy_steps.h"
#include "oracles/ptx_emulator/cpp_rules.h"
#include "oracles/ptx_emulator/known_steps.h"
#include "oracles/ptx_emulator/leeway_steps.h"
#include "oracles/ptx_emulator/map_steps.h"
#include "oracles/ptx_emulator/mbarrier_steps.h"
#include "oracles/ptx_emulator/print_steps.h"

namespace warpsmith {
namespace {

// The second result of a setp, given its first and the predicate that it is combined with.
Value Opposite(const Op& setp, Value first, const Value& other) {
  const bool settled = other.bits == 0 ? setp.Has(Flag::kAnd) : setp.Has(Flag::kOr);
  if (!settled) first.bits ^= 1;
  return first;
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
    machine.report.computed_with_unwritten |= unwritten;
    const auto apply = [&] {
      Value result =
          machine.kernel.has_leeway ? ApplyWithLeeway(step, in) : op.meaning(op, in.data());
      result.unwritten = unwritten && result.open != 0;
      return result;
    };
    const Value result = apply();
    if (step.results.size() > 1) {
      if (step.mode == Mode::kUp) {
        for (int i = 0; i < 2; ++i) in[i] = Slice(machine.At(step.operands[i], thread), 16, 16);
      }
      machine.Write(step, step.results[1], thread,
                    step.mode == Mode::kUp ? apply() : Opposite(op, result, in[2]), op.result);
    }
    machine.Write(step, step.results[0], thread, result, op.result);
  }
}

void RunCarry(Machine& machine, const Step& step, int thread) {
  const Op& op = *step.op;
  const int bits = Bits(op.type);
  std::array<Value, kMaxOperands> in;
  const Value carry = machine.Read(step.operands.back(), thread, 1);
  Value any = carry;
  for (int i = 0; i < op.arity(); ++i) {
    in[i] = machine.Read(step.operands[i], thread, bits);
    any.open |= in[i].open;
    any.unwritten = any.unwritten || in[i].unwritten;
  }
  // With its last operand at zero, each of these ops gives its first term.
  const Uint128 last = Uint128{std::exchange(in[op.arity() - 1], {}).bits} + carry.bits;
  const Uint128 first = op.meaning(op, in.data()).bits;
  const Uint128 sum = op.mnemonic == "sub" ? first - last : first + last;
  const uint64_t open = any.open != 0 ? ~uint64_t{0} : 0;
  machine.Write(step, step.results[0], thread,
                Slice({static_cast<uint64_t>(sum), open, 0, any.unwritten}, 0, bits), op.type);
  machine.Write(step, step.results[1], thread,
                Slice({static_cast<uint64_t>(sum >> bits), open, 0, any.unwritten}, 0, 1),
                Type::kPred);
}

void Fill(Machine& machine, const Step& step, int thread) {
  for (const Slot& result : step.results)
    machine.Write(step, result, thread, machine.Read(step.operands[0], thread, result.bits),
                  Type::kB64);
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
  const int64_t bytes = size * std::ssize(step.results);
  const Machine::Place place = machine.LocateAddress(step, 0, thread, bytes, bytes, false);
  const bool sound = machine.Touch(step, place, bytes, thread, Access::kRead);
  for (size_t i = 0; i < step.results.size() && machine.status.ok(); ++i) {
    Value value = sound ? LoadValue(place.memory, place.at + (i * size), size)
                        : Slice(kUnwritten, 0, 8 * size);
    for (size_t byte = 0; step.unused_bytes != 0 && std::cmp_less(byte, size); ++byte) {
      if (((uint64_t{step.unused_bytes} >> std::min<size_t>((i * size) + byte, 32)) & 1) != 0)
        value = {value.bits, value.open | (uint64_t{0xff} << (8 * byte)), 0, true};
    }
    machine.Write(step, step.results[i], thread, value, step.type);
  }
}

void Store(Machine& machine, const Step& step, int thread) {
  const int size = SizeOf(step.type);
  const int64_t bytes = size * std::ssize(step.operands);
  const Machine::Place place = machine.LocateAddress(step, 0, thread, bytes, bytes, true);
  if (!machine.status.ok()) return;
  bool same = true;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const size_t at = place.at + (i * size);
    const Value value = Slice(machine.At(step.operands[i], thread), 0, 8 * size);
    if (same) {
      const Value old =
          place.memory[at].stored ? LoadValue(place.memory, at, size) : Value{~value.bits};
      same = old.bits == value.bits && old.open == value.open;
    }
    StoreValue(value, place.memory, at, size);
    if (size == 8 && place.global && !machine.kernel.has_records &&
        IsAddress(value.bits, machine.kernel, machine.regions))
      place.region->stored_addresses.insert(at);
  }
  machine.Touch(step, place, bytes, thread, same ? Access::kSameStore : Access::kWrite);
  machine.CheckOutput(step, place, bytes);
}

void CopyLocal(Machine& machine, const Step& step, int thread) {
  const Machine::Place to = machine.LocateAddress(step, 0, thread, step.size, 1, true);
  const Machine::Place from = machine.LocateAddress(step, 1, thread, step.size, 1, false);
  if (machine.status.ok()) CopyCells(from.memory, from.at, to.memory, to.at, step.size);
}

void QueryAddress(Machine& machine, const Step& step, int thread) {
  const uint64_t address = machine.Steering(step, step.operands[0], thread, "an address");
  const int block = machine.BlockOfAddress(address, thread);
  uint64_t result = block;
  if (step.kind == Step::kMapToBlock) {
    const uint64_t rank =
        machine.Steering(step, step.operands[1], thread, "a block's rank") & LowMask(32);
    if (std::cmp_greater_equal(rank, machine.blocks))
      machine.Undefined(step, "the cluster has no block of this rank");
    const uint64_t named = std::cmp_equal(rank, machine.BlockOf(thread)) ? 0 : rank + 1;
    result = (address & ~(uint64_t{0xff} << kRankShift)) | (named << kRankShift);
  } else if (step.kind == Step::kIsInSpace) {
    ptx::StateSpace space =
        address >= kFirstRegion ? ptx::StateSpace::kGlobal : ptx::StateSpace::kLocal;
    if (address < kLocalWindow) space = ptx::StateSpace::kShared;
    const bool reached = space != ptx::StateSpace::kShared || step.mode == Mode::kAny ||
                         block == machine.BlockOf(thread);
    result = address >= kSharedWindow && space == step.space && reached ? 1 : 0;
  }
  machine.Write(step, step.results[0], thread, {result}, Type::kB64);
}

// Which lanes run together is the hardware's choice, so the mask is open.
void ReadActiveMasks(Machine& machine, const Step& step, std::span<const int> threads) {
  const auto lane = [&](int thread) { return thread % machine.block_threads % kWarpSize; };
  absl::flat_hash_map<int, uint64_t> masks;
  for (const int thread : threads) masks[thread - lane(thread)] |= uint64_t{1} << lane(thread);
  for (const int thread : threads)
    machine.Write(step, step.results[0], thread, {masks[thread - lane(thread)], LowMask(32)},
                  Type::kB32);
}

void RunGroupStep(Order& order, const Step& step, int thread) {
  for (const Queue queue : {kAsyncCopies, kBulkReads, kBulkWrites, kMatrixReads}) {
    // A bulk copy that has written has also read.
    if (queue != step.queue && (queue != kBulkReads || step.queue != kBulkWrites)) continue;
    if (step.kind == Step::kCommitGroup || step.mode == Mode::kAll) order.Commit(thread, queue);
    if (step.kind == Step::kAwaitGroups) order.AwaitGroups(thread, queue, step.size);
  }
}

}  // namespace

void RunDataStep(Machine& machine, const Step& step, std::span<const int> threads) {
  if (step.is_cpp && step.kind == Step::kOp) WatchForUndefinedCpp(machine, step, threads);
  threads = RunKnownStep(machine, step, threads);
  if (threads.empty()) return;
  if (step.kind == Step::kOp) {
    RunOp(machine, step, threads);
    return;
  }
  for (const int thread : threads) {
    switch (step.kind) {
      case Step::kNothing: return;
      case Step::kUnsupported: machine.Fail(step, step.problem); return;
      case Step::kTrap:
        machine.Fail(step, absl::FailedPreconditionError("the kernel traps"));
        return;
      case Step::kPrint: RunPrint(machine, step, thread); break;
      case Step::kCarry: RunCarry(machine, step, thread); break;
      case Step::kFill: Fill(machine, step, thread); break;
      case Step::kPack: Pack(machine, step, thread); break;
      case Step::kUnpack: Unpack(machine, step, thread); break;
      case Step::kLoad: Load(machine, step, thread); break;
      case Step::kStore: Store(machine, step, thread); break;
      case Step::kCopyLocal: CopyLocal(machine, step, thread); break;
      case Step::kTensorLoad:
      case Step::kTensorStore: CopyTensor(machine, step, thread); break;
      case Step::kBulkCopy: CopyBulk(machine, step, thread); break;
      case Step::kAsyncCopy: CopyAsync(machine, step, thread); break;
      case Step::kAtomic: RunAtomic(machine, step, thread); break;
      case Step::kActiveMask: ReadActiveMasks(machine, step, threads); return;
      case Step::kMapToBlock:
      case Step::kBlockOfAddress:
      case Step::kIsInSpace: QueryAddress(machine, step, thread); break;
      case Step::kCommitGroup:
      case Step::kAwaitGroups: RunGroupStep(machine.order, step, thread); break;
      case Step::kProxyFence: machine.order.FenceProxy(thread); break;
      case Step::kMapReplace: ReplaceMapField(machine, step, thread); break;
      case Step::kMapRelease: machine.maps_released = true; break;
      case Step::kMapAcquire: AcquireMap(machine, step, thread); break;
      default: RunMbarrierStep(machine, step, thread);
    }
  }
}

}  // namespace warpsmith
