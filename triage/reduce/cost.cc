#include "triage/reduce/cost.h"

#include <algorithm>
#include <bit>

#include "ir/ops/op_table.h"

namespace warpsmith {
namespace {

// In rough order of weight: operations, then what makes one harder to follow, then the inputs.
constexpr int64_t kOperation = 100'000;
constexpr int64_t kDetail = 1'000;

int64_t StatementCost(const Statement& statement) {
  int64_t cost = kOperation * statement.elements();
  if (statement.kind == Statement::kLoad)
    cost = cost * (statement.space == Space::kInput ? 6 : 7) / 10;
  if (statement.kind == Statement::kApply) {
    cost += statement.op - OpTable::Get().InRow(statement.op->row).data();
    if (statement.op->mnemonic == "mov") cost = cost / 2;
  }
  cost += kOperation * static_cast<int64_t>(statement.blocks.size() * statement.blocks.size()) / 4;
  if (statement.kind == Statement::kIf && statement.blocks[0].empty()) cost += kDetail;
  cost += 10 * kDetail * std::popcount(statement.options);
  for (const bool detail : {statement.peer != Index{}, statement.rank != Index{},
                            statement.kept.has_value(), statement.reduction != Reduction::kNone})
    cost += detail ? 10 * kDetail : 0;
  for (const Index& coordinate : statement.coordinates)
    cost += coordinate.offset != 0 ? 2 * kDetail : kDetail;
  if (statement.collective != nullptr)
    cost += kOperation * statement.collective->instruction.result.count;
  if (statement.kind == Statement::kLoop || statement.is_pipeline())
    cost += statement.index.highest() + (statement.has_target() ? kDetail : 0);
  if (statement.guard) cost += 10 * kDetail;
  if (statement.style != 0) cost += kDetail + (statement.is_copy() ? statement.style : 0);
  if (statement.elements() > 1)
    cost += statement.kind == Statement::kRecast ? kOperation / 2 : 20 * kDetail;
  ForEachIndex(statement, [&](const Index& index) { cost += index.dynamic() ? 20 * kDetail : 0; });
  for (const Operand& source : statement.sources)
    cost += source.is_constant() ? static_cast<int64_t>(std::min<uint64_t>(source.constant, 2)) : 2;
  return cost;
}

}  // namespace

int64_t Cost(const Case& test) {
  const Program& program = test.program;
  int64_t cost = 1000 * kOperation * std::ssize(test.neighbours);
  const auto add = [&](const Statement& statement) { cost += StatementCost(statement); };
  ForEachStatement(program.body, add);
  for (const Program& neighbour : test.neighbours) ForEachStatement(neighbour.body, add);
  for (const Variable& variable : program.variables)
    cost += variable.role == Variable::kRegister ? 100 : 5 * kDetail;
  for (const Tile& tile : program.tiles)
    cost += (kDetail * (tile.stages + (tile.swizzle != 0 ? 1 : 0))) + (tile.bytes / kChunkBytes);
  for (const Tensor& tensor : program.tensors) {
    cost += (kDetail * std::ssize(OptionsOf(tensor.shape))) + (tensor.shape.bytes() / kChunkBytes);
    if (tensor.home != Tensor::kParameter && tensor.home != Tensor::kNoMap) cost += 10 * kDetail;
    if (tensor.home == Tensor::kEdited && tensor.original != tensor.shape) cost += 10 * kDetail;
  }
  cost += 10 * kDetail * (program.blocks + program.cluster);
  cost += (test.build.level != Level::kO3 ? kDetail : 0) +
          (test.build.max_registers != 0 ? kDetail : 0);
  cost += kDetail * std::popcount(test.build.options);
  cost += program.input_bytes + program.output_bytes +
          (int64_t{10} * program.all_threads() * std::ssize(test.inputs));
  const auto in_use = [](const auto& values) {
    return std::ranges::count_if(values, [](uint64_t value) { return value != 0; });
  };
  for (const InputSet& inputs : test.inputs) {
    cost += in_use(inputs.parameters) + in_use(inputs.records.back());
    for (const Bytes& tensor : inputs.tensors) cost += std::min<int64_t>(in_use(tensor), 1);
  }
  return cost;
}

}  // namespace warpsmith
