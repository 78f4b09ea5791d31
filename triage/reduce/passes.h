// A pass proposes simpler cases, the boldest first. They need not be valid, smaller or failing:
// the reducer checks all three.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::triage {

using Candidates = std::vector<ir::Case>;
// For those that take long to make. It may make none.
using LazyCandidate = std::function<std::optional<ir::Case>()>;
using Pass = Candidates (*)(const ir::Case& test);

// cost.cc
// How hard a case is to read. The reducer only takes steps that lower it, and so always ends.
int64_t Cost(const ir::Case& test);

// input_passes.cc
Candidates DropNeighbours(const ir::Case& test);
Candidates DropInputSets(const ir::Case& test);
Candidates DropBlocks(const ir::Case& test);
Candidates DropThreads(const ir::Case& test);
Candidates PackRecords(const ir::Case& test);
Candidates SimplifyInputs(const ir::Case& test);
Candidates SimplifyBuild(const ir::Case& test);

// statement_passes.cc
Candidates KeepOneOutput(const ir::Case& test);
Candidates DropStatements(const ir::Case& test);
Candidates ShrinkNeighbours(const ir::Case& test);
Candidates FlattenControl(const ir::Case& test);
Candidates ShrinkShapes(const ir::Case& test);
Candidates PlainStyles(const ir::Case& test);

// sharing_passes.cc
Candidates SimplifySharing(const ir::Case& test);
Candidates SimplifyTensors(const ir::Case& test);

// value_passes.cc
// That statement loads the values that it last computed. Nothing if it writes no variable.
std::optional<ir::Case> WithLoad(const ir::Case& test, size_t number);
Candidates StoreEarlierValue(const ir::Case& test);
Candidates StoreEarlierPredicate(const ir::Case& test);
// They point into `test`.
std::vector<LazyCandidate> LoadInsteadOfComputing(const ir::Case& test);
Candidates BypassOps(const ir::Case& test);
Candidates SimplifyOperands(const ir::Case& test);
Candidates SimplifyOps(const ir::Case& test);

}  // namespace warpsmith::triage
