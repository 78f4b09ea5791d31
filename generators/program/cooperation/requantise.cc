#include "generators/program/cooperation/requantise.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith {
namespace {

Operand Whole(int variable) { return {.variable = variable, .strides = {1}}; }

Operand Map(Builder& builder, const Op& op, int count, std::vector<Operand> sources,
            const std::optional<Guard>& guard = std::nullopt) {
  ApplyStmt map{.shape = {count}, .op = &op, .sources = std::move(sources)};
  const Operand result = map.target =
      Whole(builder.NewVariable(op.result, count, ResultIsTainted(builder, map)));
  builder.Add(std::move(map), guard);
  return result;
}

// `count` elements of one byte each.
Operand LoadFragment(Builder& builder, int tile, Type type, int count) {
  if (!builder.Has(kCooperation)) {
    const Operand elements = Whole(builder.NewVariable(type, count));
    builder.Add(LoadStmt{MakeAccess(builder, elements, count, {Space::kTile, tile})});
    return elements;
  }
  const Operand words = Whole(builder.NewVariable(Type::kU32, count / 4));
  builder.Add(CollectiveStmt{FindCollective(Cat("ldmatrix.x", count / 4)), words, {}, tile});
  const Operand elements = Whole(builder.NewVariable(type, count));
  builder.Add(RecastStmt{{count}, elements, words});
  return elements;
}

// A conversion that the swarm allows.
const Op& AnyCast(Builder& builder, Type to, Type from) {
  std::vector<const Op*> ops;
  for (const Op& op : OpTable::Get().all()) {
    if (op.group == Group::kCast && op.arity() == 1 && op.result == to && op.type == from &&
        builder.swarm().Allows(op))
      ops.insert(ops.end(), builder.WeightOf(op), &op);
  }
  return *builder.random().Pick(ops);
}

}  // namespace

void AddRequantise(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
  const OpTable& table = OpTable::Get();
  const auto narrow_type = [&] {
    return random.Pick({Type::kE4m3, Type::kE4m3, Type::kE5m2, Type::kS8, Type::kU8});
  };
  const Type from = narrow_type();
  const Type wide = random.Pick({Type::kF32, Type::kF32, Type::kF16});
  const int count = random.Pick({4, 4, 8});
  const int source =
      NewTile(builder, false, {.slice = kChunkBytes, .swizzle = random.Pick({32, 64, 128})});
  builder.Add(MakeLoad(builder, Engine::kTensorMap, {.tile = source, .element = from}).action);

  const Operand narrow = LoadFragment(builder, source, from, count);
  const bool by_guard = random.Percent(40);
  const auto guard = by_guard ? std::optional(Condition(builder)) : std::nullopt;
  Operand values = Map(builder, AnyCast(builder, wide, from), count, {narrow}, guard);
  if (!by_guard) {
    const Operand columns = Whole(LoadVariable(builder, Type::kS16, count));
    const Operand mask = Map(builder, *table.Find("setp.lt.s16"), count,
                             {columns, ScalarOperand(builder, Type::kS16, true)});
    values = Map(builder, *table.Find(Cat("selp.", Name(wide))), count,
                 {values, Operand::Constant(0), mask});
  }
  const Op& scale = *table.Find(Cat("mul.rn.", Name(wide)));
  values = Map(builder, scale, count, {values, OperandFor(builder, scale, 1)});
  AddStatements(builder, scope, random.Below(4));
  const OpChoice choice = ChooseOp(builder, wide, [&](const Op& op) { return op.result == wide; });
  if (choice.op != nullptr) {
    std::vector<Operand> sources;
    sources.reserve(choice.op->arity());
    for (int i = 0; i < choice.op->arity(); ++i)
      sources.push_back(i == choice.position ? values : OperandFor(builder, *choice.op, i));
    values = Map(builder, *choice.op, count, std::move(sources));
  }

  const Type to = narrow_type();
  const Operand quantised = Map(builder, AnyCast(builder, to, wide), count, {values});
  StoreStmt store{MakeAccess(builder, quantised, count, {Space::kTile})};
  store.address.number = NewTile(builder, true, {.slice = count});
  builder.Add(store);
  AddTileStore(builder, Engine::kTensorMap, {.tile = store.address.number, .element = to});
}

}  // namespace warpsmith
