#include "generators/lower/code.h"

#include <algorithm>
#include <bit>

#include "ir/ops/op_table.h"

namespace warpsmith::generators {
namespace {

// Turns each Ref in `text` into the number of an operand, and adds new ones to `sources`.
std::string NumberOperands(const std::string& text, std::vector<ir::Operand>& sources) {
  std::string numbered;
  bool is_variable = false;
  for (const std::string& piece : Split(text, '`')) {
    if (std::exchange(is_variable, !is_variable)) {
      const ir::Operand variable{static_cast<int>(ParseUnsigned(piece).value_or(0))};
      const auto position = std::ranges::find(sources, variable) - sources.begin();
      if (position == std::ssize(sources)) sources.push_back(variable);
      Append(numbered, "$", position);
    } else {
      numbered += piece;
    }
  }
  return numbered;
}

}  // namespace

std::string Ref(const ir::Operand& value) {
  if (!value.is_constant()) return Cat("`", value.variable, "`");
  return value.constant > LowMask(32) ? Cat("0x", absl::Hex(value.constant))
                                      : Cat(SignExtend(value.constant, 32));
}

std::string SharedPointer(std::string_view type, const ir::Operand& address) {
  return Cat("from_shared<", type, ">(", Ref(address), ")");
}

Code::Code(const ir::Program& source, const ir::Build& build, const std::string& kernel_name,
           const TmaAtoms* atoms)
    : source_(source), build_(build), atoms_(atoms), bindings_(BindingsOf(source, kernel_name)) {
  lowered_.program = {source.threads,     source.blocks,       source.cluster,
                      source.input_bytes, source.output_bytes, source.variables,
                      source.tensors,     source.tiles,        {}};
  // A swizzle follows the address, and repeats every 1024 bytes at most.
  if (std::ranges::any_of(source.tiles, [](const ir::Tile& tile) { return tile.swizzle != 0; }) ||
      std::ranges::any_of(source.tensors, [](const ir::Tensor& t) { return t.shape.swizzle != 0; }))
    lowered_.tile_alignment = 1024;
  for (int i = 0; i < std::ssize(source.tiles); ++i) {
    const ir::Tile& tile = source.tiles[i];
    stages_.push_back(tile.stages > 1 ? Fresh(ir::Type::kU32) : Number(0));
    lowered_.program.tiles[i].bytes =
        ((tile.stages - 1) * StageBytes(i)) + RoundUp(tile.bytes, ir::kChunkBytes);
  }
}

const std::string& Code::NameOf(Binding::Kind kind, int tensor) const {
  const auto is_it = [&](const Binding& one) { return one.kind == kind && one.tensor == tensor; };
  return std::ranges::find_if(bindings_, is_it)->name;
}

void Code::Follow(const ir::Statement& statement) {
  style_ = statement.style;
  const auto* copy = statement.As<ir::CopyStmt>();
  library_ = build_.language->has_cuda_headers && copy != nullptr && copy->library;
}

ir::Block Code::Collect(const Writing& write) {
  blocks_.emplace_back();
  write();
  ir::Block block = std::move(blocks_.back());
  blocks_.pop_back();
  return block;
}

ir::Operand Code::Special(ir::Variable::Role role) {
  std::vector<ir::Variable>& variables = lowered_.program.variables;
  const auto found = std::ranges::find(variables, role, &ir::Variable::role);
  if (found != variables.end()) return {static_cast<int>(found - variables.begin())};
  return {lowered_.program.AddVariable(ir::Type::kU32, 1, role)};
}

ir::Operand Code::RankInCluster() {
  return Ask(ir::Type::kU32, {"mov.u32 $d, %cluster_ctarank", "__clusterRelativeBlockRank()"});
}

void Code::Assign(const ir::Operand& target, std::string_view op,
                  std::vector<ir::Operand> sources) {
  Append({ir::ApplyStmt{{}, ir::OpTable::Get().Find(op), target, std::move(sources)}});
}

ir::Operand Code::Compute(std::string_view op, std::vector<ir::Operand> sources) {
  const ir::Operand result = Fresh(ir::OpTable::Get().Find(op)->result);
  Assign(result, op, std::move(sources));
  return result;
}

ir::Operand Code::MultiplyAdd(const ir::Operand& a, int factor, const ir::Operand& b) {
  if (a.is_constant()) {
    const int64_t product = static_cast<int64_t>(a.constant) * factor;
    if (b.is_constant()) return Number(product + static_cast<int64_t>(b.constant));
    return product == 0 ? b : Compute("add.u32", {b, Number(product)});
  }
  if (b == Number(0)) return factor == 1 ? a : Compute("mul.lo.u32", {a, Number(factor)});
  return factor == 1 ? Compute("add.u32", {a, b}) : Compute("mad.lo.u32", {a, Number(factor), b});
}

ir::Operand Code::Quotient(const ir::Operand& a, int divisor) {
  if (a.is_constant()) return ir::Operand::Constant(a.constant / divisor);
  return divisor == 1 ? a : Compute("div.u32", {a, Number(divisor)});
}

ir::Operand Code::Remainder(const ir::Operand& a, int divisor) {
  if (a.is_constant() || divisor == 1) return ir::Operand::Constant(a.constant % divisor);
  return std::has_single_bit(static_cast<unsigned>(divisor))
             ? Compute("and.b32", {a, Number(divisor - 1)})
             : Compute("rem.u32", {a, Number(divisor)});
}

ir::Operand Code::ValueOf(const ir::Index& index) {
  if (!index.dynamic()) return Number(index.offset);
  return MultiplyAdd(Remainder({index.variable}, index.count), index.step, Number(index.offset));
}

void Code::Run(ir::Instruction instruction, const ir::Operand& target,
               std::vector<ir::Operand> sources) {
  for (size_t i = instruction.operands.size(); i < sources.size(); ++i) {
    instruction.operands.push_back(
        {sources[i].is_constant() ? ir::Type::kU32 : lowered_.program.Of(sources[i]).type});
  }
  const ir::Instruction& kept = lowered_.instructions.emplace_back(std::move(instruction));
  Append({ir::InstructionStmt{&kept, target, std::move(sources)}, {}, style_});
}

void Code::Issue(const InstructionText& spelling, const ir::Operand& target) {
  std::vector<ir::Operand> sources;
  ir::Instruction instruction{NumberOperands(spelling.ptx, sources)};
  instruction.cuda = NumberOperands(
      library_ && !spelling.library.empty() ? spelling.library : spelling.cuda, sources);
  instruction.atom_call = NumberOperands(spelling.atom_call, sources);
  instruction.stays_ptx = spelling.stays_ptx;
  if (!target.is_constant()) instruction.result = {lowered_.program.Of(target).type};
  Run(std::move(instruction), target, std::move(sources));
}

ir::Operand Code::Ask(ir::Type result, const InstructionText& spelling) {
  const ir::Operand target = Fresh(result);
  Issue(spelling, target);
  return target;
}

void Code::If(const ir::Operand& predicate, const Writing& then, const Writing& otherwise) {
  Append({ir::IfStmt{{predicate}, {Collect(then), Collect(otherwise)}}});
}

void Code::Guarded(const ir::Operand& predicate, const Writing& then) {
  const bool by_guards = sync_style().by_guards;
  ir::Block block = Collect(then);
  if (!by_guards ||
      ir::AnyStatement(block, [](const ir::Statement& s) { return s.guard || s.is_control(); })) {
    Append({ir::IfStmt{{predicate}, {std::move(block), {}}}});
    return;
  }
  for (ir::Statement& statement : block) {
    if (statement.target() == nullptr) statement.guard = ir::Guard{predicate};
    Append(std::move(statement));
  }
}

void Code::Loop(const ir::Index& trips, int style,
                const std::function<void(const ir::Operand& pass)>& body) {
  const ir::Operand pass = Fresh(ir::Type::kU32);
  Append({ir::LoopStmt{trips, Collect([&] { body(pass); }), pass}, {}, style});
}

ir::Operand Code::Pointer(Binding::Kind kind, int tensor) {
  const std::string& name = NameOf(kind, tensor);
  const auto of_variable = [&](const char* space) {
    return Ask(ir::Type::kU64, {Cat("mov.u64 $q0, ", name, "; cvta.", space, ".u64 $d, $q0"),
                                Cat("uint64_t(&", name, ")")});
  };
  switch (kind) {
    case Binding::kMapParameter:
    case Binding::kOriginalMap: return of_variable("param");
    case Binding::kConstantMap: return of_variable("const");
    case Binding::kWorkspace: return of_variable("global");
    default:
      return Ask(ir::Type::kU64, {Cat("ld.param.u64 $d, [", name, "]"), Cat("uint64_t(", name, ")"),
                                  "", kind == Binding::kPolicy ? name : name + ".toint()"});
  }
}

ir::Operand Code::TileAddress(int tile) {
  return Ask(ir::Type::kU32, {Cat("mov.u32 $d, tile", tile), Cat("shared_address(tile", tile, ")"),
                              "", Cat("tile", tile, ".toint()")});
}

int Code::StageBytes(int tile) const {
  return RoundUp(source_.tiles[tile].bytes, lowered_.tile_alignment);
}

}  // namespace warpsmith::generators
