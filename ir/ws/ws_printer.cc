#include "absl/strings/str_join.h"
#include "ir/ws/ws_format.h"
#include "support/text.h"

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
  std::string place(kSpaceWords[static_cast<size_t>(access.space)]);
  if (access.uses_tile()) place = Cat("tile", access.tile);
  if (access.uses_tensor()) place = Cat("tensor", access.tensor);
  return Cat(place, "[", IndexText(access.index), "]");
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
    case Statement::kCollective:
      return Cat(" ", target, target.empty() ? sources.substr(2) : sources,
                 statement.uses_tile() ? ", " + MemoryText(statement) : "");
    case Statement::kAtomic:
    case Statement::kStore: return Cat(" ", MemoryText(statement), sources);
    case Statement::kIf:
      return statement.guard ? Cat(" ", GuardText(program, *statement.guard)) : "";
    case Statement::kSwitch:
    case Statement::kLoop:
      return Cat(" ", IndexText(statement.index), target.empty() ? "" : ", ", target);
    case Statement::kTmaPrefetch: return " " + BoxText(statement);
    case Statement::kAsyncLoad:
    case Statement::kTmaLoad: return Cat(" tile", statement.tile, ", ", BoxText(statement));
    case Statement::kTmaStore: return Cat(" ", BoxText(statement), ", tile", statement.tile);
    default: return "";
  }
}

std::string AttributesText(const Program& program, const Statement& statement) {
  std::string text;
  if (statement.kind == Statement::kAsyncLoad ||
      (statement.is_access() && statement.width != program.AccessBytes(statement)))
    Append(text, " by ", statement.width);
  if (statement.is_pipeline()) Append(text, " passes ", IndexText(statement.index));
  if (statement.peer != Index{}) Append(text, " peer ", IndexText(statement.peer));
  if (statement.rank != Index{}) Append(text, " rank ", IndexText(statement.rank));
  if (statement.kept) Append(text, " kept ", IndexText(*statement.kept));
  if (statement.reduction != Reduction::kNone) Append(text, " reduce ", Name(statement.reduction));
  for (size_t i = 0; i < kOptionWords.size(); ++i) {
    if (statement.Has(static_cast<Option>(i))) Append(text, " ", kOptionWords[i]);
  }
  if (statement.style != 0) Append(text, " style ", statement.style);
  return text;
}

std::string_view FirstWord(const Statement& statement) {
  if (statement.kind == Statement::kApply) return statement.op->name;
  if (statement.kind == Statement::kCollective) return statement.collective->name;
  return kStatementWords[statement.kind];
}

std::string ShapeText(const TensorShape& shape) {
  std::string text = Cat(Name(shape.element), "<", absl::StrJoin(shape.extents, ","), "> box <",
                         absl::StrJoin(shape.box, ","), ">");
  for (const auto& [name, values] : OptionsOf(shape)) {
    Append(text, " ", name, " ",
           values.size() == 1 ? Cat(values[0]) : Cat("<", absl::StrJoin(values, ","), ">"));
  }
  return text;
}

std::string TensorText(const Tensor& tensor) {
  const std::string shape = ShapeText(tensor.shape);
  switch (tensor.home) {
    case Tensor::kConstant: return Cat("tensor ", shape, " in const");
    case Tensor::kGlobal: return Cat("tensor ", shape, " in global");
    case Tensor::kEdited: return Cat("tensor ", shape, " from ", ShapeText(tensor.original));
    case Tensor::kOverride: return Cat("tensor ", shape, " override");
    case Tensor::kNoMap: return "buffer " + shape;
    default: return "tensor " + shape;
  }
}

void PrintBlock(const Program& program, const Block& block, const std::string& indent,
                std::string& out) {
  for (const Statement& statement : block) {
    out += indent;
    if (statement.guard && statement.kind != Statement::kIf)
      Append(out, "@", GuardText(program, *statement.guard), " ");
    out += FirstWord(statement);
    if (!statement.shape.empty()) Append(out, "<", absl::StrJoin(statement.shape, ","), ">");
    Append(out, OperandsText(program, statement), AttributesText(program, statement));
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
  Append(out, "\n", keyword, " threads ", program.threads,
         program.blocks > 1 ? Cat(" blocks ", program.blocks) : "",
         program.cluster > 1 ? Cat(" cluster ", program.cluster) : "", " in ", program.input_bytes,
         " out ", program.output_bytes, " {\n");
  for (const Tensor& tensor : program.tensors) Append(out, "  ", TensorText(tensor), "\n");
  for (const Tile& tile : program.tiles) {
    Append(out, "  tile ", tile.bytes, " slice ", tile.slice,
           tile.swizzle != 0 ? Cat(" swizzle ", tile.swizzle) : "",
           tile.stages > 1 ? Cat(" stages ", tile.stages) : "", "\n");
  }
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

std::string PrintBodies(const Case& test) {
  std::string out = PrintBody(test.program);
  for (const Program& neighbour : test.neighbours)
    Append(out, "// In another kernel of the module:\n", PrintBody(neighbour));
  return out;
}

}  // namespace warpsmith
