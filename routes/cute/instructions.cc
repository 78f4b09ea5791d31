// CuTe DSL for what is no operator of its own: inline PTX, extern functions and instructions.

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/hiding.h"
#include "routes/cute/writer.h"

namespace warpsmith::routes {
namespace {

// The integer that holds a value on its way to PTX or C.
ir::Type WordOf(ir::Type type) {
  return ir::UnsignedType(type == ir::Type::kPred ? 32 : std::max(Bits(type), 16));
}

// Inline PTX also takes the wider floats and the signed integers as they are.
ir::Type RegisterOf(ir::Type type) {
  const bool fits =
      IsFloat(type) ? IsOneOf(type, {ir::Type::kF32, ir::Type::kF64}) : Bits(type) > 8;
  return fits ? type : WordOf(type);
}

std::string LetterOf(ir::Type held) {
  if (held == ir::Type::kF32 || held == ir::Type::kF64) return Bits(held) == 32 ? "f" : "d";
  if (Bits(held) == 16) return "h";
  return Bits(held) == 32 ? "r" : "l";
}

std::string ToRegister(const std::string& value, ir::Type type, ir::Type held) {
  if (type == ir::Type::kPred) return Cat("Uint32(", value, ")");
  if (Bits(type) == Bits(held)) return CuteBitCast(value, type, held);
  return Cat("Uint16(", CuteBitCast(value, type, ir::Type::kU8), ")");
}

std::string FromRegister(const std::string& value, ir::Type held, ir::Type type) {
  if (type == ir::Type::kPred) return Cat("(", value, " != Uint32(0))");
  if (Bits(type) == Bits(held)) return CuteBitCast(value, held, type);
  return CuteBitCast(Cat("Uint8(", value, ")"), ir::Type::kU8, type);
}

// The text of an asm statement, whose registers are `mark` and a number.
std::string AssemblyText(const std::string& ptx, const char* mark, std::optional<ir::Type> result,
                         const std::vector<CuteOperand>& operands) {
  InlinePtx code;
  std::vector<std::string> registers;
  int next = result ? 1 : 0;
  for (const auto& [type, text, is_literal] : operands) {
    registers.push_back(is_literal ? text : Cat(mark, next++));
    if (!is_literal && type == ir::Type::kPred)
      registers.back() = code.ToPredicate(registers.back());
  }
  return code.Finish(ptx, code.Destination(Cat(mark, 0), result == ir::Type::kPred), registers);
}

std::string InlineCall(const std::string& ptx, std::optional<ir::Type> result,
                       const std::vector<CuteOperand>& operands, bool has_effects) {
  std::vector<std::string> constraints;
  if (result) constraints.push_back("=" + LetterOf(RegisterOf(*result)));
  std::string passed;
  for (const auto& [type, text, is_literal] : operands) {
    if (is_literal) continue;
    constraints.push_back(LetterOf(RegisterOf(type)));
    Append(passed, ", ", ToRegister(text, type, RegisterOf(type)));
  }
  if (has_effects) constraints.emplace_back("~{memory}");
  const std::string call =
      Cat("ptx(", AssemblyText(ptx, "$", result, operands), ", \"", absl::StrJoin(constraints, ","),
          "\", ", result ? CuteType(RegisterOf(*result)) : "None", passed, ")");
  return result ? FromRegister(call, RegisterOf(*result), *result) : call;
}

std::string TypeInC(ir::Type type) { return Cat("u", Bits(WordOf(type))); }

// The statements that leave the op's result in r.
std::string BodyInC(const ir::Op& op, int style, const std::vector<CuteOperand>& operands) {
  if (const std::string_view spelling = CuteExternSpelling(op, style); !spelling.empty())
    return Cat("r = ", CuteFilled(spelling, operands));
  std::vector<std::string> inputs;
  for (const auto& [type, text, is_literal] : operands) {
    if (!is_literal) inputs.push_back(Cat("\"", LetterOf(WordOf(type)), "\"(", text, ")"));
  }
  return Cat(
      "asm(",
      AssemblyText(absl::StrReplaceAll(PtxOf(op, style), {{"%", "%%"}}), "%", op.result, operands),
      " : \"=", LetterOf(WordOf(op.result)), "\"(r) : ", absl::StrJoin(inputs, ", "), ")");
}

// The registers of one operand, as the DSL's own words take them.
std::string FragmentText(const CuteWriter& writer, const ir::Operand& view,
                         const ir::Fragment& fragment, bool as_list) {
  std::vector<std::string> values;
  values.reserve(fragment.count);
  for (int i = 0; i < fragment.count; ++i) {
    values.push_back(view.is_constant()
                         ? CuteConstant(fragment.type, view.constant)
                         : CuteBitCast(writer.ElementText(view, {Cat(i)}),
                                       writer.program().Of(view).type, fragment.type));
  }
  return as_list ? Cat("[", absl::StrJoin(values, ", "), "]") : values[0];
}

}  // namespace

std::string CuteInlineOp(const ir::Op& op, int style, const std::vector<CuteOperand>& operands) {
  return InlineCall(PtxOf(op, style), op.result, operands, false);
}

std::string CuteExternOp(CuteWriter& writer, const ir::Op& op, int style,
                         const std::vector<CuteOperand>& operands) {
  // Each is true, and reads what a library's checks do.
  constexpr std::array kAssertions = {
      "", "__nvvm_read_ptx_sreg_tid_x() < __nvvm_read_ptx_sreg_ntid_x()",
      "__nvvm_read_ptx_sreg_lanemask_eq() == 1u << __nvvm_read_ptx_sreg_laneid()",
      "__nvvm_activemask() & __nvvm_read_ptx_sreg_lanemask_eq()"};
  const ir::CallStyle call{writer.call_style};
  const bool by_pointer = call.operands != ir::CallStyle::kByValue;
  std::vector<CuteOperand> inside = operands;
  std::vector<std::string> parameters;
  std::string passed;
  for (auto& [type, text, is_literal] : inside) {
    if (is_literal) continue;
    Append(passed, ", ", by_pointer ? "local(" : "", ToRegister(text, type, WordOf(type)),
           by_pointer ? ")" : "");
    text = Cat("x", parameters.size());
    parameters.push_back(Cat(call.operands == ir::CallStyle::kByVolatileLoad ? "volatile " : "",
                             TypeInC(type), by_pointer ? "* " : " ", text));
    if (by_pointer) text = Cat("x", parameters.size() - 1, "[0]");
  }
  const std::string name = Cat(writer.kernel, writer.Fresh("_function"));
  Append(writer.library, writer.call->no_inline ? "__attribute__((noinline)) " : "",
         TypeInC(op.result), " ", name, "(", absl::StrJoin(parameters, ", "), ") { ",
         call.assertion == 0 ? ""
                             : Cat("if (!(", kAssertions[call.assertion], ")) __builtin_trap(); "),
         TypeInC(op.result), " r; ", BodyInC(op, style, inside), "; return r; }\n");
  return FromRegister(Cat("extern(LIBRARY, \"", name, "\", ", CuteType(WordOf(op.result)), passed,
                          writer.call->no_inline ? ", inline=False)" : ")"),
                      WordOf(op.result), op.result);
}

void EmitCuteInstruction(CuteWriter& writer, const ir::InstructionStmt& statement, int style) {
  const ir::Instruction& instruction = *statement.instruction;
  std::string call = CuteCall(instruction);
  // What a template has in braces is a list.
  const auto is_list = [&](const std::string& mark) {
    return !call.empty() && Contains(instruction.ptx, Cat("{$", mark, "}"));
  };
  std::vector<CuteOperand> operands;
  operands.reserve(statement.sources.size());
  for (const ir::Operand& source : statement.sources) {
    const ir::Fragment& fragment = instruction.operands[operands.size()];
    const bool as_list = is_list(Cat(operands.size()));
    const bool is_literal =
        source.is_constant() && !as_list && (call.empty() || fragment.type == ir::Type::kU32);
    operands.push_back({fragment.type,
                        is_literal ? Cat(SignExtend(source.constant, 32))
                                   : FragmentText(writer, source, fragment, as_list),
                        is_literal});
  }
  const ir::Operand& target = statement.target;
  const ir::Type type = instruction.result.type;
  const auto assign = [&](int number, const std::string& value) {
    writer.Line(writer.ElementText(target, {Cat(number)}), " = ",
                CuteBitCast(value, type, writer.program().Of(target).type));
  };
  if (call.empty()) {
    if (target.is_constant()) return writer.Line(InlineCall(instruction.ptx, {}, operands, true));
    return assign(0, InlineCall(instruction.ptx, type, operands, true));
  }
  if (call.starts_with("mma(") && ir::CollectiveStyle{style}.sums_apart)
    call.insert(call.size() - 1, ", in_place=False");
  const std::string value = CuteFilled(call, operands);
  if (target.is_constant()) return writer.Line(value);
  if (!is_list("d")) return assign(0, Cat(CuteType(type), "(", value, ")"));
  const std::string results = writer.Fresh("part");
  writer.Line(results, " = ", value);
  for (int i = 0; i < instruction.result.count; ++i) assign(i, Cat(results, "[", i, "]"));
}

}  // namespace warpsmith::routes
