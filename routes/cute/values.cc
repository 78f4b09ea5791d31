// CuTe DSL for values and ops.

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "routes/cute/writer.h"

namespace warpsmith::routes {
namespace {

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

// A tensor that has the same element at each index, but another layout.
std::string Regrouped(const std::string& tensor, int size, ir::LayoutStyle::Registers way) {
  int factor = std::min(2, size);
  while (size % factor != 0) ++factor;
  const auto layout = [](int extent) { return Cat("cute.make_layout(", extent, ")"); };
  switch (way) {
    case ir::LayoutStyle::kDivided:
      return Cat("cute.logical_divide(", tensor, ", ", layout(factor), ")");
    case ir::LayoutStyle::kMultiplied:
      return Cat("cute.composition(", tensor, ", cute.logical_product(", layout(factor), ", ",
                 layout(size / factor), "))");
    case ir::LayoutStyle::kInverted: return Cat("transposed_and_back(", tensor, ", ", factor, ")");
    default: return tensor;
  }
}

std::string ViewText(const CuteWriter& writer, const ir::ApplyStmt& apply, const ir::Operand& view,
                     ir::LayoutStyle style) {
  const ir::Variable& held = writer.program().Of(view);
  const std::string name = Cat("v", view.variable);
  const bool is_plain =
      style.registers == ir::LayoutStyle::kByPointer || held.type == ir::Type::kPred;
  if (is_plain && IsWhole(writer.program(), apply, view)) return name;
  return Cat(
      is_plain ? "view(" + name : "view_composed(" + Regrouped(name, held.size, style.registers),
      ", ", writer.IndexText(view.start), ", ", LayoutText(apply.shape), ", ",
      LayoutText(view.strides), ")");
}

std::string VectorText(const CuteWriter& writer, const ir::ApplyStmt& apply,
                       const ir::Operand& source, ir::Type type, ir::LayoutStyle style) {
  if (source.is_constant() || source.strides.empty() || !writer.IsTensor(source.variable))
    return Cat("spread(", LayoutText(apply.shape), ", ", ScalarText(writer, source, type, {}), ")");
  const std::string view = ViewText(writer, apply, source, style);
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

std::string ScalarValue(CuteWriter& writer, const ir::ApplyStmt& apply, int style,
                        const std::vector<CuteOperand>& arguments) {
  const ir::Op& op = *apply.op;
  if (InExternCall(writer)) return CuteExternOp(writer, op, style, arguments);
  const std::string_view spelling = op.SpellingFor(kCuteLanguage, style);
  if (spelling.empty()) return CuteInlineOp(op, style, arguments);
  const ir::Operand& amount = apply.sources.back();
  if (IsShift(op) && amount.is_constant() && std::cmp_less(amount.constant, Bits(op.type)))
    return Cat(arguments[0].text, op.mnemonic == "shl" ? " << " : " >> ",
               CuteConstant(op.type, amount.constant));
  return CuteFilled(spelling, arguments);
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

std::string CuteFilled(std::string_view spelling, const std::vector<CuteOperand>& operands) {
  std::vector<std::string> texts(operands.size());
  std::ranges::transform(operands, texts.begin(), &CuteOperand::text);
  return WithOperands(spelling, texts);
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
  std::vector<CuteOperand> arguments;
  for (int i = 0; i < op.arity(); ++i) {
    const ir::Operand& source = apply.sources[i];
    const ir::Type type = op.operands[i];
    if (i == op.literal_operand) {
      arguments.push_back({type, Cat(source.constant), true});
    } else {
      arguments.push_back({type, as_vector ? VectorText(writer, apply, source, type, {style.number})
                                           : ScalarText(writer, source, type, position)});
    }
  }
  if (as_vector) {
    writer.Line(ViewText(writer, apply, apply.target, {style.number}), ".store(",
                CuteBitCast(CuteFilled(spelling, arguments), op.result, held), ")");
  } else {
    writer.Line(writer.ElementText(apply.target, position), " = ",
                CuteBitCast(ScalarValue(writer, apply, style.number, arguments), op.result, held));
  }
  for (size_t i = 0; i < position.size(); ++i) writer.Close();
}

}  // namespace warpsmith::routes
