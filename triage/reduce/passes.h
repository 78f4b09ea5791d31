// A pass proposes simpler cases, the boldest first. They need not be valid, smaller or failing:
// the reducer checks all three.
#pragma once

#include <vector>

#include "ir/program/program.h"

namespace warpsmith {

using Candidates = std::vector<Case>;
using Pass = Candidates (*)(const Case& test);

// input_passes.cc
Candidates DropNeighbours(const Case& test);
Candidates DropInputSets(const Case& test);
Candidates DropBlocks(const Case& test);
Candidates DropThreads(const Case& test);
Candidates PackRecords(const Case& test);
Candidates SimplifyInputs(const Case& test);
Candidates SimplifyBuild(const Case& test);

// statement_passes.cc
Candidates KeepOneOutput(const Case& test);
Candidates DropStatements(const Case& test);
Candidates ShrinkNeighbours(const Case& test);
Candidates FlattenControl(const Case& test);
Candidates ShrinkShapes(const Case& test);
Candidates PlainStyles(const Case& test);

// sharing_passes.cc
Candidates SimplifySharing(const Case& test);
Candidates SimplifyTensors(const Case& test);

// value_passes.cc
Candidates StoreEarlierValue(const Case& test);
Candidates LoadInsteadOfComputing(const Case& test);
Candidates BypassOps(const Case& test);
Candidates SimplifyOperands(const Case& test);
Candidates SimplifyOps(const Case& test);

}  // namespace warpsmith
