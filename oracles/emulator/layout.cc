#include "oracles/emulator/layout.h"

#include <algorithm>
#include <array>

#include "ir/text.h"
#include "oracles/emulator/memory.h"

namespace warpsmith {
namespace {

uint64_t Take(int64_t& used, int64_t bytes, int alignment) {
  const int64_t start = (used + alignment - 1) / alignment * alignment;
  used = start + bytes;
  return kFirstOffset + start;
}

}  // namespace

Layout::Layout(const ptx::Module& module, const std::vector<const ptx::Function*>& functions,
               Kernel& kernel)
    : module_(module), kernel_(kernel) {
  for (const int parameter : functions[0]->parameters) {
    addresses_[parameter] = RegionAddress(kernel.regions.size());
    kernel.regions.push_back(module.symbols[parameter]);
  }
  kernel.parameter_count = kernel.regions.size();
  for (const ptx::Function* function : functions) {
    first_registers_[function] = kernel.slots;
    kernel.slots += static_cast<int>(function->register_bits.size());
    for (const int symbol : function->parameters) Allocate(symbol);
    for (const int symbol : function->results) Allocate(symbol);
    for (const ptx::Instruction& instruction : function->instructions) {
      for (const ptx::Operand& operand : instruction.operands) AllocateUsed(operand);
    }
  }
  int alignment = 1;
  for (const int symbol : dynamic_shared_)
    alignment = std::max(alignment, module.symbols[symbol].alignment);
  const uint64_t dynamic = Take(kernel.shared_bytes, 0, alignment);
  for (const int symbol : dynamic_shared_) addresses_[symbol] = dynamic;
}

void Layout::Allocate(int symbol) {
  const auto [entry, is_new] = addresses_.try_emplace(symbol);
  if (!is_new) return;
  const ptx::Symbol& variable = module_.symbols[symbol];
  if (variable.space == ptx::StateSpace::kGlobal || variable.space == ptx::StateSpace::kConst) {
    entry->second = RegionAddress(kernel_.regions.size());
    kernel_.regions.push_back(variable);
  } else if (variable.space !=
             ptx::StateSpace::kShared) {  // A function's parameters are locals too.
    entry->second = Take(kernel_.local_bytes, variable.bytes, variable.alignment);
  } else if (variable.bytes == 0) {
    dynamic_shared_.push_back(symbol);
  } else {
    entry->second = Take(kernel_.shared_bytes, variable.bytes, variable.alignment);
  }
}

void Layout::AllocateUsed(const ptx::Operand& operand) {
  if (operand.kind == ptx::Operand::kSymbol) Allocate(operand.index);
  for (const ptx::Operand& item : operand.items) AllocateUsed(item);
}

Slot Layout::Carry() {
  if (carry_.index < 0) carry_ = {NewSlot().index, 1};
  return carry_;
}

Slot Layout::Constant(uint64_t bits) {
  const auto [entry, is_new] = constants_.try_emplace(bits);
  if (is_new) {
    entry->second = NewSlot();
    kernel_.constants.push_back({entry->second.index, bits});
  }
  return entry->second;
}

Slot Layout::Special(Kernel::Special what, int axis) {
  const auto [entry, is_new] = specials_.try_emplace({what, axis});
  if (is_new) {
    entry->second = NewSlot();
    kernel_.specials.push_back({entry->second.index, what, axis});
  }
  return entry->second;
}

absl::StatusOr<Slot> Layout::Named(const std::string& name) {
  // In the order of Kernel::Special, and all after the last are unknown too.
  constexpr auto kSpecials = std::to_array<std::string_view>({"%tid",
                                                              "%ntid",
                                                              "%ctaid",
                                                              "%nctaid",
                                                              "%laneid",
                                                              "%cluster_ctaid",
                                                              "%cluster_nctaid",
                                                              "%clusterid",
                                                              "%nclusterid",
                                                              "%cluster_ctarank",
                                                              "%cluster_nctarank",
                                                              "%dynamic_smem_size",
                                                              "%lanemask_eq",
                                                              "%lanemask_lt",
                                                              "%lanemask_le",
                                                              "%lanemask_gt",
                                                              "%lanemask_ge",
                                                              "%globaltimer",
                                                              "%globaltimer_lo",
                                                              "%clock",
                                                              "%clock64",
                                                              "%smid",
                                                              "%warpid",
                                                              "%nsmid",
                                                              "%nwarpid",
                                                              "%gridid",
                                                              "%clock_hi",
                                                              "%globaltimer_hi",
                                                              "%total_smem_size"});
  if (name == "WARP_SZ") return Constant(32);
  const std::vector<std::string> words = Split(name, '.');
  const size_t axis = words.size() == 2 ? std::string_view("xyz").find(words[1]) : 0;
  const auto* known = std::ranges::find(kSpecials, words[0]);
  if (known != kSpecials.end() && axis <= 2) {
    return Special(std::min(static_cast<Kernel::Special>(known - kSpecials.begin()),
                            Kernel::Special::kUnknown),
                   static_cast<int>(axis));
  }
  return absl::UnimplementedError(Cat(Quoted(name), " is not declared, or the emulator lacks it"));
}

absl::StatusOr<Slot> Layout::Source(const ptx::Operand& operand, Type type) {
  switch (operand.kind) {
    case ptx::Operand::kRegister: {
      Slot slot = Register(*function_, operand.index);
      slot.negated = operand.negated;
      return slot;
    }
    case ptx::Operand::kSymbol: return Constant(AddressOf(operand.index) + operand.bits);
    case ptx::Operand::kInteger:
      return Constant(type == Type::kPred && operand.bits != 0 ? 1 : operand.bits);
    case ptx::Operand::kFloat32:
    case ptx::Operand::kFloat64: {
      const Type written = operand.kind == ptx::Operand::kFloat32 ? Type::kF32 : Type::kF64;
      if (type == written || !IsFloat(type)) return Constant(operand.bits);
      return Constant(
          Encode(Format(type), Decode(Format(written), operand.bits), Rounding::kNearestEven));
    }
    case ptx::Operand::kName: return Named(operand.name);
    default: return absl::UnimplementedError("the emulator lacks this form of operand");
  }
}

absl::StatusOr<Slot> Layout::Result(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::kRegister) return Register(*function_, operand.index);
  if (operand.name == "_") return Slot{};
  return absl::UnimplementedError(
      "a result is no declared register, or has a form that the emulator lacks");
}

}  // namespace warpsmith
