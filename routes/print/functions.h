// The device function behind each call of a kernel, and how its variables get there and back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith {

struct Passed {
  // From kLocal on, the function gets a pointer.
  enum Way : uint8_t { kValue, kInStruct, kLocal, kVolatileLocal, kShared, kGlobal };

  int variable = 0;
  bool written = false;
  Way way = kValue;

  bool by_pointer() const { return way >= kLocal; }
};

struct DeviceFunction {
  std::string name;
  int unit = 0;  // 1 only in a build that links.
  bool is_extern = false;
  bool constants_by_pointer = false;  // Into constant memory.
  std::vector<Passed> passed = {};
  std::vector<int> own = {};  // Variables that nothing outside it sees.
};

// By the call's place in `program`.
using DeviceFunctions = std::map<const Statement*, DeviceFunction>;

DeviceFunctions PlanFunctions(const Program& program, const std::string& kernel_name,
                              const Build& build);

}  // namespace warpsmith
