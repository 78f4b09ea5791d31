#include "oracles/respell.h"

#include "ir/op_table.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "oracles/ptx/module.h"

namespace warpsmith {
namespace {

// The width in which the operand can be xored, or 0.
int XorWidth(const ptx::Function& function, const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::kRegister) {
    const int bits = function.register_bits[operand.index];
    return bits >= 16 ? bits : 0;
  }
  const bool plain_literal =
      (operand.kind == ptx::Operand::kInteger && IsInteger(type) && Bits(type) >= 16) ||
      (operand.kind == ptx::Operand::kFloat32 && Bits(type) == 32) ||
      (operand.kind == ptx::Operand::kFloat64 && Bits(type) == 64);
  return plain_literal ? Bits(type) : 0;
}

// ptxas sets this bit for the types 11 and 12, and leaves it as it was for the others.
std::string ClearTf32(std::string_view text, const ptx::Instruction& instruction) {
  const auto written = [&](const ptx::Span& span) {
    return text.substr(span.begin, span.end - span.begin);
  };
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (!instruction.opcode.starts_with("tensormap.replace.tile.elemtype") || operands.size() != 2 ||
      operands[1].bits >= 11)
    return "";
  const std::vector<std::string> words = Split(instruction.opcode, '.');
  const std::string space = words.size() == 7 ? "." + words[4] : "";
  const std::string guard =
      instruction.guard.empty() ? "" : Cat(" @", written(instruction.guard[0].text));
  const std::string_view address = written(operands[0].text);
  return Cat(guard, " red", space, ".and.b32 ", address.substr(0, address.rfind(']')),
             "+8], 0xfffeffff;");
}

// `number` makes the new names unique.
std::string RespellInstruction(std::string_view text, const ptx::Function& function,
                               const ptx::Instruction& instruction, const Respelling& how,
                               int number) {
  const Op* op = OpTable::Get().Find(instruction.opcode);
  const auto between = [&](size_t begin, size_t end) { return text.substr(begin, end - begin); };
  if (how.clear_tf32)
    return Cat(between(instruction.text.begin, instruction.text.end), ClearTf32(text, instruction));
  if (op == nullptr || instruction.operands.size() != op->operands.size() + 1)
    return std::string(between(instruction.text.begin, instruction.text.end));
  std::string loads;
  std::string body = instruction.opcode;
  for (int i = -1; i < op->arity(); ++i) {
    const ptx::Operand& operand = instruction.operands[i + 1];
    std::string written(between(operand.text.begin, operand.text.end));
    const bool hides = how.hide_operands && i >= 0 && i != op->literal_operand;
    if (const int bits = hides ? XorWidth(function, operand, op->operands[i]) : 0) {
      const std::string value = operand.kind == ptx::Operand::kRegister
                                    ? written
                                    : Cat("0x", absl::Hex(operand.bits & LowMask(bits)));
      written = Cat("respelled_", number, "_", i);
      Append(loads, ".global .b64 ", written, "_zero; .reg .b", bits, " ", written,
             "; ld.volatile.global.b", bits, " ", written, ", [", written, "_zero]; xor.b", bits,
             " ", written, ", ", written, ", ", value, "; ");
    }
    Append(body, i < 0 ? " " : ", ", written);
  }
  body += ";";
  for (const ptx::Operand& guard : instruction.guard) {
    const std::string_view predicate = between(guard.text.begin, guard.text.end);
    const std::string label = Cat("respelled_", number);
    body = how.branch_around_guards ? Cat("@", predicate, " bra ", label, "; bra ", label, "_end; ",
                                          label, ": ", body, " ", label, "_end:")
                                    : Cat("@", predicate, " ", body);
  }
  return Cat("{ ", loads, body, " }");
}

}  // namespace

absl::StatusOr<std::string> Respell(const std::string& ptx, const Respelling& how) {
  ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(ptx));
  std::string result;
  size_t copied = 0;
  int number = 0;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      Append(result, ptx.substr(copied, instruction.text.begin - copied),
             RespellInstruction(ptx, function, instruction, how, number++));
      copied = instruction.text.end;
    }
  }
  return result + ptx.substr(copied);
}

}  // namespace warpsmith
