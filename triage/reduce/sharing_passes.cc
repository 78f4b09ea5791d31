// Passes over how threads share memory, and over tensors and their maps. The emitters work out each
// protocol afresh, so no change here can break one.

#include "ir/program/edit.h"
#include "ir/program/style.h"
#include "triage/reduce/passes.h"

namespace warpsmith::triage {
namespace {

std::vector<ir::Statement> SimplerSharing(const ir::Statement& statement) {
  std::vector<ir::Statement> simpler;
  const auto changed = [&]() -> ir::Statement& { return simpler.emplace_back(statement); };
  ForEachOption(changed(), [](std::string_view, bool& is_set) { is_set = false; });
  for (const std::string_view dropped : OptionsOf(statement))
    ForEachOption(changed(),
                  [&](std::string_view word, bool& is_set) { is_set &= word != dropped; });
  if (statement.address() != nullptr) {
    changed().address()->peer = {};
    changed().address()->rank = {};
  }
  if (statement.Is<ir::AsyncLoadStmt>()) changed().As<ir::AsyncLoadStmt>()->kept.reset();
  if (statement.Is<ir::TmaStoreStmt>())
    changed().As<ir::TmaStoreStmt>()->reduction = ir::Reduction::kNone;
  if (statement.Is<ir::AtomicStmt>())
    changed().As<ir::AtomicStmt>()->reduction = ir::Reduction::kNone;
  const auto* copy = statement.As<ir::CopyStmt>();
  for (size_t i = 0; copy != nullptr && i < copy->coordinates.size(); ++i)
    changed().As<ir::CopyStmt>()->coordinates[i] = {};
  // The remainders of a copy's style each make one choice, and the least style makes the fewest.
  for (int style = 1; copy != nullptr && style < std::min(statement.style, ir::kCommonStyles);
       ++style)
    changed().style = style;
  std::erase(simpler, statement);
  return simpler;
}

// The first `rank` dimensions of a tiled tensor, in the copies too.
void DropDimensions(ir::Program& program, int tensor, int rank) {
  ir::TensorShape& shape = program.tensors[tensor].shape;
  shape.extents.resize(rank);
  shape.box.resize(rank);
  if (!shape.steps.empty()) shape.steps.resize(rank);
  if (!shape.pitches.empty()) shape.pitches.resize(rank - 1);
  ir::ForEach<ir::CopyStmt>(program.body, [&](ir::CopyStmt& copy) {
    if (copy.tensor == tensor) copy.coordinates.resize(rank);
  });
}

void AddTensorVariants(const ir::Case& test, int number, Candidates& candidates) {
  const ir::Tensor& tensor = test.program.tensors[number];
  const ir::TensorShape& shape = tensor.shape;
  const size_t first = candidates.size();
  const auto changed = [&]() -> ir::Tensor& {
    return candidates.emplace_back(test).program.tensors[number];
  };
  if (tensor.home != ir::Tensor::kNoMap) changed() = {shape};
  if (tensor.home == ir::Tensor::kEdited) changed().original = shape;
  for (const ir::TensorOption& option : OptionsOf(shape))
    SetOption(changed().shape, {option.name, {}}).IgnoreError();
  for (int rank = 1; !shape.im2col() && rank < shape.rank(); ++rank)
    DropDimensions(candidates.emplace_back(test).program, number, rank);
  for (size_t i = 0; i < shape.box.size(); ++i) {
    const int least = i == 0 ? ir::kChunkBytes / SizeOf(shape.element) : 1;
    for (const int size : {least, RoundUp(shape.box[i] / 2, least)}) {
      ir::TensorShape& smaller = changed().shape;
      smaller.box[i] = std::max(size, 1);
      if (!shape.im2col()) smaller.extents[i] = std::min(shape.extents[i], 2 * smaller.box[i]);
    }
  }
  for (int i = 0; i < shape.rank(); ++i) changed().shape.extents[i] = (shape.extents[i] + 1) / 2;
  for (size_t i = first; i < candidates.size(); ++i) {
    for (ir::InputSet& inputs : candidates[i].inputs)
      inputs.tensors[number].resize(candidates[i].program.tensors[number].shape.bytes());
  }
}

}  // namespace

Candidates SimplifySharing(const ir::Case& test) {
  Candidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    for (ir::Statement& simpler : SimplerSharing(*statements[number]))
      candidates.push_back(Replaced(test, number, {std::move(simpler)}));
  }
  return candidates;
}

Candidates SimplifyTensors(const ir::Case& test) {
  Candidates candidates;
  const ir::Program& program = test.program;
  for (int i = 0; i < std::ssize(program.tensors); ++i) AddTensorVariants(test, i, candidates);
  for (size_t i = 0; i < program.tiles.size(); ++i) {
    const auto changed = [&]() -> ir::Tile& {
      return candidates.emplace_back(test).program.tiles[i];
    };
    const ir::Tile& tile = program.tiles[i];
    changed().swizzle = 0;
    changed().stages = 1;
    changed().stages = tile.stages - 1;
    for (const int bytes : {tile.slice * program.threads, tile.bytes / 2})
      changed().bytes = RoundUp(bytes, std::max(tile.swizzle, ir::kChunkBytes));
  }
  return candidates;
}

}  // namespace warpsmith::triage
