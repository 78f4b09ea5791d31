// Follows an execution instruction by instruction, and may change what they write.
#pragma once

#include <span>
#include <string>

#include "oracles/machine/memory.h"
#include "oracles/sass_emulator/execute/lanes.h"

namespace warpsmith::oracles::sass {

class Step;

// A register's contents, by its name. A predicate is 0 or 1 in each lane.
struct Contents {
  std::string name;  // As "R4", "UP0" or "c[0x0][0x210]".
  Words words = {};
  bool is_predicate = false;
};

class Observer {
 public:
  virtual ~Observer() = default;

  // The other calls are about the step that began last. None begins if no lane's guard holds.
  virtual void Begins(const Step& step) = 0;
  virtual void Reads(const Contents& /*read*/) {}
  // The register gets what `written` holds afterwards.
  virtual void Writes(const Step& step, Contents& written) = 0;
  virtual void Stores(const Step& /*step*/, int /*lane*/, std::span<const Cell> /*cells*/) {}
};

}  // namespace warpsmith::oracles::sass
