#include "triage/reduce/ws_case.h"

#include "ir/program/tidy.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"

namespace warpsmith::triage {
namespace {

// A compiler takes as long to start as to compile many small kernels, so candidates share a module.
constexpr size_t kCandidatesInModule = 16;

}  // namespace

std::string WsCase::Text() const { return PrintCase(test_); }

Json WsCase::Facts() const {
  return {{"build", ToString(test_.build)}, {"operations", CountOperations(test_)}};
}

std::vector<ReductionPass> WsCase::Passes() const {
  // A crash may need dead code. If this one does not, every candidate loses its own.
  std::vector<ReductionPass> passes = {
      {[this] { return HasDeadCode() ? Propose(Candidates{test_}, true) : Proposals(); }}};
  const auto add_one = [&](auto pass) {
    passes.push_back({[this, pass] { return Propose(pass(test_), !HasDeadCode()); }});
  };
  const auto add = [&](auto... some) { (add_one(some), ...); };
  // These shrink the program. Those that make candidates cheap to try come first.
  add(DropNeighbours, ShrinkNeighbours, DropInputSets, KeepOneOutput, DropBlocks, DropThreads,
      SimplifyBuild, StoreEarlierValue, FlattenControl, DropStatements, LoadInsteadOfComputing);
  add(ShrinkShapes, StoreEarlierPredicate, BypassOps, SimplifyOperands, SimplifySharing,
      SimplifyTensors);
  // These make it canonical.
  add(PlainStyles, SimplifyOps, PackRecords, SimplifyInputs);
  // Dropping one statement may make another dead that the failure still needs.
  passes.push_back({[this] { return Propose(DropStatements(test_), false); }});
  return passes;
}

// A failure that needs its neighbours needs a module of its own.
size_t WsCase::most_screened() const {
  if (!test_.neighbours.empty()) return 0;
  return std::min<size_t>(test_.build.language->kernels_in_module, kCandidatesInModule);
}

absl::StatusOr<std::vector<oracles::Screened>> WsCase::ScreenCandidates(
    const oracles::Testbed& testbed, std::span<const TestCasePtr> candidates) const {
  std::vector<oracles::Trial> trials;
  std::vector<size_t> places;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const ir::Case& candidate = WsTestOf(*candidates[i]);
    absl::StatusOr<std::vector<oracles::Buffers>> expected = oracles::ExpectedResults(candidate);
    if (!expected.ok()) continue;
    trials.push_back({candidate, *std::move(expected)});
    places.push_back(i);
  }
  ASSIGN_OR_RETURN(const std::vector<oracles::Screened> seen,
                   Screen(testbed, trials, candidates[0]->build()));
  std::vector<oracles::Screened> screened(candidates.size(),
                                          {.symptom = oracles::Symptom::kNotJudged});
  for (size_t i = 0; i < seen.size(); ++i) screened[places[i]] = seen[i];
  return screened;
}

bool WsCase::HasDeadCode() const {
  ir::Program alive = test_.program;
  RemoveDeadCode(alive);
  return alive != test_.program;
}

Proposals WsCase::Propose(Candidates candidates, bool remove_dead_code) const {
  LazyCandidates ready;
  for (ir::Case& one : candidates) ready.emplace_back([given = std::move(one)] { return given; });
  return Propose(std::move(ready), remove_dead_code);
}

Proposals WsCase::Propose(LazyCandidates candidates, bool remove_dead_code) const {
  Proposals proposals;
  for (LazyCandidate& one : candidates) {
    proposals.emplace_back([this, remove_dead_code, make = std::move(one)]() -> TestCasePtr {
      std::optional<ir::Case> made = make();
      if (!made || !Verify(*made).ok()) return nullptr;
      ir::Case& candidate = *made;
      if (remove_dead_code) RemoveDeadCode(candidate.program);
      Compact(candidate);
      if (!Verify(candidate).ok() || (forbidden_ && forbidden_(candidate.program))) return nullptr;
      return std::make_shared<WsCase>(std::move(candidate), forbidden_);
    });
  }
  return proposals;
}

}  // namespace warpsmith::triage
