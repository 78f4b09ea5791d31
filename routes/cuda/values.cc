#include "routes/cuda/values.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/hiding.h"
#include "routes/cuda/header_bugs.h"
#include "routes/print/source_writer.h"
#include "routes/ptx/writer.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

std::string ToBits(const std::string& value, ir::Type type) {
  switch (type) {
    case ir::Type::kF16: return Cat("__half_as_ushort(", value, ")");
    case ir::Type::kBf16: return Cat("__bfloat16_as_ushort(", value, ")");
    case ir::Type::kF32: return Cat("__float_as_uint(", value, ")");
    case ir::Type::kF64: return Cat("uint64_t(__double_as_longlong(", value, "))");
    case ir::Type::kF16x2: return Cat("half2_bits(", value, ")");
    case ir::Type::kBf16x2: return Cat("bfloat162_bits(", value, ")");
    default: return IsFloat(type) ? Cat(value, ".__x") : value;
  }
}

// `bits` is an integer of either sign.
std::string FromBits(const std::string& bits, ir::Type type) {
  switch (type) {
    case ir::Type::kF16: return Cat("__ushort_as_half(", bits, ")");
    case ir::Type::kBf16: return Cat("__ushort_as_bfloat16(", bits, ")");
    case ir::Type::kF32: return Cat("__uint_as_float(", bits, ")");
    case ir::Type::kF64: return Cat("__longlong_as_double(", bits, ")");
    case ir::Type::kF16x2: return Cat("as_half2(", bits, ")");
    case ir::Type::kBf16x2: return Cat("as_bfloat162(", bits, ")");
    default:
      return IsFloat(type) ? Cat("from_storage<", CudaType(type), ">(", bits, ")")
                           : Cat(CudaType(type), "(", bits, ")");
  }
}

// The type in which an asm statement passes a `type`.
ir::Type AsmType(ir::Type type) {
  if (type == ir::Type::kF32 || type == ir::Type::kF64) return type;
  return ir::UnsignedType(type == ir::Type::kPred ? 32 : RegisterBits(Bits(type)));
}

const char* Constraint(ir::Type type) {
  switch (AsmType(type)) {
    case ir::Type::kF32: return "f";
    case ir::Type::kF64: return "d";
    case ir::Type::kU16: return "h";
    case ir::Type::kU32: return "r";
    default: return "l";
  }
}

std::string InlineOp(const ir::Op& op, int style, const std::string& target, ir::Type target_type,
                     const std::vector<std::string>& sources) {
  InlinePtx code;
  std::vector<std::string> registers;
  std::vector<std::string> inputs;
  for (int i = 0; i < op.arity(); ++i) {
    const ir::Type type = op.operands[i];
    const std::string operand = Cat("%", i + 1);
    registers.push_back(type == ir::Type::kPred ? code.ToPredicate(operand) : operand);
    std::string value = Bits(type) == 8 ? CudaBitCast(sources[i], type, ir::Type::kU8) : sources[i];
    value =
        Bits(type) <= 8 ? FromBits(value, AsmType(type)) : CudaBitCast(value, type, AsmType(type));
    inputs.push_back(
        Cat("\"", i == op.literal_operand ? "n" : Constraint(type), "\"(", value, ")"));
  }
  const std::string result = code.Destination("%0", op.result == ir::Type::kPred);
  const std::string text =
      code.Finish(absl::StrReplaceAll(PtxOf(op, style), {{"%", "%%"}}), result, registers);
  const std::string value = Bits(op.result) <= 8
                                ? FromBits("r", target_type)
                                : CudaBitCast("r", AsmType(op.result), target_type);
  return Cat("{ ", CudaType(AsmType(op.result)), " r; asm(", text, " : \"=", Constraint(op.result),
             "\"(r) : ", absl::StrJoin(inputs, ", "), "); ", target, " = ", value, "; }");
}

