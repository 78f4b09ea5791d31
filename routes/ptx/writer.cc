#include "routes/ptx/writer.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_format.h"

namespace warpsmith::routes {
namespace {

const char* TemporaryPrefix(int bits) {
  switch (bits) {
    case 1: return "%p";
    case 16: return "%h";
    case 32: return "%r";
    default: return "%q";
  }
}

}  // namespace

std::string RegisterType(int bits) { return bits == 1 ? "pred" : Cat("b", RegisterBits(bits)); }

std::string PtxLiteral(ir::Type type, uint64_t bits) {
  if (type == ir::Type::kF32) return absl::StrFormat("0f%08X", bits);
  if (type == ir::Type::kF64) return absl::StrFormat("0d%016X", bits);
  const Int128 value = Lanes(type) == 1 ? IntegerValue(type, bits) : bits;
  return value > -256 && value < 256 ? Cat(static_cast<int>(value)) : Cat("0x", absl::Hex(bits));
}

std::string PtxWriter::Temporary(int bits) {
  return Cat(TemporaryPrefix(RegisterBits(bits)), temporaries_[RegisterBits(bits)]++);
}

void PtxWriter::BeginStatement(const ir::Guard* guard) {
  index_registers_.clear();
  guard_.clear();
  if (guard != nullptr)
    guard_ = Cat(guard->negated ? "!" : "", Read(guard->predicate, guard->predicate.start.offset));
}

std::string PtxWriter::Predicate(bool opposite) const {
  if (!opposite) return guard_;
  return guard_.starts_with('!') ? guard_.substr(1) : "!" + guard_;
}

std::string PtxWriter::IndexRegister(const ir::Index& index) {
  ir::Index key = index;
  key.offset = 0;
  for (const auto& [known, name] : index_registers_) {
    if (known == key) return name;
  }
  const std::string source = Read({index.variable}, 0);
  const std::string name = Temporary(32);
  if (std::has_single_bit(static_cast<unsigned>(index.count))) {
    Line("and.b32 ", name, ", ", source, ", ", index.count - 1);
  } else {
    Line("rem.u32 ", name, ", ", source, ", ", index.count);
  }
  if (index.step != 1) Line("mul.lo.u32 ", name, ", ", name, ", ", index.step);
  return index_registers_.emplace_back(key, name).second;
}

std::string PtxWriter::Register(Element element) const {
  const auto [variable, position] = element;
  return program_.variables[variable].size == 1 ? Cat("%v", variable)
                                                : Cat("%v", variable, "_", position);
}

std::string PtxWriter::ReadRegister(Element element) {
  if (program_.variables[element.first].writable() && !assigned.contains(element))
    need_zero_.insert(element);
  return Register(element);
}

std::string PtxWriter::LocalAddress(const ir::Operand& view, int element) {
  const int size = SizeOf(program_.Of(view).type);
  if (!view.start.dynamic()) return Cat("[local", view.variable, "+", element * size, "]");
  const std::string index = IndexRegister(view.start);
  const std::string address = Temporary(64);
  Line("mov.u64 ", address, ", local", view.variable);
  Line("mad.wide.u32 ", address, ", ", index, ", ", size, ", ", address);
  return Cat("[", address, "+", element * size, "]");
}

std::string PtxWriter::Chooses(const ir::Index& index, int choice) {
  const std::string position = IndexRegister(index);
  const std::string chosen = Temporary(1);
  Line("setp.eq.u32 ", chosen, ", ", position, ", ", choice * index.step);
  return chosen;
}

bool PtxWriter::IsPlain(const ir::Operand& view) const {
  return program_.Of(view).role != ir::Variable::kLocal && !view.start.dynamic();
}

std::string PtxWriter::Read(const ir::Operand& view, int element) {
  if (IsPlain(view)) return ReadRegister({view.variable, element});
  const int bits = Bits(program_.Of(view).type);
  const bool local = program_.Of(view).role == ir::Variable::kLocal;
  const std::string value = Temporary(bits);
  for (int choice = 0; choice < view.start.count; ++choice) {
    const std::string candidate =
        ReadRegister({view.variable, element + (choice * view.start.step)});
    if (local) continue;
    const std::string guard = choice == 0 ? "" : Cat("@", Chooses(view.start, choice), " ");
    Line(guard, "mov.", RegisterType(bits), " ", value, ", ", candidate);
  }
  if (local) Line("ld.local.b", bits, " ", value, ", ", LocalAddress(view, element));
  return value;
}

std::string PtxWriter::Destination(const ir::Operand& view, int element) {
  return IsPlain(view) ? Register({view.variable, element})
                       : Temporary(Bits(program_.Of(view).type));
}

void PtxWriter::Commit(const ir::Operand& view, int element, const std::string& destination) {
  const int bits = Bits(program_.Of(view).type);
  if (guard_.empty() && !view.start.dynamic()) assigned.insert({view.variable, element});
  if (IsPlain(view)) return;
  if (program_.Of(view).role == ir::Variable::kLocal) {
    Guarded("st.local.b", bits, " ", LocalAddress(view, element), ", ", destination);
    return;
  }
  for (int choice = 0; choice < view.start.count; ++choice) {
    const std::string chosen = Chooses(view.start, choice);
    const std::string target = ReadRegister({view.variable, element + (choice * view.start.step)});
    if (bits != 1) {
      Guarded("selp.", RegisterType(bits), " ", target, ", ", destination, ", ", target, ", ",
              chosen);
      continue;
    }
    if (!guard_.empty()) Line("and.pred ", chosen, ", ", chosen, ", ", guard_);
    Line("@", chosen, " mov.pred ", target, ", ", destination);
  }
}

std::string PtxWriter::Finish(const DeviceFunction* function) const {
  std::string text;
  for (const auto& [bits, count] : temporaries_) {
    Append(text, "    .reg .", RegisterType(bits), " ", TemporaryPrefix(bits), "<", count, ">;\n");
  }
  for (int i = 0; i < std::ssize(program_.variables); ++i) {
    const ir::Variable& variable = program_.variables[i];
    if (function != nullptr && std::ranges::count(function->own, i) == 0 &&
        std::ranges::count(function->passed, i, &Passed::variable) == 0)
      continue;
    if (variable.role == ir::Variable::kLocal) {
      Append(text, "    .local .align 16 .b8 local", i, "[", variable.size * SizeOf(variable.type),
             "];\n");
    } else {
      Append(text, "    .reg .", RegisterType(Bits(variable.type)), " %v", i,
             variable.size > 1 ? Cat("_<", variable.size, ">") : "", ";\n");
    }
  }
  for (const Element& element : need_zero_) {
    const ir::Variable& variable = program_.variables[element.first];
    if (variable.role == ir::Variable::kLocal) {
      Append(text, "    st.local.b", Bits(variable.type), " [local", element.first, "+",
             element.second * SizeOf(variable.type), "], 0;\n");
    } else {
      Append(text, "    mov.", RegisterType(Bits(variable.type)), " ", Register(element), ", 0;\n");
    }
  }
  return text + body_;
}

}  // namespace warpsmith::routes
