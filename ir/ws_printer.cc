#include "absl/strings/str_join.h"
#include "ir/text.h"
#include "ir/ws_format.h"

namespace warpsmith {
namespace {

std::string IndexText(const Index& index) {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, "+") : "",
             index.step != 1 ? Cat(index.step, "*") : "", "v", index.variable, "%", index.count);
}

std::string OperandText(const Program& program, const Operand& operand) {
  if (operand.is_constant())
    return operand.constant < 256 ? Cat(operand.constant) : Cat("0x", absl::Hex(operand.constant));
  std::string text = Cat("v", operand.variable);
  if (program.Of(operand).size == 1 && operand.start == Index{} && operand.strides.empty())
    return text;
  return Cat(text, "[", IndexText(operand.start), operand.strides.empty() ? "" : ":",
             absl::StrJoin(operand.strides, ","), "]");
}

std::string GuardText(const Program& program, const Guard& guard) {
  return Cat(guard.negated ? "!" : "", OperandText(program, guard.predicate));
}

std::string MemoryText(const Statement& access) {
  return Cat(kSpaceWords[static_cast<size_t>(access.space)],
             access.space == Space::kTile ? Cat(access.tile) : "", "[", IndexText(access.index),
             "]");
}

std::string BoxText(const Statement& copy) {
  const auto append = [](std::string* out, const Index& index) { out->append(IndexText(index)); };
  return Cat("tensor", copy.tensor, "[", absl::StrJoin(copy.coordinates, ", ", append), "]");
}

std::string OperandsText(const Program& program, const Statement& statement) {
  const std::string target = statement.has_target() ? OperandText(program, statement.target) : "";
  std::string sources;
  for (const Operand& source : statement.sources)
    Append(sources, ", ", OperandText(program, source));
  switch (statement.kind) {
    case Statement::kApply:
    case Statement::kRecast: return Cat(" ", target, sources);
    case Statement::kLoad: return Cat(" ", target, ", ", MemoryText(statement));
    case Statement::kStore: return Cat(" ", MemoryText(statement), sources);
    case Statement::kIf:
      return statement.guard ? Cat(" ", GuardText(program, *statement.guard)) : "";
    case Statement::kSwitch:
    case Statement::kLoop:
      return Cat(" ", IndexText(statement.index), target.empty() ? "" : ", ", target);
    case Statement::kTmaLoad: return Cat(" tile", statement.tile, ", ", BoxText(statement));
    case Statement::kTmaStore: return Cat(" ", BoxText(statement), ", tile", statement.tile);
    default: return "";
  }
}

void PrintBlock(const Program& program, const Block& block, const std::string& indent,
                std::string& out) {
  for (const Statement& statement : block) {
    out += indent;
    if (statement.guard && statement.kind != Statement::kIf)
      Append(out, "@", GuardText(program, *statement.guard), " ");
    out +=
        statement.kind == Statement::kApply ? statement.op->name : kStatementWords[statement.kind];
    if (!statement.shape.empty()) Append(out, "<", absl::StrJoin(statement.shape, ","), ">");
    out += OperandsText(program, statement);
    if (statement.is_access() && statement.width != program.AccessBytes(statement))
      Append(out, " by ", statement.width);
    if (statement.style != 0) Append(out, " style ", statement.style);
    for (size_t i = 0; i < statement.blocks.size(); ++i) {
      if (statement.kind == Statement::kIf && i == 1 && statement.blocks[i].empty()) break;
      if (statement.kind == Statement::kSwitch) out += " case";
      out += statement.kind == Statement::kIf && i == 1 ? " else {\n" : " {\n";
      PrintBlock(program, statement.blocks[i], indent + "  ", out);
      Append(out, indent, "}");
    }
    out += '\n';
  }
}

void PrintProgram(std::string_view keyword, const Program& program, std::string& out) {
  Append(out, "\n", keyword, " threads ", program.threads, " in ", program.input_bytes, " out ",
         program.output_bytes, " {\n");
  for (const TensorShape& tensor : program.tensors) {
    Append(out, "  tensor ", Name(tensor.element), "<", absl::StrJoin(tensor.extents, ","),
           "> box <", absl::StrJoin(tensor.box, ","), ">\n");
  }
  for (const Tile& tile : program.tiles)
    Append(out, "  tile ", tile.bytes, " slice ", tile.slice, "\n");
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const Variable& variable = program.variables[i];
    Append(out, "  ", kRoleWords[variable.role], " v", i, ": ", Name(variable.type),
           variable.size > 1 ? Cat("[", variable.size, "]") : "", "\n");
  }
  PrintBlock(program, program.body, "  ", out);
  out += "}\n";
}

void PrintInputs(const InputSet& inputs, std::string& out) {
  out += "\ninputs {\n";
  for (const uint64_t value : inputs.parameters) Append(out, "  param 0x", absl::Hex(value), "\n");
  for (const Bytes& record : inputs.records) Append(out, "  thread ", ToHex(record), "\n");
  for (const Bytes& tensor : inputs.tensors) Append(out, "  tensor ", ToHex(tensor), "\n");
  out += "}\n";
}

}  // namespace

std::string PrintCase(const Case& test) {
  std::string out = Cat("warpsmith ", kWsVersion, "\nbuild ", ToString(test.build), "\n");
  for (int i = 0; i <= std::ssize(test.neighbours); ++i) {
    if (i == test.position) PrintProgram("kernel", test.program, out);
    if (i < std::ssize(test.neighbours)) PrintProgram("neighbour", test.neighbours[i], out);
  }
  for (const InputSet& inputs : test.inputs) PrintInputs(inputs, out);
  return out;
}

std::string PrintBody(const Program& program) {
  std::string out;
  PrintBlock(program, program.body, "", out);
  return out;
}

}  // namespace warpsmith
