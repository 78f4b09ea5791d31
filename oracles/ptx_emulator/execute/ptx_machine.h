// A cluster that runs PTX: the machine, with a kernel and its registers.
#pragma once

#include <cstdint>
#include <vector>

#include "oracles/machine/machine.h"
#include "oracles/ptx_emulator/execute/registers.h"
#include "oracles/ptx_emulator/kernel.h"

namespace warpsmith::oracles {

// Its regions are the kernel's, then one for each argument.
struct PtxMachine : Machine {
  PtxMachine(const Kernel& decoded, const ir::Launch& launched, Strictness how,
             std::vector<Region>& all_regions, Rehearsal& notes, uint32_t cluster_number);

  const Kernel& kernel;
  Registers registers;
  struct Frame {
    std::vector<ir::Value> registers;
    Cells parameters;
  };
  absl::flat_hash_map<int, std::vector<Frame>> saved_frames;  // By thread.
  // Room for RunKnownStep to sort the threads of a step.
  std::vector<int> quick_threads;
  std::vector<int> slow_threads;
  std::vector<int> left_threads;
};

// Runs the cluster to its end. Each step that a thread takes comes out of `machine.report.steps`.
absl::Status RunCluster(PtxMachine& machine);

// Whether `value` points into a buffer or a variable, or into shared or local memory.
bool IsAddress(uint64_t value, const Kernel& kernel, const std::vector<Region>& regions);

// One thread at one step.
struct PtxThread : MachineThread {
  PtxThread(PtxMachine& owner, const Step& current, int number)
      : MachineThread{owner, number, current.line},
        registers(owner.registers),
        saved_frames(owner.saved_frames),
        kernel(owner.kernel),
        step(current) {}

  // The thread so many lanes on, at the same step.
  PtxThread After(int lanes) const {
    PtxThread other = *this;
    other.id += lanes;
    return other;
  }

  ir::Value At(const Slot& slot) const { return registers.Get(slot.index, id); }
  ir::Value Read(const Slot& slot, int bits) const {
    ir::Value value = Slice(At(slot), 0, bits);
    if (slot.negated) value.bits ^= 1;
    return value;
  }
  // `value` is a `type`.
  void Write(const Slot& slot, const ir::Value& value, ir::Type type) const {
    if (!slot.exists()) return;
    const ir::Value extended = Extend(value, type, slot.bits);
    const bool is_sure = !step.guard.exists() || At(step.guard).open == 0;
    registers.Set(slot.index, id, is_sure ? extended : UnderOpenGuard(extended, At(slot)));
    if (machine.report.values != nullptr) KeepValue(extended, slot.bits);
  }
  void KeepValue(const ir::Value& value, int width) const;
  ir::Value UnderOpenGuard(const ir::Value& fresh, const ir::Value& old) const;
  // The bits of a value that steers the thread, where `use` says how.
  uint64_t Steering(const Slot& slot, const char* use) const;
  uint32_t SteeringWord(const Slot& slot, const char* use) const { return Steering(slot, use); }

  Machine::Place LocateIn(ptx::StateSpace space, uint64_t address, int64_t size, int64_t alignment,
                          bool write) const;
  Machine::Place LocateAddress(const Address& address, int64_t size, int64_t alignment,
                               bool write) const {
    return LocateIn(address.space, Steering(address.base, "an address") + address.offset, size,
                    alignment, write);
  }

  Registers& registers;
  absl::flat_hash_map<int, std::vector<PtxMachine::Frame>>& saved_frames;
  const Kernel& kernel;
  const Step& step;
};

}  // namespace warpsmith::oracles
