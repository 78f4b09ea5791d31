// Passes over statements, control flow and shapes.

#include <algorithm>

#include "ir/program/edit.h"
#include "ir/program/tidy.h"
#include "triage/reduce/passes.h"

namespace warpsmith {
namespace {

bool IsOutput(const Statement& statement) {
  return statement.kind == Statement::kTmaStore || statement.space == Space::kTensor ||
         (statement.kind == Statement::kStore && statement.space == Space::kOutput);
}

// Loop bodies lose their break and continue when they leave the loop.
Block WithoutLoopJumps(Block block) {
  std::erase_if(block, [](const Statement& s) {
    return s.kind == Statement::kBreak || s.kind == Statement::kContinue;
  });
  for (Statement& statement : block) {
    if (statement.kind == Statement::kLoop) continue;
    for (Block& nested : statement.blocks) nested = WithoutLoopJumps(std::move(nested));
  }
  return block;
}

std::vector<Block> SimplerControl(const Statement& statement) {
  std::vector<Block> simpler;
  const auto changed = [&]() -> Statement& { return simpler.emplace_back(1, statement)[0]; };
  for (const Block& block : statement.blocks)
    simpler.push_back(statement.kind == Statement::kLoop ? WithoutLoopJumps(block) : block);
  if (statement.guard && statement.kind != Statement::kIf) changed().guard.reset();
  if (statement.kind == Statement::kIf && statement.guard) {
    const Guard opposite{statement.guard->predicate, !statement.guard->negated};
    Statement& swapped = changed();
    swapped.guard = opposite;
    std::swap(swapped.blocks[0], swapped.blocks[1]);
    // A branch around plain statements becomes their guard.
    Block guarded;
    for (const size_t side : {0, 1}) {
      for (const Statement& inner : statement.blocks[side])
        guarded.emplace_back(inner).guard = side == 0 ? statement.guard : opposite;
    }
    if (std::ranges::none_of(guarded, [](const Statement& inner) { return !inner.blocks.empty(); }))
      simpler.push_back(guarded);
  }
  for (size_t i = 0; statement.kind == Statement::kSwitch && i < statement.blocks.size(); ++i) {
    Statement& fewer = changed();
    fewer.blocks.erase(fewer.blocks.begin() + static_cast<ptrdiff_t>(i));
    --fewer.index.count;
  }
  if (statement.is_pipeline()) {
    for (const int passes : {1, 2, statement.index.highest() - 1, statement.index.highest()})
      changed().index = {passes};
    // One box, loaded before the block.
    Statement& once = changed();
    once.blocks.clear();
    once.index = {};
    once.Clear(Option::kRelease);
    once.Clear(Option::kProducer);
    simpler.back().insert(simpler.back().end(), statement.blocks[0].begin(),
                          statement.blocks[0].end());
  }
  if (statement.kind == Statement::kLoop) {
    for (const int trips : {2, 4, statement.index.highest() / 2, statement.index.highest()})
      changed().index = {trips};
    changed().target = {};
  }
  return simpler;
}

// The part of a statement from element `first` on, `count` long.
Statement PartOf(const Program& program, Statement statement, int first, int count) {
  const std::vector<int> shape = std::exchange(statement.shape, {count});
  if (statement.is_access()) {
    const int size = SizeOf(program.Of(statement.accessed()).type);
    statement.index.offset += first * size;
    statement.width = std::min(statement.width, count * size);
  }
  const bool recast = statement.kind == Statement::kRecast;
  const int source_first = recast ? first * Bits(program.Of(statement.target).type) /
                                        Bits(program.Of(statement.sources[0]).type)
                                  : first;
  const auto advance = [&](Operand& view, int steps) {
    view.start.offset = ElementAt(view, shape, steps);
    if (count == 1 && !recast) view.strides.clear();
  };
  advance(statement.target, first);
  for (Operand& source : statement.sources) advance(source, source_first);
  if (count == 1 && !recast) statement.shape.clear();
  return statement;
}

std::vector<Block> SmallerShapes(const Program& program, const Statement& statement) {
  const int elements = statement.elements();
  // The fewest target elements that a recast can write.
  const int unit = statement.kind == Statement::kRecast
                       ? std::max(1, elements / program.RecastSources(statement))
                       : 1;
  std::vector<Block> smaller(1);
  for (int first = 0; first < elements; first += unit)
    smaller[0].push_back(PartOf(program, statement, first, unit));
  if (const int half = elements / 2; statement.shape.size() == 1 && half > 0 && half % unit == 0) {
    smaller.push_back({PartOf(program, statement, 0, half)});
    smaller.push_back({PartOf(program, statement, elements - half, half)});
  }
  for (size_t dimension = 0; dimension < statement.shape.size(); ++dimension) {
    --smaller.emplace_back(1, statement)[0].shape[dimension];
  }
  return smaller;
}

}  // namespace

Candidates KeepOneOutput(const Case& test) {
  const std::vector<const Statement*> statements = AllStatements(test.program);
  const auto outputs = static_cast<int>(
      std::ranges::count_if(statements, [](const Statement* s) { return IsOutput(*s); }));
  Candidates candidates;
  for (int kept = 0; kept < outputs; ++kept) {
    int seen = 0;
    Rewrite(candidates.emplace_back(test).program.body, [&](Statement statement) {
      return IsOutput(statement) && seen++ != kept ? Block{} : Block{std::move(statement)};
    });
  }
  return candidates;
}

// Runs of statements at the top level, and then each statement at any level.
Candidates DropStatements(const Case& test) {
  Candidates candidates;
  const auto total = std::ssize(test.program.body);
  for (auto count = total / 2; count > 2; count /= 2) {
    for (auto end = total; end >= count; end -= count) {
      Block& body = candidates.emplace_back(test).program.body;
      body.erase(body.begin() + end - count, body.begin() + end);
    }
  }
  for (size_t number = AllStatements(test.program).size(); number-- > 0;)
    candidates.push_back(Replaced(test, number, {}));
  return candidates;
}

Candidates FlattenControl(const Case& test) {
  Candidates candidates;
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    for (Block& simpler : SimplerControl(*statements[number]))
      candidates.push_back(Replaced(test, number, std::move(simpler)));
  }
  return candidates;
}

