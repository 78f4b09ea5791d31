// What each instruction of one execution read and wrote.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "oracles/sass_emulator/execute/observer.h"
#include "oracles/sass_emulator/execution.h"

namespace warpsmith::oracles::sass {

// One instruction, run once by one warp.
struct Record {
  size_t place = 0;          // In the program's code.
  int64_t first_thread = 0;  // Threads are numbered cluster by cluster.
  LaneMask active = 0;
  std::vector<Contents> reads = {};
  std::vector<Contents> writes = {};
};

struct Recording {
  struct Store {
    size_t record = 0;
    int lane = 0;
  };

  std::vector<Record> records;      // Of a long execution, only the first ones and the last.
  std::optional<Store> store = {};  // The last one to the byte that was watched.
};

// One execution of a launch, which can be repeated.
struct Replay {
  // It watches that byte of the buffer of that argument.
  Recording Record(size_t argument, size_t byte) const;
  // `change` may edit each register that the instruction at `place` writes. It is told of the run
  // so far, whose last write is the one at hand, and how often that warp ran the instruction
  // before.
  Execution With(size_t place, const std::function<void(sass::Record&, int)>& change) const;
  Execution Run(Observer* observer = nullptr) const;

  const Program& program;
  const runtime::CubinImage::Kernel& kernel;
  const ir::Launch& launch;
  Choices choices;
};

}  // namespace warpsmith::oracles::sass
