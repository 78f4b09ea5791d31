// The device function behind each call of a kernel, and how its variables get there and back.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/program/program.h"
#include "ir/program/style.h"

namespace warpsmith::routes {

struct Passed {
  int variable = 0;
  ir::Type type = ir::Type::kU32;
  int size = 1;
  bool written = false;
  ir::Passing way = ir::Passing::kValue;

  bool by_pointer() const { return way >= ir::Passing::kLocal; }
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
using DeviceFunctions = std::map<const ir::CallStmt*, DeviceFunction>;

DeviceFunctions PlanFunctions(const ir::Program& program, const std::string& kernel_name,
                              const ir::Build& build);

}  // namespace warpsmith::routes
