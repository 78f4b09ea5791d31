#include "absl/strings/str_join.h"
#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith::ir {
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

std::string AddressText(const MemoryAddress& address) {
  return Cat(kSpaceWords[static_cast<size_t>(address.space)],
             address.space >= Space::kTile ? Cat(address.number) : "", "[", IndexText(address.at),
             "]");
}

std::string BoxText(const CopyStmt& copy) {
  const auto append = [](std::string* out, const Index& index) { out->append(IndexText(index)); };
  return Cat("tensor", copy.tensor, "[", absl::StrJoin(copy.coordinates, ", ", append), "]");
}

// What is written comes before what is read.
std::string OperandsText(const Program& program, const Statement& statement) {
  std::string text;
  const auto add = [&](const std::string& one) { Append(text, text.empty() ? " " : ", ", one); };
  if (const auto* branch = statement.As<IfStmt>()) add(GuardText(program, branch->condition));
  if (const auto* branch = statement.As<SwitchStmt>()) add(IndexText(branch->selector));
  if (const auto* loop = statement.As<LoopStmt>()) add(IndexText(loop->trips));
  if (const Operand* target = statement.target()) add(OperandText(program, *target));
  if (const MemoryAddress* address = statement.address()) add(AddressText(*address));
  for (const Operand& source : statement.sources()) add(OperandText(program, source));
  if (const auto* one = statement.As<CollectiveStmt>();
      one != nullptr && one->collective->uses_tile())
    add(AddressText({Space::kTile, one->tile, one->at}));
  if (const auto* load = statement.As<TileLoadStmt>()) add(Cat("tile", load->tile));
  if (const auto* copy = statement.As<CopyStmt>()) add(BoxText(*copy));
  if (const auto* store = statement.As<TmaStoreStmt>()) add(Cat("tile", store->tile));
  return text;
}

std::string AttributesText(const Program& program, const Statement& statement) {
  std::string text;
  const auto* access = statement.As<AccessStmt>();
  const auto* async = statement.As<AsyncLoadStmt>();
  if (access != nullptr && access->width != program.AccessBytes(*access))
    Append(text, " by ", access->width);
  if (async != nullptr) Append(text, " by ", async->width);
  if (const Pipeline* pipeline = statement.pipeline())
    Append(text, " passes ", IndexText(pipeline->passes));
  if (const MemoryAddress* address = statement.address()) {
    if (address->peer != Index{}) Append(text, " peer ", IndexText(address->peer));
    if (address->rank != Index{}) Append(text, " rank ", IndexText(address->rank));
  }
  if (async != nullptr && async->kept) Append(text, " kept ", IndexText(*async->kept));
  if (statement.reduction() != Reduction::kNone)
    Append(text, " reduce ", Name(statement.reduction()));
  for (const std::string_view word : OptionsOf(statement)) Append(text, " ", word);
  if (statement.style != 0) Append(text, " style ", statement.style);
  return text;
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
    if (statement.guard) Append(out, "@", GuardText(program, *statement.guard), " ");
    out += FirstWord(statement);
    if (!statement.shape().empty()) Append(out, "<", absl::StrJoin(statement.shape(), ","), ">");
    Append(out, OperandsText(program, statement), AttributesText(program, statement));
    for (const Block& nested : statement.blocks()) {
      if (statement.Is<SwitchStmt>()) out += " case";
      if (statement.Is<IfStmt>() && &nested != statement.blocks().data()) {
        if (nested.empty()) break;
        out += " else";
      }
      out += " {\n";
      PrintBlock(program, nested, indent + "  ", out);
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

std::string_view FirstWord(const Statement& statement) {
  if (const Op* op = statement.op()) return op->name;
  if (const auto* one = statement.As<CollectiveStmt>()) return one->collective->name;
  return kStatementWords[statement.action.index()];
}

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

}  // namespace warpsmith::ir
