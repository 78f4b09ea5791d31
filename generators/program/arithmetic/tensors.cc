// Statements over register tensors: maps on slices, reductions and partial updates.

#include <algorithm>

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

namespace warpsmith::generators {
namespace {

std::vector<int> RandomShape(Random& random, int size) {
  const int elements =
      random.Percent(60) ? std::min(size, 8) : random.Between(2, std::min(size, 8));
  if (elements == 8 && random.Percent(15)) return {2, 2, 2};
  if (elements % 2 == 0 && elements > 2 && random.Percent(45)) {
    return random.Percent(50) ? std::vector{2, elements / 2} : std::vector{elements / 2, 2};
  }
  return {elements};
}

// Another tensor, or a scalar for all elements.
ir::Operand MapOperand(Builder& builder, const ir::ApplyStmt& map, int position) {
  const ir::Type type = map.op->operands[position];
  if (position != map.op->literal_operand && builder.random().Percent(55)) {
    const auto tensor = builder.Choose([&](const Candidate& one) {
      return one.size >= map.elements() && Accepts(type, one.type);
    });
    if (tensor) return RandomView(builder, *tensor, map.shape);
  }
  return OperandFor(builder, *map.op, position);
}

// Folds the tensor into one value, or into one for each row.
void AddReduction(Builder& builder, ir::ApplyStmt fold, int position) {
  const int accumulated = position == 0 ? 1 : 0;
  const bool by_row = fold.shape.size() == 2 && builder.random().Percent(60);
  const int rows = by_row ? fold.shape[0] : 1;
  ir::Operand start = fold.sources[accumulated];
  start.strides.clear();
  const int sum = builder.NewVariable(fold.op->result, rows, ResultIsTainted(builder, fold));
  builder.Add(MoveOf(fold.op->result, Contiguous(sum, rows), start, ShapeOf(rows)));
  fold.target = {.variable = sum, .strides = by_row ? std::vector{1, 0} : std::vector<int>{}};
  fold.sources[accumulated] = fold.target;
  builder.Add(std::move(fold));
}

}  // namespace

int NewTensor(Builder& builder, ir::Type type, int size) {
  if (size == 1 || size > 4 || builder.random().Percent(65))
    return LoadVariable(builder, type, size);
  std::vector<ir::Operand> elements;
  bool tainted = false;
  for (int i = 0; i < size; ++i) {
    elements.push_back(ScalarOperand(builder, type));
    tainted = tainted || builder.Taints(elements.back(), type);
  }
  const int tensor = builder.NewVariable(type, size, tainted);
  for (int i = 0; i < size; ++i) builder.Add(MoveOf(type, {tensor, {i}}, elements[i]));
  return tensor;
}

void AddTensorOp(Builder& builder) {
  Random& random = builder.random();
  auto tensor = builder.Choose([](const Candidate& one) { return one.size > 1; });
  if (!tensor || random.Percent(15)) {
    const ir::Type type = random.Pick(builder.swarm().types);
    tensor = NewTensor(builder, type, random.Pick({2, 2, 3, 4, 4, 4, 6, 8, 16}));
  }
  const ir::Variable held = builder.program().variables[*tensor];
  const bool reduce = random.Percent(25);
  const auto folds = [](const ir::Op& op) {
    return op.arity() >= 2 && Accepts(op.operands[0], op.result) &&
           Accepts(op.operands[1], op.result);
  };
  OpChoice choice = ChooseOp(builder, held.type, [&](const ir::Op& op) {
    return op.group != ir::Group::kCast && (!reduce || folds(op));
  });
  if (choice.op == nullptr) {
    const bool select = held.type != ir::Type::kPred && random.Percent(60);
    choice = {select ? ir::OpTable::Get().Find("selp." + std::string(Name(held.type)))
                     : &ir::OpTable::Get().Move(held.type),
              0};
  }

  ir::ApplyStmt map{.shape = RandomShape(random, held.size), .op = choice.op};
  for (int i = 0; i < choice.op->arity(); ++i) {
    map.sources.push_back(i == choice.position ? RandomView(builder, *tensor, map.shape)
                                               : MapOperand(builder, map, i));
  }
  if (reduce && folds(*choice.op)) {
    AddReduction(builder, std::move(map), choice.position);
  } else {
    AddWithTarget(builder, std::move(map));
  }
}

}  // namespace warpsmith::generators
