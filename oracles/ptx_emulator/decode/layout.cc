#include "oracles/ptx_emulator/decode/layout.h"

#include <algorithm>
#include <array>

#include "ir/ops/op_table.h"
#include "oracles/machine/memory.h"
#include "ptx/constant.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

uint64_t Take(int64_t& used, int64_t bytes, int alignment) {
  const int64_t start = RoundUp(used, alignment);
  used = start + bytes;
  return kFirstOffset + start;
}

uint64_t TakeTagged(int64_t& used, const ptx::Symbol& variable, uint64_t tag_bits,
                    Variables& variables) {
  const int64_t padded = RoundUp(variable.bytes, variable.alignment);
  const uint64_t start = Take(used, padded, variable.alignment);
  variables.Add(start + tag_bits, start, variable.bytes, padded);
  return start + tag_bits;
}

}  // namespace

Layout::Layout(const ptx::Module& module, const std::vector<const ptx::Function*>& functions,
               const DecodeOptions& options, Kernel& kernel)
    : module_(module), kernel_(kernel) {
  for (const int parameter : functions[0]->parameters) {
    addresses_[parameter] = RegionAddress(kernel.regions.size());
    kernel.regions.push_back(module.symbols[parameter]);
  }
  kernel.parameter_count = kernel.regions.size();
  const auto allocate = [&](const ptx::Operand& operand) {
    if (operand.kind == ptx::Operand::kSymbol) Allocate(operand.index);
  };
  uint64_t shared_tags = options.tags_shared_variables ? kSharedTags : 0;
  for (const ptx::Function* function : functions) {
    first_registers_[function] = kernel.slots;
    kernel.slots += static_cast<int>(function->register_bits.size());
    for (const int symbol : function->parameters) Allocate(symbol);
    for (const int symbol : function->results) Allocate(symbol);
    for (const ptx::Instruction& instruction : function->instructions) {
      if (instruction.mnemonic() == "wgmma" || instruction.mnemonic() == "tcgen05")
        shared_tags = std::min(shared_tags, kSharedTagsBesideDescriptors);
      for (const ptx::Operand& operand : instruction.operands)
        ptx::ForEachOperand(operand, allocate);
    }
  }
  FillInAddresses();
  PlaceSharedVariables(shared_tags);
}

void Layout::PlaceSharedVariables(uint64_t tag_count) {
  uint64_t end = kFirstOffset;
  for (const int symbol : static_shared_)
    end += module_.symbols[symbol].bytes + (int64_t{2} * module_.symbols[symbol].alignment);
  size_t left = static_shared_.size() + (dynamic_shared_.empty() ? 0 : 1);
  // No chip has so much shared memory that it would reach the tags.
  const bool tags = tag_count > 0 && left > 1 && end >> kSharedTagShift == 0;
  // The last has the highest tag, as dynamic shared memory has no end yet.
  const auto next_tag = [&] { return (tag_count - (--left % tag_count)) << kSharedTagShift; };
  for (const int symbol : static_shared_) {
    const ptx::Symbol& variable = module_.symbols[symbol];
    addresses_[symbol] =
        tags ? TakeTagged(kernel_.shared_bytes, variable, next_tag(), kernel_.shared_variables)
             : Take(kernel_.shared_bytes, variable.bytes, variable.alignment);
  }
  if (dynamic_shared_.empty()) return;
  int alignment = 1;
  for (const int symbol : dynamic_shared_)
    alignment = std::max(alignment, module_.symbols[symbol].alignment);
  const uint64_t start = Take(kernel_.shared_bytes, 0, alignment);
  const uint64_t address = tags ? start + next_tag() : start;
  if (tags) kernel_.shared_variables.Add(address, start, kMostSharedBytes, kMostSharedBytes);
  for (const int symbol : dynamic_shared_) addresses_[symbol] = address;
}

void Layout::Allocate(int symbol) {
  const auto [entry, is_new] = addresses_.try_emplace(symbol);
  if (!is_new) return;
  const ptx::Symbol& variable = module_.symbols[symbol];
  if (variable.space == ptx::StateSpace::kGlobal || variable.space == ptx::StateSpace::kConst) {
    entry->second = RegionAddress(kernel_.regions.size());
    kernel_.regions.push_back(variable);
  } else if (variable.space != ptx::StateSpace::kShared) {
    // A function's parameters are locals too.
    const uint64_t tag = 1 + (kernel_.local_variables.size() % kLocalTags);
    entry->second =
        TakeTagged(kernel_.local_bytes, variable, tag << kLocalTagShift, kernel_.local_variables);
  } else {
    (variable.bytes == 0 ? dynamic_shared_ : static_shared_).push_back(symbol);
  }
}

