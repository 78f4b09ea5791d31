// The path of a real low-precision kernel: a TMA load into a swizzled tile, fragments into
// registers, a masked dequantise, arithmetic, a quantise and a TMA store.

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/cooperation/cooperation.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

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
  return Recast(builder, words, type, count);
}

}  // namespace

void AddRequantise(Builder& builder, const Scope& scope) {
  Random& random = builder.random();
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
  ir::Operand values =
      AddWithNewTarget(builder, {{count}, AnyCast(builder, wide, from), {}, {narrow}}, guard);
  if (!by_guard) {
    const ir::Operand columns = Whole(LoadVariable(builder, ir::Type::kS16, count));
    const ir::Operand limit = ScalarOperand(builder, ir::Type::kS16, true);
    const ir::Operand mask = Compute(builder, "setp.lt.s16", {columns, limit}, count);
    values =
        Compute(builder, Cat("selp.", Name(wide)), {values, ir::Operand::Constant(0), mask}, count);
  }
  const auto map_values = [&](const OpChoice& choice) {
    ir::ApplyStmt map = ApplyTo(builder, choice, values);
    map.shape = {count};
    values = AddWithNewTarget(builder, std::move(map));
  };
  map_values({ir::OpTable::Get().Find(Cat("mul.rn.", Name(wide))), 0});
  AddStatements(builder, scope, random.Below(4));
  const OpChoice choice =
      ChooseOp(builder, wide, [&](const ir::Op& op) { return op.result == wide; });
  if (choice.op != nullptr) map_values(choice);

  const ir::Type to = narrow_type();
  map_values({AnyCast(builder, to, wide), 0});
  ir::StoreStmt store{MakeAccess(builder, values, count, {ir::Space::kTile})};
  store.address.number = NewTile(builder, true, {.slice = count});
  builder.Add(store);
  AddTileStore(builder, Engine::kTensorMap, {.tile = store.address.number, .element = to});
}

}  // namespace warpsmith::generators
