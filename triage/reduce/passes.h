// A pass proposes simpler cases, the boldest first. They need not be valid, smaller or failing:
// the reducer checks all three.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/program/edit.h"
#include "ir/program/program.h"

namespace warpsmith::triage {

using Candidates = std::vector<ir::Case>;
// A pass with a candidate for each statement would otherwise hold the square of the kernel's size.
// It points into the case that the pass was given, and may make none.
using LazyCandidate = std::function<std::optional<ir::Case>()>;
using LazyCandidates = std::vector<LazyCandidate>;

inline LazyCandidate LazilyEdited(const ir::Case& test, std::function<void(ir::Case&)> edit) {
  return [&test, edit = std::move(edit)] {
    ir::Case edited = test;
    edit(edited);
    return edited;
  };
}

inline LazyCandidate LazilyReplaced(const ir::Case& test, size_t number, ir::Block block) {
  return [&test, number, block = std::move(block)] { return Replaced(test, number, block); };
}

// cost.cc
// How hard a case is to read. The reducer only takes steps that lower it, and so always ends.
int64_t Cost(const ir::Case& test);

// input_passes.cc
Candidates DropNeighbours(const ir::Case& test);
Candidates DropInputSets(const ir::Case& test);
Candidates DropBlocks(const ir::Case& test);
Candidates DropThreads(const ir::Case& test);
Candidates PackRecords(const ir::Case& test);
LazyCandidates SimplifyInputs(const ir::Case& test);
Candidates SimplifyBuild(const ir::Case& test);

// statement_passes.cc
LazyCandidates KeepOneOutput(const ir::Case& test);
LazyCandidates DropStatements(const ir::Case& test);
LazyCandidates ShrinkNeighbours(const ir::Case& test);
LazyCandidates FlattenControl(const ir::Case& test);
LazyCandidates ShrinkShapes(const ir::Case& test);
LazyCandidates PlainStyles(const ir::Case& test);

// sharing_passes.cc
Candidates SimplifySharing(const ir::Case& test);
Candidates SimplifyTensors(const ir::Case& test);

// value_passes.cc
// That statement loads the values that it last computed. Nothing if it writes no variable.
std::optional<ir::Case> WithLoad(const ir::Case& test, size_t number);
LazyCandidates StoreEarlierValue(const ir::Case& test);
LazyCandidates StoreEarlierPredicate(const ir::Case& test);
LazyCandidates LoadInsteadOfComputing(const ir::Case& test);
LazyCandidates BypassOps(const ir::Case& test);
LazyCandidates SimplifyOperands(const ir::Case& test);
LazyCandidates SimplifyOps(const ir::Case& test);

}  // namespace warpsmith::triage
