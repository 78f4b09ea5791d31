// Gives each register, constant and variable of a kernel its place.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "oracles/emulator/kernel.h"

namespace warpsmith {

class Layout {
 public:
  // Lays out the memory of `functions`, of which the first is the kernel.
  Layout(const ptx::Module& module, const std::vector<const ptx::Function*>& functions,
         Kernel& kernel);

  // Registers that follow are this function's.
  void Enter(const ptx::Function& function) { function_ = &function; }
  Slot Register(const ptx::Function& function, int number) const {
    return {first_registers_.at(&function) + number, function.register_bits[number]};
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

  // `type` says how to read a literal.
  absl::StatusOr<Slot> Source(const ptx::Operand& operand, Type type);
  absl::StatusOr<Slot> Result(const ptx::Operand& operand) const;

 private:
  Slot Special(Kernel::Special what, int axis);
  void Allocate(int symbol);
  void AllocateUsed(const ptx::Operand& operand);
  absl::StatusOr<Slot> Named(const std::string& name);

  const ptx::Module& module_;
  Kernel& kernel_;
  const ptx::Function* function_ = nullptr;
  absl::flat_hash_map<const ptx::Function*, int> first_registers_;
  Slot carry_;
  absl::flat_hash_map<std::pair<Kernel::Special, int>, Slot> specials_;
  absl::flat_hash_map<int, uint64_t> addresses_;
  absl::flat_hash_map<uint64_t, Slot> constants_;
  std::vector<int> dynamic_shared_;
};

}  // namespace warpsmith
