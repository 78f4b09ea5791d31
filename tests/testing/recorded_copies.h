// TMA copies with the bytes that an H100 gave for them, from tests/data/h100_tma.txt.
#pragma once

#include <string>
#include <vector>

#include "ir/launch/launch.h"

namespace warpsmith {

struct RecordedCopy {
  std::string question;  // Its line, up to the answer.
  std::string ptx;
  ir::Launch launch;
  size_t buffer = 0;  // That the copy changes.
  Bytes answer;
};

std::vector<RecordedCopy> RecordedCopies();

}  // namespace warpsmith
