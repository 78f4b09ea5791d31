// The one check that generated, reduced and user-written programs all pass. A verified program
// stays in bounds, ends, and has no race.
#pragma once

#include "absl/status/status.h"
#include "ir/program/program.h"

namespace warpsmith::ir {

// Well above what the generator makes.
inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxRecordBytes = 4096;
inline constexpr int kMaxVariables = 20000;
inline constexpr int kMaxElements = 256;  // Of a variable, and of a statement's shape.
inline constexpr int kMaxNesting = 32;
inline constexpr int kMaxTileBytes = 40 * 1024;  // Of all stages of all tiles, each in whole KiB.
inline constexpr int kMaxBlocks = 16;
inline constexpr int kMaxInputSets = 64;
inline constexpr int64_t kMaxWork = 1 << 20;  // Elements that one thread may compute.

// Rules that the parser applies too, where a statement has no room for what its text says.
inline constexpr const char* kRecastRule = "a recast has one dimension and one source";
inline constexpr const char* kSliceOwnerRule =
    "only an access of a tile has a peer or a rank, and neither is negative";
inline constexpr const char* kPipelineRule =
    "a pipeline is a load whose passes, at least 1, are a constant or a parameter, and which no "
    "thread jumps out of";
absl::Status MisfitOption(std::string_view word);

// With `statement_at_fault`, also says which statement is wrong: its number in program order, or
// -1.
absl::Status Verify(const Program& program, const Build& build, int* statement_at_fault = nullptr);
absl::Status Verify(const Case& test);

}  // namespace warpsmith::ir