// A volatile asm statement, which also keeps its place among the accesses to memory.
std::string InlineInstruction(const ir::Instruction& instruction, const CudaFragment& target,
                              const std::vector<CudaFragment>& sources) {
  InlinePtx code;
  const ir::Type result = AsmType(instruction.result.type);
  const ir::Type held = target.held.value_or(result);
  std::string before;
  std::string after;
  std::vector<std::string> outputs;
  std::vector<std::string> registers;
  for (const std::string& element : target.elements) {
    const std::string name = Cat("r", outputs.size());
    Append(before, CudaType(result), " ", name,
           instruction.updates_result ? " = " + CudaBitCast(element, held, result) : "", "; ");
    Append(after, " ", element, " = ",
           held == ir::Type::kPred ? name : CudaBitCast(name, result, held), ";");
    registers.push_back(Cat("%", outputs.size()));
    outputs.push_back(
        Cat(instruction.updates_result ? "\"+" : "\"=", Constraint(result), "\"(", name, ")"));
  }
  const std::string destination =
      code.Destination(absl::StrJoin(registers, ", "), held == ir::Type::kPred);
  std::vector<std::string> inputs;
  std::vector<std::string> operands;
  for (size_t i = 0; i < sources.size(); ++i) {
    const ir::Type type = instruction.operands[i].type;
    registers = sources[i].elements;
    for (size_t number = 0; sources[i].held && number < registers.size(); ++number) {
      const std::string value =
          CudaBitCast(registers[number], sources[i].held.value_or(type), AsmType(type));
      registers[number] = Cat("%", outputs.size() + inputs.size());
      inputs.push_back(Cat("\"", Constraint(type), "\"(", value, ")"));
      // The compiler may pass one register for an input and an equal result, which then changes.
      if (instruction.updates_result && AsmType(type) == result)
        registers[number] = code.CopyOf(registers[number], Bits(result));
      if (type == ir::Type::kPred) registers[number] = code.ToPredicate(registers[number]);
    }
    operands.push_back(absl::StrJoin(registers, ", "));
  }
  const std::string text =
      code.Finish(absl::StrReplaceAll(instruction.ptx, {{"%", "%%"}}), destination, operands);
  const std::string statement = Cat("asm volatile(", text, " : ", absl::StrJoin(outputs, ", "),
                                    " : ", absl::StrJoin(inputs, ", "), " : \"memory\");");
  return outputs.empty() ? statement : Cat("{ ", before, statement, after, " }");
}

}  // namespace

std::string CudaInstruction(const ir::Instruction& instruction, const CudaFragment& target,
                            const std::vector<CudaFragment>& sources) {
  if (instruction.cuda.empty()) return InlineInstruction(instruction, target, sources);
  std::vector<std::string> operands(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    const ir::Type type = instruction.operands[i].type;
    operands[i] = CudaBitCast(sources[i].elements[0], sources[i].held.value_or(type), type);
  }
  const std::string value = WithOperands(instruction.cuda, operands);
  if (!target.held) return value + ";";
  return Cat(target.elements[0], " = ", CudaBitCast(value, instruction.result.type, *target.held),
             ";");
}

std::string CudaType(ir::Type type) { return std::string(Info(type).cuda); }

std::string CudaLiteral(ir::Type type, uint64_t bits) {
  type = VariableType(type);
  if (type == ir::Type::kPred) return bits != 0 ? "true" : "false";
  if ((type == ir::Type::kF32 || type == ir::Type::kF64) &&
      std::isfinite(ToDouble(Format(type), bits))) {
    const std::string digits =
        absl::StrFormat("%.*g", type == ir::Type::kF32 ? 9 : 17, ToDouble(Format(type), bits));
    const std::string number =
        Cat(digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "",
            type == ir::Type::kF32 ? "f" : "");
    return number.starts_with('-') ? Cat("(", number, ")") : number;
  }
  const std::string digits = IsFloat(type) ? Cat("0x", absl::Hex(bits)) : PtxLiteral(type, bits);
  return type == ir::Type::kU32 ? Cat(digits, "u") : FromBits(digits, type);
}

std::string CudaBitCast(const std::string& value, ir::Type from, ir::Type to) {
  from = VariableType(from);
  to = VariableType(to);
  if (from == to) return value;
  const std::string bits = ToBits(value, from);
  return IsFloat(from) && to == ir::UnsignedType(Bits(to)) ? bits : FromBits(bits, to);
}

bool IsPlainCuda(const ir::Op& op, int style) {
  return !op.SpellingFor(ir::kCudaLanguage, style).empty();
}

std::string CudaAssignment(const ir::Op& op, int style, const std::string& target,
                           ir::Type target_type, const std::vector<std::string>& sources) {
  if (!IsPlainCuda(op, style)) return InlineOp(op, style, target, target_type, sources);
  const HeaderBug* bug = style == kWorkaroundStyle ? FindHeaderBug(op) : nullptr;
  const std::string value = WithOperands(
      bug != nullptr ? bug->workaround : op.SpellingFor(ir::kCudaLanguage, style), sources);
  return Cat(target, " = ", CudaBitCast(value, op.result, target_type), ";");
}

}  // namespace warpsmith::routes
