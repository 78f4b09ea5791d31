// Passes over statements, control flow and shapes.

#include <algorithm>
#include <memory>

#include "ir/program/edit.h"
#include "ir/program/tidy.h"
#include "triage/reduce/passes.h"

namespace warpsmith::triage {
namespace {

bool IsOutput(const ir::Statement& statement) {
  const auto* across = statement.As<ir::CollectiveStmt>();
  return (across != nullptr && across->collective->kind == ir::Collective::kTileStore) ||
         statement.Is<ir::TmaStoreStmt>() || statement.Addresses(ir::Space::kTensor) ||
         statement.Addresses(ir::Space::kOutput);
}

// Loop bodies lose their break and continue when they leave the loop.
ir::Block WithoutLoopJumps(ir::Block block) {
  std::erase_if(block, [](const ir::Statement& statement) { return statement.Is<ir::JumpStmt>(); });
  for (ir::Statement& statement : block) {
    if (statement.Is<ir::LoopStmt>()) continue;
    for (ir::Block& nested : statement.blocks()) nested = WithoutLoopJumps(std::move(nested));
  }
  return block;
}

std::vector<ir::Block> SimplerControl(const ir::Statement& statement) {
  std::vector<ir::Block> simpler;
  const auto changed = [&]() -> ir::Statement& { return simpler.emplace_back(1, statement)[0]; };
  for (const ir::Block& block : statement.blocks())
    simpler.push_back(statement.Is<ir::LoopStmt>() ? WithoutLoopJumps(block) : block);
  if (statement.guard) changed().guard.reset();
  if (const auto* branch = statement.As<ir::IfStmt>()) {
    const ir::Guard opposite{branch->condition.predicate, !branch->condition.negated};
    changed().action = ir::IfStmt{opposite, {branch->arms[1], branch->arms[0]}};
    // A branch around plain statements becomes their guard.
    ir::Block guarded;
    for (const size_t side : {0, 1}) {
      for (const ir::Statement& inner : branch->arms[side])
        guarded.emplace_back(inner).guard = side == 0 ? branch->condition : opposite;
    }
    if (std::ranges::all_of(guarded,
                            [](const ir::Statement& inner) { return inner.blocks().empty(); }))
      simpler.push_back(guarded);
  }
  for (ptrdiff_t i = 0; statement.Is<ir::SwitchStmt>() && i < std::ssize(statement.blocks()); ++i) {
    ir::SwitchStmt& fewer = *changed().As<ir::SwitchStmt>();
    fewer.cases.erase(fewer.cases.begin() + i);
    --fewer.selector.count;
  }
  if (const ir::Pipeline* pipeline = statement.pipeline()) {
    const int most = pipeline->passes.highest();
    for (const int passes : {1, 2, most - 1, most})
      changed().As<ir::TileLoadStmt>()->pipeline = ir::Pipeline{{passes}, pipeline->body};
    // One box, loaded before the block.
    ir::TileLoadStmt& once = *changed().As<ir::TileLoadStmt>();
    once.pipeline.reset();
    once.release = once.producer = false;
    std::ranges::copy(pipeline->body, std::back_inserter(simpler.back()));
  }
  if (const auto* loop = statement.As<ir::LoopStmt>()) {
    for (const int trips : {2, 4, loop->trips.highest() / 2, loop->trips.highest()})
      changed().As<ir::LoopStmt>()->trips = {trips};
    changed().As<ir::LoopStmt>()->counter.reset();
  }
  return simpler;
}

// Of an apply, a recast or an access.
std::vector<int>& ShapeIn(ir::Statement& statement) {
  if (auto* apply = statement.As<ir::ApplyStmt>()) return apply->shape;
  auto* recast = statement.As<ir::RecastStmt>();
  return recast != nullptr ? recast->shape : statement.As<ir::AccessStmt>()->shape;
}

// The part of a statement from element `first` on, `count` long.
ir::Statement PartOf(const ir::Program& program, ir::Statement statement, int first, int count) {
  const auto size = [&](const ir::Operand& view) { return SizeOf(program.Of(view).type); };
  if (auto* access = statement.As<ir::AccessStmt>()) {
    access->address.at.offset += first * size(access->registers);
    access->width = std::min(access->width, count * size(access->registers));
  }
  const auto* recast = statement.As<ir::RecastStmt>();
  const int source_first =
      recast != nullptr ? first * size(recast->target) / size(recast->source) : first;
  const bool scalar = count == 1 && recast == nullptr;
  const auto advance = [&](ir::Operand& view, int steps) {
    view.start.offset = ElementAt(view, statement.shape(), steps);
    if (scalar) view.strides.clear();
  };
  if (ir::Operand* target = statement.target()) advance(*target, first);
  for (ir::Operand& source : statement.sources()) advance(source, source_first);
  ShapeIn(statement).assign(scalar ? 0 : 1, count);
  return statement;
}

std::vector<ir::Block> SmallerShapes(const ir::Program& program, const ir::Statement& statement) {
  const int elements = statement.elements();
  // The fewest target elements that a recast can write.
  const auto* recast = statement.As<ir::RecastStmt>();
  const int unit = recast != nullptr ? std::max(1, elements / program.RecastSources(*recast)) : 1;
  std::vector<ir::Block> smaller(1);
  for (int first = 0; first < elements; first += unit)
    smaller[0].push_back(PartOf(program, statement, first, unit));
  if (const int half = elements / 2;
      statement.shape().size() == 1 && half > 0 && half % unit == 0) {
    smaller.push_back({PartOf(program, statement, 0, half)});
    smaller.push_back({PartOf(program, statement, elements - half, half)});
  }
  for (size_t dimension = 0; dimension < statement.shape().size(); ++dimension) {
    --ShapeIn(smaller.emplace_back(1, statement)[0])[dimension];
  }
  return smaller;
}

}  // namespace

LazyCandidates KeepOneOutput(const ir::Case& test) {
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  const auto outputs = static_cast<int>(
      std::ranges::count_if(statements, [](const ir::Statement* s) { return IsOutput(*s); }));
  LazyCandidates candidates;
  for (int kept = 0; kept < outputs; ++kept) {
    candidates.push_back(LazilyEdited(test, [kept](ir::Case& one) {
      int seen = 0;
      ir::Rewrite(one.program.body, [&](ir::Statement statement) {
        return IsOutput(statement) && seen++ != kept ? ir::Block{}
                                                     : ir::Block{std::move(statement)};
      });
    }));
  }
  return candidates;
}

// Runs of statements at the top level, and then each statement at any level.
LazyCandidates DropStatements(const ir::Case& test) {
  LazyCandidates candidates;
  const auto total = std::ssize(test.program.body);
  for (auto count = total / 2; count > 2; count /= 2) {
    for (auto end = total; end >= count; end -= count) {
      candidates.push_back(LazilyEdited(test, [end, count](ir::Case& one) {
        ir::Block& body = one.program.body;
        body.erase(body.begin() + end - count, body.begin() + end);
      }));
    }
  }
  for (size_t number = AllStatements(test.program).size(); number-- > 0;)
    candidates.push_back(LazilyReplaced(test, number, {}));
  return candidates;
}

LazyCandidates FlattenControl(const ir::Case& test) {
  LazyCandidates candidates;
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    for (ir::Block& simpler : SimplerControl(*statements[number]))
      candidates.push_back(LazilyReplaced(test, number, std::move(simpler)));
  }
  return candidates;
}

