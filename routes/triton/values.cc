// Triton for values, ops and recasts.

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/numeric/conversion.h"
#include "ir/ops/hiding.h"
#include "routes/triton/writer.h"

namespace warpsmith::routes::triton {
namespace {

// So that a method or an operator may follow.
std::string Enclosed(const std::string& value) {
  int depth = 0;
  for (const char c : value) {
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    if (depth == 0 && (c == ' ' || c == '-' || c == '~')) return Cat("(", value, ")");
  }
  return value;
}

// In an asm statement a narrow value or a predicate goes in a wider register.
ir::Type RegisterOf(ir::Type type) {
  return ir::UnsignedType(type == ir::Type::kPred ? 32 : std::max(Bits(type), 16));
}

std::string InlineText(const ir::Op& op, int style, const ir::ApplyStmt& apply,
                       const std::vector<std::string>& operands) {
  const auto letter = [](ir::Type type) { return "hr?l"[(Bits(RegisterOf(type)) / 16) - 1]; };
  const auto bits_of = [](ir::Type type) {
    return type == ir::Type::kPred ? type : ir::UnsignedType(Bits(type));
  };
  InlinePtx code;
  std::string constraints = {'=', '&', letter(op.result)};
  std::vector<std::string> registers;
  std::vector<std::string> passed;
  for (int i = 0; i < op.arity(); ++i) {
    const ir::Type type = op.operands[i];
    if (i == op.literal_operand) {
      registers.push_back(Cat(apply.sources[i].constant));
      continue;
    }
    // Inline PTX is the witness for all else, so it does not trust Triton to read a float.
    const ir::Operand& source = apply.sources[i];
    passed.push_back(Cat(source.is_constant() ? ConstantText(bits_of(type), source.constant)
                                              : BitCast(operands[i], type, bits_of(type)),
                         ".to(", TypeName(RegisterOf(type)), ")"));
    constraints += {',', letter(type)};
    registers.push_back(Cat("$", passed.size()));
    if (type == ir::Type::kPred) registers.back() = code.ToPredicate(registers.back());
  }
  const std::string destination = code.Destination("$0", op.result == ir::Type::kPred);
  const std::string call =
      Cat("tl.inline_asm_elementwise(", code.Finish(PtxOf(op, style), destination, registers),
          ", \"", constraints, "\", [", absl::StrJoin(passed, ", "), "], ",
          TypeName(RegisterOf(op.result)), ", True, 1).to(", TypeName(bits_of(op.result)), ")");
  return BitCast(call, bits_of(op.result), op.result);
}

}  // namespace

std::string BitCast(const std::string& value, ir::Type from, ir::Type to) {
  if (TypeName(from) == TypeName(to)) return value;
  const bool keeps_bits = IsInteger(from) && IsInteger(to);
  return Cat(Enclosed(value), ".to(", TypeName(to), keeps_bits ? ")" : ", bitcast=True)");
}

std::string ConstantText(ir::Type type, uint64_t bits) {
  const auto full = [&](const std::string& number, ir::Type of) {
    return Cat("tl.full((), ", number, ", ", TypeName(of), ")");
  };
  if (!IsFloat(type) || Lanes(type) > 1) {
    const bool is_signed = IsSigned(type) && Lanes(type) == 1;
    return full(is_signed ? Cat(SignExtend(bits, Bits(type))) : Cat(bits), type);
  }
  const double value =
      Bits(type) > 8 && type != ir::Type::kTf32 ? ToDouble(Format(type), bits) : NAN;
  if (std::isfinite(value) && (value != 0 || bits == 0))
    return full(absl::StrFormat("%#.17g", value), type);
  const ir::Type word = ir::UnsignedType(Bits(type));
  return BitCast(full(Cat("0x", absl::Hex(bits)), word), word, type);
}

std::string Writer::Read(const ir::Operand& operand, ir::Type type) const {
  if (operand.is_constant()) return ConstantText(type, operand.constant);
  return BitCast(ElementText(operand), program().Of(operand).type, type);
}

std::string Writer::Spread(const std::string& value, int from_columns, int columns) const {
  return from_columns == columns ? value
                                 : Cat("tl.broadcast_to(", value, ", ", ShapeText(columns), ")");
}

std::string Writer::ConditionText(const ir::Guard& guard) const {
  return Cat(guard.negated ? "~" : "", ElementText(guard.predicate));
}

void Writer::Assign(const ir::Operand& target, const std::string& value, ir::Type type, int columns,
                    const std::optional<ir::Guard>& guard) {
  const std::string name = ElementText(target);
  const std::string held = BitCast(value, type, program().Of(target).type);
  if (guard) return Line(name, " = tl.where(", ConditionText(*guard), ", ", held, ", ", name, ")");
  Line(name, " = ", Spread(held, columns, ColumnsOf(target)));
}

void EmitApply(Writer& writer, const ir::Statement& statement) {
  const ir::ApplyStmt& apply = *statement.As<ir::ApplyStmt>();
  const ir::Op& op = *apply.op;
  std::string_view spelling = op.SpellingFor(kLanguage, statement.style);
  std::vector<std::string> operands;
  int columns = 0;
  for (int i = 0; i < op.arity(); ++i) {
    operands.push_back(writer.Read(apply.sources[i], op.operands[i]));
    columns = std::max(columns, writer.ColumnsOf(apply.sources[i]));
  }
  // People write these with plain numbers, which Triton's analyses then follow.
  const ir::Operand& last = apply.sources.back();
  const int64_t number = SignExtend(last.constant, 32);
  if (!spelling.empty() && last.is_constant() && IsOneOf(op.mnemonic, {"shl", "shr"}) &&
      std::cmp_less(last.constant, Bits(op.type))) {
    spelling = op.mnemonic == "shl" ? "$0 << $1" : "$0 >> $1";
    operands[1] = ConstantText(op.type, last.constant);
  } else if (Contains(spelling, "divisor") && last.is_constant() && number != 0 && number != -1) {
    spelling = op.Says("div") ? "$0 // $1" : "$0 % $1";
  }
  writer.Assign(apply.target,
                spelling.empty() ? InlineText(op, statement.style, apply, operands)
                                 : WithOperands(spelling, operands),
                op.result, columns, statement.guard);
}

void EmitRecast(Writer& writer, const ir::Statement& statement) {
  const auto& [shape, target, source] = *statement.As<ir::RecastStmt>();
  const int from_bits = Bits(writer.program().Of(source).type);
  const int bits = Bits(writer.program().Of(target).type);
  const int columns = shape[0];
  const ir::Type type = ir::UnsignedType(bits);
  const std::string words =
      writer.Spread(writer.Read(source, ir::UnsignedType(from_bits)), writer.ColumnsOf(source),
                    writer.program().Of(source).size);
  const std::string to = Cat(".to(", TypeName(type), ")");
  if (bits < from_bits) {
    return writer.Assign(target,
                         Cat("tl.reshape(tl.join(", words, to, ", (", words, " >> ", bits, ")", to,
                             "), ", writer.ShapeText(columns), ")"),
                         type, columns, statement.guard);
  }
  const std::string halves = Cat("low", target.variable, "_", source.variable);
  const std::string high = Cat("high", target.variable, "_", source.variable);
  writer.Line(halves, ", ", high, " = tl.split(tl.reshape(", words, ", (", writer.program().threads,
              ", ", columns, ", 2)))");
  writer.Assign(target, Cat("(", halves, to, " | ", high, to, " << ", from_bits, ")", to), type,
                columns, statement.guard);
}

}  // namespace warpsmith::routes::triton
