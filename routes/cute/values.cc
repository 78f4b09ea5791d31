// CuTe DSL for ops and instructions.

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/hiding.h"
#include "ptx/template.h"
#include "routes/cute/writer.h"
#include "routes/ptx/writer.h"

namespace warpsmith::routes {
namespace {

struct Given {
  ir::Type type;
  std::string text;
  bool is_literal = false;  // It goes into the PTX as it is.
};

// The first arguments of the helpers `ptx` and `extern`.
std::string InlinePtx(const std::string& ptx, std::optional<ir::Type> result,
                      const std::vector<Given>& arguments) {
  std::string code;
  int temporaries = 0;
  const auto temporary = [&](int bits) {
    std::string name = Cat("t", temporaries++);
    Append(code, ".reg .", RegisterType(bits), " ", name, "; ");
    return name;
  };
  std::vector<std::string> registers;
  std::string operands;
  int next = result ? 1 : 0;
  for (const auto& [type, text, is_literal] : arguments) {
    registers.push_back(is_literal ? text : Cat("$", next++));
    if (is_literal) continue;
    Append(operands, ", ", text);
    if (type != ir::Type::kPred) continue;
    const std::string predicate = temporary(1);
    Append(code, "setp.ne.u32 ", predicate, ", ", std::exchange(registers.back(), predicate),
           ", 0; ");
  }
  const std::string destination = result == ir::Type::kPred ? temporary(1) : "$0";
  const std::vector<std::string> lines =
      ptx::FillPtxTemplate(ptx, destination, registers, temporary);
  Append(code, absl::StrJoin(lines, "; "), ";",
         result == ir::Type::kPred ? Cat(" selp.u32 $0, 1, 0, ", destination, ";") : "");
  return Cat("\"", temporaries > 0 ? Cat("{ ", code, " }") : code, "\", ",
             result ? CuteType(*result) : "None", operands);
}

std::string Filled(std::string_view spelling, const std::vector<Given>& arguments) {
  std::vector<std::pair<std::string, std::string>> operands;
  operands.reserve(arguments.size());
  for (const Given& argument : arguments)
    operands.emplace_back(Cat("$", operands.size()), argument.text);
  return absl::StrReplaceAll(std::string(spelling), operands);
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

class ApplyWriter {
 public:
  ApplyWriter(CuteWriter& writer, const ir::ApplyStmt& apply, ir::ApplyStyle style)
      : writer_(writer),
        apply_(apply),
        style_(style),
        op_(*apply.op),
        spelling_(op_.SpellingFor(kCuteLanguage, style.number)),
        is_extern_(writer.call != nullptr && writer.call->is_extern) {}

  void Write() {
    const ir::Type held = writer_.program().Of(apply_.target).type;
    // Vectors have no shifts.
    if (!spelling_.empty() && !IsShift(op_) && !is_extern_ && style_.as_vector &&
        MayBeVector(writer_, apply_)) {
      const std::string value =
          Filled(spelling_, Arguments([&](const ir::Operand& source, ir::Type type) {
                   return Vector(source, type);
                 }));
      writer_.Line(View(apply_.target), ".store(", CuteBitCast(value, op_.result, held), ")");
      return;
    }
    std::vector<std::string> position;
    for (const int extent : apply_.shape) {
      position.push_back(writer_.Fresh("i"));
      writer_.Open("for ", position.back(), " in cutlass.range",
                   style_.rolled ? "(" : "_constexpr(", extent, ")");
    }
    const std::vector<Given> arguments = Arguments(
        [&](const ir::Operand& source, ir::Type type) { return Scalar(source, type, position); });
    writer_.Line(writer_.ElementText(apply_.target, position), " = ",
                 CuteBitCast(ScalarValue(arguments), op_.result, held));
    for (size_t i = 0; i < position.size(); ++i) writer_.Close();
  }

 private:
  std::vector<Given> Arguments(
      const std::function<std::string(const ir::Operand&, ir::Type)>& text_of) const {
    std::vector<Given> arguments;
    for (int i = 0; i < op_.arity(); ++i) {
      const ir::Operand& source = apply_.sources[i];
      const bool is_literal = i == op_.literal_operand;
      arguments.push_back({op_.operands[i],
                           is_literal ? Cat(source.constant) : text_of(source, op_.operands[i]),
                           is_literal});
    }
    return arguments;
  }

  std::string Scalar(const ir::Operand& source, ir::Type type,
                     const std::vector<std::string>& position) const {
    if (source.is_constant()) return CuteConstant(type, source.constant);
    return CuteBitCast(writer_.ElementText(source, position), writer_.program().Of(source).type,
                       type);
  }

  std::string View(const ir::Operand& view) const {
    if (IsWhole(writer_.program(), apply_, view)) return Cat("v", view.variable);
    return Cat("view(v", view.variable, ", ", writer_.IndexText(view.start), ", ", Shape(), ", ",
               view.strides.size() == 1 ? Cat(view.strides[0]) : CuteTuple(view.strides), ")");
  }
  std::string Shape() const {
    return apply_.shape.size() == 1 ? Cat(apply_.shape[0]) : CuteTuple(apply_.shape);
  }

  std::string Vector(const ir::Operand& source, ir::Type type) const {
    if (source.is_constant() || source.strides.empty() || !writer_.IsTensor(source.variable))
      return Cat("spread(", Shape(), ", ", Scalar(source, type, {}), ")");
    const std::string view = View(source);
    const ir::Type held = writer_.program().Of(source).type;
    // A view is signed, whatever its tensor is.
    const bool loses_type = view.starts_with("view") && CuteType(held).starts_with("Uint");
    return CuteBitCast(Cat(view, ".load()", loses_type ? Cat(".to(", CuteType(held), ")") : ""),
                       held, type);
  }

  // In an extern call, each op is a function of its own.
  std::string ScalarValue(const std::vector<Given>& arguments) const {
    const ir::Operand& amount = apply_.sources.back();
    if (!is_extern_ && !spelling_.empty() && IsShift(op_) && amount.is_constant() &&
        std::cmp_less(amount.constant, Bits(op_.type)))
      return Cat(arguments[0].text, op_.mnemonic == "shl" ? " << " : " >> ",
                 CuteConstant(op_.type, amount.constant));
    if (!spelling_.empty() && !is_extern_) return Filled(spelling_, arguments);
    const std::string code = InlinePtx(PtxOf(op_, style_.number), op_.result, arguments);
    if (!is_extern_) return Cat("ptx(", code, ")");
    constexpr std::array kPassing = {"", ", through=\"load\"", ", through=\"load volatile\""};
    return Cat("extern(", code, kPassing[ir::CallStyle{writer_.call_style}.operands],
               writer_.call->no_inline ? ", inline=False)" : ")");
  }

  CuteWriter& writer_;
  const ir::ApplyStmt& apply_;
  ir::ApplyStyle style_;
  const ir::Op& op_;
  std::string_view spelling_;
  bool is_extern_;
};

}  // namespace

void EmitCuteApply(CuteWriter& writer, const ir::ApplyStmt& apply, ir::ApplyStyle style) {
  ApplyWriter(writer, apply, style).Write();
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
    value = Cat("ptx(", InlinePtx(instruction.ptx, result, arguments), ", volatile=True)");
  } else if (result) {
    value = Cat(CuteType(*result), "(", value, ")");
  }
  writer.Line(result ? writer.ElementText(statement.target) + " = " : "", value);
}

}  // namespace warpsmith::routes