LazyCandidates ShrinkShapes(const ir::Case& test) {
  LazyCandidates candidates = {LazilyEdited(test, [&test](ir::Case& one) {
    ir::Rewrite(one.program.body, [&](const ir::Statement& statement) {
      return statement.shape().empty() ? ir::Block{statement}
                                       : SmallerShapes(test.program, statement)[0];
    });
  })};
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = statements.size(); number-- > 0;) {
    if (statements[number]->shape().empty()) continue;
    for (ir::Block& smaller : SmallerShapes(test.program, *statements[number]))
      candidates.push_back(LazilyReplaced(test, number, std::move(smaller)));
  }
  for (size_t i = 0; i < test.program.variables.size(); ++i) {
    if (test.program.variables[i].role != ir::Variable::kLocal) continue;
    candidates.push_back(LazilyEdited(
        test, [i](ir::Case& one) { one.program.variables[i].role = ir::Variable::kRegister; }));
  }
  return candidates;
}

LazyCandidates ShrinkNeighbours(const ir::Case& test) {
  LazyCandidates candidates;
  for (size_t i = 0; i < test.neighbours.size(); ++i) {
    const auto alone =
        std::make_shared<ir::Case>(ir::Case{.build = test.build, .program = test.neighbours[i]});
    for (const auto pass : {DropStatements, FlattenControl, ShrinkShapes}) {
      for (LazyCandidate& make : pass(*alone)) {
        candidates.push_back(LazilyEdited(test, [i, alone, make = std::move(make)](ir::Case& one) {
          ir::Case smaller = make().value_or(*alone);
          Compact(smaller);
          one.neighbours[i] = std::move(smaller.program);
        }));
      }
    }
    // A module that needs many kernels needs no particular code in them.
    if (candidates.size() > 500) break;
  }
  return candidates;
}

LazyCandidates PlainStyles(const ir::Case& test) {
  LazyCandidates candidates = {LazilyEdited(test, [](ir::Case& one) {
    ir::ForEachStatement(one.program.body, [](ir::Statement& statement) { statement.style = 0; });
  })};
  const std::vector<const ir::Statement*> statements = AllStatements(test.program);
  for (size_t number = 0; number < statements.size(); ++number) {
    ir::Statement plain = *statements[number];
    if (std::exchange(plain.style, 0) != 0)
      candidates.push_back(LazilyReplaced(test, number, {plain}));
    if (!plain.Addresses(ir::Space::kUniform)) continue;
    plain.address()->space = ir::Space::kInput;
    candidates.push_back(LazilyReplaced(test, number, {plain}));
  }
  return candidates;
}

}  // namespace warpsmith::triage