Candidates ShrinkShapes(const Case& test) {
  Candidates candidates = {test};
  Rewrite(candidates[0].program.body, [&](const Statement& statement) {
    return statement.shape.empty() ? Block{statement} : SmallerShapes(test.program, statement)[0];
  });
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = statements.size(); number-- > 0;) {
    if (statements[number]->shape.empty()) continue;
    for (Block& smaller : SmallerShapes(test.program, *statements[number]))
      candidates.push_back(Replaced(test, number, std::move(smaller)));
  }
  for (size_t i = 0; i < test.program.variables.size(); ++i) {
    if (test.program.variables[i].role == Variable::kLocal)
      candidates.emplace_back(test).program.variables[i].role = Variable::kRegister;
  }
  return candidates;
}

Candidates ShrinkNeighbours(const Case& test) {
  Candidates candidates;
  for (size_t i = 0; i < test.neighbours.size(); ++i) {
    const Case alone{.build = test.build, .program = test.neighbours[i]};
    for (const Pass pass : {DropStatements, FlattenControl, ShrinkShapes}) {
      for (Case& smaller : pass(alone)) {
        Compact(smaller);
        candidates.emplace_back(test).neighbours[i] = std::move(smaller.program);
      }
    }
    // A module that needs many kernels needs no particular code in them.
    if (candidates.size() > 500) break;
  }
  return candidates;
}

Candidates PlainStyles(const Case& test) {
  Candidates candidates = {test};
  ForEachStatement(candidates[0].program.body, [](Statement& statement) { statement.style = 0; });
  const std::vector<const Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    Statement plain = *statements[number];
    if (std::exchange(plain.style, 0) != 0) candidates.push_back(Replaced(test, number, {plain}));
    if (plain.space != Space::kUniform) continue;
    plain.space = Space::kInput;
    candidates.push_back(Replaced(test, number, {plain}));
  }
  return candidates;
}

}  // namespace warpsmith
