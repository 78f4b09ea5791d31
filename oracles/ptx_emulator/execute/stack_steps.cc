// The stack of a thread: alloca, and the frames of recursive calls.

#include "oracles/ptx_emulator/execute/steps.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kMostFrames = 256;
// About what a GPU needs for a call, beside its locals.
constexpr int64_t kBytesOfAFrame = 64;

std::span<Cell> ParameterCells(const PtxThread& thread, const std::pair<uint64_t, int64_t>& place) {
  Machine& machine = thread.machine;
  const uint64_t at = (place.first & LowMask(kLocalTagShift)) - kFirstOffset;
  return std::span(machine.local).subspan((thread.id * machine.local_bytes) + at, place.second);
}

}  // namespace

void RunStep(const PtxThread& thread, const Step::Alloca& alloca) {
  Machine& machine = thread.machine;
  const uint64_t bytes = thread.Steering(alloca.bytes, "the size of an alloca");
  const uint64_t end = kFirstOffset + machine.local_bytes;
  const uint64_t top = thread.Steering(alloca.stack_pointer, "the stack pointer");
  const uint64_t start = RoundUp(top, alloca.alignment);
  const uint64_t padded = RoundUp(bytes, alloca.alignment);
  if (start < end - kStackBytes || start > end || std::max(bytes, padded) > end - start) {
    thread.Fail(absl::UnimplementedError(
        Cat("a thread's stack grows past the emulator's limit of ", kStackBytes, " bytes")));
    return;
  }
  std::ranges::fill(ParameterCells(thread, {start, padded}), Cell{});
  Variables& variables = machine.stack_variables[thread.id];
  variables.EndFrom(top);
  const uint64_t tag = kLocalTags + 1 + (variables.size() % kLocalTags);
  const uint64_t address = start + (tag << kLocalTagShift);
  variables.Add(address, start, bytes, padded);
  thread.Write(alloca.result, {address}, ir::Type::kB64);
  thread.registers.Set(alloca.stack_pointer.index, thread.id, {start + padded});
  machine.report.stack_bytes = std::max(machine.report.stack_bytes,
                                        kStackBytes - static_cast<int64_t>(end - start - padded));
}

void RunStep(const PtxThread& thread, const Step::SaveFrame& save) {
  std::vector<PtxMachine::Frame>& frames = thread.saved_frames[thread.id];
  if (frames.size() == kMostFrames) {
    thread.Fail(absl::UnimplementedError(
        Cat("a recursion goes past the emulator's limit of ", kMostFrames, " calls")));
    return;
  }
  PtxMachine::Frame& frame = frames.emplace_back();
  for (const int slot : save.slots)
    frame.registers.push_back(thread.registers.Get(slot, thread.id));
  for (const auto& place : save.parameters)
    std::ranges::copy(ParameterCells(thread, place), std::back_inserter(frame.parameters));
  int64_t& stack_bytes = thread.machine.report.stack_bytes;
  stack_bytes = std::max(stack_bytes, kBytesOfAFrame * std::ssize(frames));
}

void RunStep(const PtxThread& thread, const Step::RestoreFrame& restore) {
  const auto& save = std::get<Step::SaveFrame>(thread.kernel.steps[restore.saved_at].action);
  std::vector<PtxMachine::Frame>& frames = thread.saved_frames[thread.id];
  for (size_t i = 0; i < save.slots.size(); ++i)
    thread.registers.Set(save.slots[i], thread.id, frames.back().registers[i]);
  auto next = frames.back().parameters.begin();
  for (const auto& place : save.parameters) {
    std::copy_n(next, place.second, ParameterCells(thread, place).begin());
    next += place.second;
  }
  frames.pop_back();
}

}  // namespace warpsmith::oracles