// What a variable points to gets a region too, so the list grows on the way.
void Layout::FillInAddresses() {
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (size_t i = 0; i < kernel_.regions.size(); ++i) {
    for (const ptx::InitialAddress& address : std::vector(kernel_.regions[i].addresses)) {
      const ptx::Function* function = module_.Find(address.function);
      if (address.function.empty()) {
        Allocate(address.symbol);
      } else if (function == nullptr) {
        kernel_.regions[i].unknown_initial = true;
        continue;
      }
      const uint64_t target =
          function != nullptr ? AddressOf(*function) : AddressOf(address.symbol);
      WriteLittleEndian((target + address.offset) >> (8 * address.first_byte),
                        std::span(kernel_.regions[i].initial).subspan(address.at, address.bytes));
    }
  }
}

uint64_t Layout::AddressOf(const ptx::Function& function) const {
  return kFirstFunction + (uint64_t{16} * (&function - module_.functions.data()));
}

Slot Layout::StackPointer() {
  if (!stack_pointer_.exists()) {
    stack_pointer_ = Special(Kernel::Special::kStack, 0);
    Take(kernel_.local_bytes, kStackBytes, 16);
  }
  return stack_pointer_;
}

Slot Layout::Carry() {
  if (!carry_.exists()) carry_ = {NewSlot().index, 1};
  return carry_;
}

Slot Layout::Constant(uint64_t bits) {
  Slot& slot = kernel_.constants[bits];
  if (!slot.exists()) slot = NewSlot();
  return slot;
}

Slot Layout::Special(Kernel::Special what, int axis) {
  Slot& slot = kernel_.specials[{what, axis}];
  if (!slot.exists()) slot = NewSlot();
  return slot;
}

absl::StatusOr<Slot> Layout::Named(std::string_view name) {
  // In the order of Kernel::Special.
  constexpr std::array kKnown = {"%tid",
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
                                 "%lanemask_ge"};
  static_assert(kKnown.size() == static_cast<size_t>(Kernel::Special::kUnknown));
  constexpr std::array kUnknown = {"%globaltimer", "%globaltimer_lo", "%globaltimer_hi",
                                   "%clock",       "%clock64",        "%clock_hi",
                                   "%smid",        "%nsmid",          "%warpid",
                                   "%nwarpid",     "%gridid",         "%total_smem_size"};
  // Cooperative groups read where their scratch memory is, even if they need none.
  if (name.starts_with("%reserved_smem_offset_")) return Special(Kernel::Special::kUnknown, 0);
  if (const ptx::Function* function = module_.Find(name, function_->unit))
    return Constant(AddressOf(*function));
  const size_t dot = std::min(name.find('.'), name.size());
  const std::string_view stem = name.substr(0, dot);
  const std::optional<int> axis = dot == name.size() ? 0 : ptx::LaneOfSelector(name.substr(dot));
  const auto* known = std::ranges::find(kKnown, stem);
  if (!axis || (known == kKnown.end() && std::ranges::count(kUnknown, stem) == 0))
    return absl::UnimplementedError(
        Cat(Quoted(name), " is not declared, or the emulator lacks it"));
  if (*axis == 3) return Constant(0);  // A special vector's fourth lane is unused.
  return Special(static_cast<Kernel::Special>(known - kKnown.begin()), *axis);
}

Slot Layout::Compute(std::string_view name, std::initializer_list<Slot> operands) {
  const ir::Op* op = ir::OpTable::Get().Find(name);
  const Slot result = {NewSlot().index, static_cast<int16_t>(Bits(op->result))};
  AddStep({Step::Compute{op, operands, result}});
  return result;
}

