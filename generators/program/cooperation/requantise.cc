#include "generators/program/cooperation/requantise.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

ir::Operand Whole(int variable) { return {.variable = variable, .strides = {1}}; }

ir::Operand Map(Builder& builder, const ir::Op& op, int count, std::vector<ir::Operand> sources,
                const std::optional<ir::Guard>& guard = std::nullopt) {
  ir::ApplyStmt map{.shape = {count}, .op = &op, .sources = std::move(sources)};
  const ir::Operand result = map.target =
      Whole(builder.NewVariable(op.result, count, ResultIsTainted(builder, map)));
  builder.Add(std::move(map), guard);
  return result;
}

// `count` elements of one byte each.
ir::Operand LoadFragment(Builder& builder, int tile, ir::Type type, int count) {
  if (!builder.Has(ir::kCooperation)) {
    const ir::Operand elements = Whole(builder.NewVariable(type, count));
    builder.Add(ir::LoadStmt{MakeAccess(builder, elements, count, {ir::Space::kTile, tile})});
    return elements;
  }
  const ir::Operand words = Whole(builder.NewVariable(ir::Type::kU32, count / 4));
  builder.Add(
      ir::CollectiveStmt{ir::FindCollective(Cat("ldmatrix.x", count / 4)), words, {}, tile});
  const ir::Operand elements = Whole(builder.NewVariable(type, count));
  builder.Add(ir::RecastStmt{{count}, elements, words});
  return elements;
}

// A conversion that the swarm allows.
const ir::Op& AnyCast(Builder& builder, ir::Type to, ir::Type from) {
  std::vector<const ir::Op*> ops;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (op.group == ir::Group::kCast && op.arity() == 1 && op.result == to && op.type == from &&
        builder.swarm().Allows(op))
      ops.insert(ops.end(), builder.WeightOf(op), &op);
  }
  return *builder.random().Pick(ops);
}

}  // namespace

void AddRequantise(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
  const ir::OpTable& table = ir::OpTable::Get();
  const auto narrow_type = [&] {
    return random.Pick(
        {ir::Type::kE4m3, ir::Type::kE4m3, ir::Type::kE5m2, ir::Type::kS8, ir::Type::kU8});
  };
  const ir::Type from = narrow_type();
  const ir::Type wide = random.Pick({ir::Type::kF32, ir::Type::kF32, ir::Type::kF16});
  const int count = random.Pick({4, 4, 8});
  const int source =
      NewTile(builder, false, {.slice = ir::kChunkBytes, .swizzle = random.Pick({32, 64, 128})});
  builder.Add(MakeLoad(builder, Engine::kTensorMap, {.tile = source, .element = from}).action);

  const ir::Operand narrow = LoadFragment(builder, source, from, count);
  const bool by_guard = random.Percent(40);
  const auto guard = by_guard ? std::optional(Condition(builder)) : std::nullopt;
  ir::Operand values = Map(builder, AnyCast(builder, wide, from), count, {narrow}, guard);
  if (!by_guard) {
    const ir::Operand columns = Whole(LoadVariable(builder, ir::Type::kS16, count));
    const ir::Operand mask = Map(builder, *table.Find("setp.lt.s16"), count,
                                 {columns, ScalarOperand(builder, ir::Type::kS16, true)});
    values = Map(builder, *table.Find(Cat("selp.", Name(wide))), count,
                 {values, ir::Operand::Constant(0), mask});
  }
  const ir::Op& scale = *table.Find(Cat("mul.rn.", Name(wide)));
  values = Map(builder, scale, count, {values, OperandFor(builder, scale, 1)});
  AddStatements(builder, scope, random.Below(4));
  const OpChoice choice =
      ChooseOp(builder, wide, [&](const ir::Op& op) { return op.result == wide; });
  if (choice.op != nullptr) {
    std::vector<ir::Operand> sources;
    sources.reserve(choice.op->arity());
    for (int i = 0; i < choice.op->arity(); ++i)
      sources.push_back(i == choice.position ? values : OperandFor(builder, *choice.op, i));
    values = Map(builder, *choice.op, count, std::move(sources));
  }

  const ir::Type to = narrow_type();
  const ir::Operand quantised = Map(builder, AnyCast(builder, to, wide), count, {values});
  ir::StoreStmt store{MakeAccess(builder, quantised, count, {ir::Space::kTile})};
  store.address.number = NewTile(builder, true, {.slice = count});
  builder.Add(store);
  AddTileStore(builder, Engine::kTensorMap, {.tile = store.address.number, .element = to});
}

}  // namespace warpsmith::generators
