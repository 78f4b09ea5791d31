// CuTe DSL for values, ops and instructions.

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "ir/ops/hiding.h"
#include "routes/cute/writer.h"

namespace warpsmith::routes {
namespace {

struct Given {
  ir::Type type;
  std::string text;
  bool is_literal = false;  // It goes into the PTX as it is.
};

// The first arguments of the helpers `ptx` and `extern`.
std::string PtxArguments(const std::string& ptx, std::optional<ir::Type> result,
                         const std::vector<Given>& arguments) {
  InlinePtx code;
  std::vector<std::string> registers;
  std::string operands;
  int next = result ? 1 : 0;
  for (const auto& [type, text, is_literal] : arguments) {
    registers.push_back(is_literal ? text : Cat("$", next++));
    if (is_literal) continue;
    Append(operands, ", ", text);
    if (type == ir::Type::kPred) registers.back() = code.ToPredicate(registers.back());
  }
  const std::string destination = code.Destination("$0", result == ir::Type::kPred);
  return Cat(code.Finish(ptx, destination, registers), ", ", result ? CuteType(*result) : "None",
             operands);
}

std::string Filled(std::string_view spelling, const std::vector<Given>& arguments) {
  std::vector<std::string> operands(arguments.size());
  std::ranges::transform(arguments, operands.begin(), &Given::text);
  return WithOperands(spelling, operands);
}

bool IsShift(const ir::Op& op) { return op.mnemonic == "shl" || op.mnemonic == "shr"; }

bool IsWhole(const ir::Program& program, const ir::ApplyStmt& apply, const ir::Operand& view) {
  return view.start == ir::Index{} && view.strides == std::vector{1} &&
         apply.elements() == program.Of(view).size;
}

// A vector is read whole before it is written, where a statement takes one element at a time.
bool MayBeVector(const CuteWriter& writer, const ir::ApplyStmt& apply) {
  std::set<int> written;
  for (int step = 0; step < apply.elements(); ++step)
    written.insert(ElementAt(apply.target, apply.shape, step));
  const ir::Program& program = writer.program();
  const auto has_view = [&](const ir::Operand& view) {
    // A view of predicates is one of bytes.
    if (!view.strides.empty() && program.Of(view).type == ir::Type::kPred)
      return IsWhole(program, apply, view);
    return std::ranges::all_of(view.strides, [](int stride) { return stride >= 0; });
  };
  const auto is_fit = [&](const ir::Operand& source) {
    return has_view(source) && (source.variable != apply.target.variable || source == apply.target);
  };
  return apply.elements() > 1 && writer.IsTensor(apply.target.variable) &&
         std::ssize(written) == apply.elements() && has_view(apply.target) &&
         std::ranges::all_of(apply.sources, is_fit);
}

std::string ScalarText(const CuteWriter& writer, const ir::Operand& source, ir::Type type,
                       const std::vector<std::string>& position) {
  if (source.is_constant()) return CuteConstant(type, source.constant);
  return CuteBitCast(writer.ElementText(source, position), writer.program().Of(source).type, type);
}

// A shape or strides: one number, or a tuple of more.
std::string LayoutText(const std::vector<int>& numbers) {
  return numbers.size() == 1 ? Cat(numbers[0]) : CuteTuple(numbers);
}

std::string ViewText(const CuteWriter& writer, const ir::ApplyStmt& apply,
                     const ir::Operand& view) {
  if (IsWhole(writer.program(), apply, view)) return Cat("v", view.variable);
  return Cat("view(v", view.variable, ", ", writer.IndexText(view.start), ", ",
             LayoutText(apply.shape), ", ", LayoutText(view.strides), ")");
}

std::string VectorText(const CuteWriter& writer, const ir::ApplyStmt& apply,
                       const ir::Operand& source, ir::Type type) {
  if (source.is_constant() || source.strides.empty() || !writer.IsTensor(source.variable))
    return Cat("spread(", LayoutText(apply.shape), ", ", ScalarText(writer, source, type, {}), ")");
  const std::string view = ViewText(writer, apply, source);
  const ir::Type held = writer.program().Of(source).type;
  // A view is signed, whatever its tensor is.
  const bool loses_type = view.starts_with("view") && CuteType(held).starts_with("Uint");
  return CuteBitCast(Cat(view, ".load()", loses_type ? Cat(".to(", CuteType(held), ")") : ""), held,
                     type);
}

// In an extern call, each op is a function of its own.
bool InExternCall(const CuteWriter& writer) {
  return writer.call != nullptr && writer.call->is_extern;
}

std::string ScalarValue(const CuteWriter& writer, const ir::ApplyStmt& apply, int style,
                        const std::vector<Given>& arguments) {
  const ir::Op& op = *apply.op;
  if (InExternCall(writer)) {
    constexpr std::array kPassing = {"", ", through=\"load\"", ", through=\"load volatile\""};
    return Cat("extern(", PtxArguments(PtxOf(op, style), op.result, arguments),
               kPassing[ir::CallStyle{writer.call_style}.operands],
               writer.call->no_inline ? ", inline=False)" : ")");
  }
  const std::string_view spelling = op.SpellingFor(kCuteLanguage, style);
  if (spelling.empty())
    return Cat("ptx(", PtxArguments(PtxOf(op, style), op.result, arguments), ")");
  const ir::Operand& amount = apply.sources.back();
  if (IsShift(op) && amount.is_constant() && std::cmp_less(amount.constant, Bits(op.type)))
    return Cat(arguments[0].text, op.mnemonic == "shl" ? " << " : " >> ",
               CuteConstant(op.type, amount.constant));
  return Filled(spelling, arguments);
}

}  // namespace

std::string CuteTuple(const std::vector<int>& numbers) {
  return Cat("(", absl::StrJoin(numbers, ", "), numbers.size() == 1 ? ",)" : ")");
}

std::string CuteConstant(ir::Type type, uint64_t bits) {
  return Cat("constant(", CuteType(type), ", ", bits < 256 ? Cat(bits) : Cat("0x", absl::Hex(bits)),
             ")");
}

std::string CuteBitCast(const std::string& value, ir::Type from, ir::Type to) {
  return CuteType(from) == CuteType(to) ? value : Cat("bitcast(", value, ", ", CuteType(to), ")");
}

void EmitCuteApply(CuteWriter& writer, const ir::ApplyStmt& apply, ir::ApplyStyle style) {
  const ir::Op& op = *apply.op;
  const ir::Type held = writer.program().Of(apply.target).type;
  const std::string_view spelling = op.SpellingFor(kCuteLanguage, style.number);
  // Vectors have no shifts.
  const bool as_vector = !spelling.empty() && !IsShift(op) && !InExternCall(writer) &&
                         style.as_vector && MayBeVector(writer, apply);
  std::vector<std::string> position(as_vector ? 0 : apply.shape.size());
  for (size_t i = 0; i < position.size(); ++i) {
    position[i] = writer.Fresh("i");
    writer.Open("for ", position[i], " in cutlass.range", style.rolled ? "(" : "_constexpr(",
                apply.shape[i], ")");
  }
  std::vector<Given> arguments;
  for (int i = 0; i < op.arity(); ++i) {
    const ir::Operand& source = apply.sources[i];
    const ir::Type type = op.operands[i];
    if (i == op.literal_operand) {
      arguments.push_back({type, Cat(source.constant), true});
    } else {
      arguments.push_back({type, as_vector ? VectorText(writer, apply, source, type)
                                           : ScalarText(writer, source, type, position)});
    }
  }
  if (as_vector) {
    writer.Line(ViewText(writer, apply, apply.target), ".store(",
                CuteBitCast(Filled(spelling, arguments), op.result, held), ")");
  } else {
    writer.Line(writer.ElementText(apply.target, position), " = ",
                CuteBitCast(ScalarValue(writer, apply, style.number, arguments), op.result, held));
  }
  for (size_t i = 0; i < position.size(); ++i) writer.Close();
}

// With no cooperation, each of its operands is one register.
void EmitCuteInstruction(CuteWriter& writer, const ir::InstructionStmt& statement) {
  const ir::Program& program = writer.program();
  std::vector<Given> arguments;
  arguments.reserve(statement.sources.size());
  for (const ir::Operand& source : statement.sources) {
    arguments.push_back(source.is_constant()
                            ? Given{ir::Type::kS32, Cat(SignExtend(source.constant, 32)), true}
                            : Given{program.Of(source).type, writer.ElementText(source)});
  }
  const std::optional<ir::Type> result = statement.target.is_constant()
                                             ? std::nullopt
                                             : std::optional(program.Of(statement.target).type);
  const ir::Instruction& instruction = *statement.instruction;
  std::string value = Filled(CuteCall(instruction), arguments);
  if (value.empty()) {
    value = Cat("ptx(", PtxArguments(instruction.ptx, result, arguments), ", volatile=True)");
  } else if (result) {
    value = Cat(CuteType(*result), "(", value, ")");
  }
  writer.Line(result ? writer.ElementText(statement.target) + " = " : "", value);
}

}  // namespace warpsmith::routes
