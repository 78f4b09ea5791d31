#include "oracles/ptx/module.h"

#include <algorithm>

#include "ir/text.h"

namespace warpsmith::ptx {

const Function* Module::Find(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

absl::StatusOr<const Function*> Module::FindKernel(std::string_view name) const {
  std::vector<const Function*> kernels;
  std::vector<const Function*> mangled;
  std::string names;
  for (const Function& function : functions) {
    if (!function.is_kernel) continue;
    if (function.name == name) return &function;
    if (function.name.starts_with(Cat("_Z", name.size(), name))) mangled.push_back(&function);
    kernels.push_back(&function);
    Append(names, " ", function.name);
  }
  if (mangled.size() == 1) return mangled[0];
  if (kernels.empty()) return BadInput("there is no kernel (.entry) in it");
  if (name.empty() && kernels.size() == 1) return kernels[0];
  return BadInput(name.empty() ? "there are several kernels" : "there is no kernel " + Quoted(name),
                  "; choose with --kernel from:", names);
}

}  // namespace warpsmith::ptx
