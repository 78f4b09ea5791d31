// Picks the wrong instruction of one execution, by trying whether mending it mends the result.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracles/judge/compare.h"
#include "oracles/sass_emulator/recording.h"

namespace warpsmith::oracles {

struct Blame {
  sass::Record record;
  int lane = 0;
  std::string fault;                           // As in WrongInstruction.
  std::map<std::string, size_t> writers = {};  // By register: the place that last wrote it.
};

bool GoesWrong(const sass::Replay& replay, const Buffers& expected);

// `lines` has the line of PTX for each place in the code, or 0, and `values` what those lines give.
// The execution must go wrong.
std::optional<Blame> BlameInstruction(const sass::Replay& replay, const Buffers& expected,
                                      const std::vector<int>& lines, const LineValues& values);

// As "R2 = 0x00000001" or "P0 = true".
std::string ContentsText(const sass::Contents& contents, int lane);

}  // namespace warpsmith::oracles
