// The device function behind each call of a kernel, and how its variables get there and back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/program/program.h"
#include "ir/program/style.h"

namespace warpsmith {

struct Passed {
  int variable = 0;
  bool written = false;
  Passing way = Passing::kValue;

  bool by_pointer() const { return way >= Passing::kLocal; }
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
using DeviceFunctions = std::map<const CallStmt*, DeviceFunction>;

DeviceFunctions PlanFunctions(const Program& program, const std::string& kernel_name,
                              const Build& build);

}  // namespace warpsmith