absl::StatusOr<Slot> Layout::Literal(const ptx::Operand& operand, ir::Type type) {
  if (operand.kind == ptx::Operand::kInteger) {
    if (type == ir::Type::kF32 || type == ir::Type::kF64)
      return BadInput("an integer stands where a float is wanted; write it as 1.0 or 0f3F800000");
    return Constant(type == ir::Type::kPred && operand.bits != 0 ? 1 : operand.bits);
  }
  const ir::Type written = operand.kind == ptx::Operand::kFloat32 ? ir::Type::kF32 : ir::Type::kF64;
  if (written == ir::Type::kF64 && type == ir::Type::kF32)
    return Constant(ptx::NarrowedToFloat32(operand.bits));
  // ptxas does not widen an f32 for an f64, but pads its bits with zeros.
  if (IsFloat(type) ? type != written : Bits(type) < Bits(written))
    return absl::UnimplementedError(
        Cat("the emulator lacks an ", Name(written), " literal where the type is ", Name(type)));
  return Constant(operand.bits);
}

// The address of a[%r]. As in ptxas, an index of 32 bits is unsigned.
absl::StatusOr<Slot> Layout::IndexedAddress(const ptx::Operand& array) {
  ASSIGN_OR_RETURN(const Slot index, Source(array.items[0], ir::Type::kU64));
  if (array.items[0].kind != ptx::Operand::kRegister || index.bits < 32)
    return absl::UnimplementedError("the emulator lacks this form of an array's index");
  return Compute(index.bits == 32 ? "mad.wide.u32" : "mad.lo.u64",
                 {index, Constant(module_.symbols[array.index].index_scale),
                  Constant(AddressOf(array.index))});
}

absl::StatusOr<Slot> Layout::Base(const ptx::Operand& operand, ir::Type type) {
  switch (operand.kind) {
    case ptx::Operand::kRegister: {
      Slot slot = Register(*function_, operand.index);
      slot.negated = operand.negated;
      if (slot.negated && slot.bits != 1) return BadInput("only a predicate takes a !");
      return slot;
    }
    case ptx::Operand::kSymbol:
      if (const auto found = on_stack_.find(operand.index); found != on_stack_.end()) {
        if (!operand.items.empty())
          return absl::UnimplementedError("the emulator lacks a[i] in a recursive function");
        return Compute("add.u64", {found->second, Constant(operand.bits)});
      }
      if (!operand.items.empty()) return IndexedAddress(operand);
      if (const uint64_t region = RegionAt(AddressOf(operand.index));
          Bits(type) == 32 &&
          region < std::min<uint64_t>(kernel_.parameter_count, kMostShortParameters))
        return Constant(kFirstShortParameter + (region * kShortParameterBytes) + operand.bits);
      return Constant(AddressOf(operand.index) + operand.bits);
    case ptx::Operand::kInteger:
    case ptx::Operand::kFloat32:
    case ptx::Operand::kFloat64: return Literal(operand, type);
    case ptx::Operand::kName:
      if (!operand.items.empty())
        return absl::UnimplementedError(Cat("the emulator lacks the operand ", operand.name));
      return Named(operand.name);
    default: return absl::UnimplementedError("the emulator lacks this form of operand");
  }
}

absl::StatusOr<Slot> Layout::Source(const ptx::Operand& operand, ir::Type type) {
  absl::StatusOr<Slot> base = Base(operand, type);
  if (base.ok() && kernel_.has_pairs && operand.kind == ptx::Operand::kSymbol &&
      SpaceOf(operand.index) == ptx::StateSpace::kShared)
    return Compute("or.b64", {*base, Special(Kernel::Special::kOwnBlock, 0)});
  if (!base.ok() || operand.offset() == 0) return base;
  if (base->bits < 16)
    return absl::UnimplementedError("the emulator lacks an offset from a predicate or a byte");
  return Compute(Cat("add.u", base->bits), {*base, Constant(operand.bits)});
}

absl::StatusOr<Slot> Layout::Result(const ptx::Operand& operand) const {
  if (operand.offset() != 0 || operand.negated)
    return BadInput("a result takes no offset and no !");
  if (operand.kind == ptx::Operand::kRegister) return Register(*function_, operand.index);
  if (operand.kind == ptx::Operand::kName && !operand.items.empty())
    return absl::UnimplementedError(Cat("the emulator lacks the operand ", operand.name));
  if (operand.name == "_") return Slot{};
  return absl::UnimplementedError(
      "a result is no declared register, or has a form that the emulator lacks");
}

}  // namespace warpsmith::oracles
