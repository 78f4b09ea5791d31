// Gives each register, constant and variable of a kernel its place.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "oracles/ptx_emulator/kernel.h"

namespace warpsmith::oracles {

class Layout {
 public:
  // Lays out the memory of `functions`, of which the first is the kernel.
  Layout(const ptx::Module& module, const std::vector<const ptx::Function*>& functions,
         const DecodeOptions& options, Kernel& kernel);

  // Registers that follow are this function's.
  void Enter(const ptx::Function& function) { function_ = &function; }
  Slot Register(const ptx::Function& function, int number) const {
    return {first_registers_.at(&function) + number,
            static_cast<int16_t>(function.register_bits[number])};
  }
  // The carry flag.
  Slot Carry();

  Slot NewSlot() { return {kernel_.slots++}; }
  Slot Constant(uint64_t bits);
  // A value whose bits are all open.
  Slot Unknown() { return Special(Kernel::Special::kUnknown, 0); }
  ptx::StateSpace SpaceOf(int symbol) const { return module_.symbols[symbol].space; }
  // In the symbol's own state space.
  uint64_t AddressOf(int symbol) const { return addresses_.at(symbol); }

  // The top of the thread's stack, as a local address.
  Slot StackPointer();
  // Its address is in that slot, as it is on the stack.
  void PutOnStack(int symbol, Slot address) { on_stack_[symbol] = address; }
  uint64_t AddressOf(const ptx::Function& function) const;

  // Whether the kernel can reach it, by its name or by an address that another starts out with.
  bool IsPlaced(int symbol) const { return addresses_.contains(symbol); }

  // `type` says how to read a literal. An operand such as %r+4 or a[%r] adds the steps that compute
  // it, so its instruction's own step must be added afterwards.
  absl::StatusOr<Slot> Source(const ptx::Operand& operand, ir::Type type);
  // The same less any offset, which an address adds for itself.
  absl::StatusOr<Slot> Base(const ptx::Operand& operand, ir::Type type);
  // Adds a step that puts the result of the op `name` in a new slot.
  Slot Compute(std::string_view name, std::initializer_list<Slot> operands);
  void AddStep(Step step) { kernel_.steps.push_back(std::move(step)); }
  absl::StatusOr<Slot> Result(const ptx::Operand& operand) const;

 private:
  Slot Special(Kernel::Special what, int axis);
  void Allocate(int symbol);
  // With so many tags, which may be none.
  void PlaceSharedVariables(uint64_t tag_count);
  void FillInAddresses();
  absl::StatusOr<Slot> Named(std::string_view name);
  absl::StatusOr<Slot> Literal(const ptx::Operand& operand, ir::Type type);
  absl::StatusOr<Slot> IndexedAddress(const ptx::Operand& array);

  const ptx::Module& module_;
  Kernel& kernel_;
  const ptx::Function* function_ = nullptr;
  absl::flat_hash_map<const ptx::Function*, int> first_registers_;
  Slot carry_;
  Slot stack_pointer_;
  absl::flat_hash_map<int, Slot> on_stack_;
  absl::flat_hash_map<int, uint64_t> addresses_;
  std::vector<int> static_shared_;
  std::vector<int> dynamic_shared_;
};

}  // namespace warpsmith::oracles
