#include "ptx/module.h"

#include "support/text.h"

namespace warpsmith::ptx {

std::optional<int> LaneOfSelector(std::string_view selector) {
  const size_t place = selector.size() == 2 ? std::string_view("xyzwrgba").find(selector[1])
                                            : std::string_view::npos;
  return place == std::string_view::npos ? std::nullopt : std::optional<int>(place % 4);
}

std::string_view Module::FileName(int file, int unit) const {
  const auto found = files.find({unit, file});
  return found == files.end() ? std::string_view() : found->second;
}

const Function* Module::Find(std::string_view name, int unit) const {
  const auto found = functions_by_name.find(std::string(name));
  if (found == functions_by_name.end()) return nullptr;
  for (const size_t number : found->second) {
    if (functions[number].unit == unit) return &functions[number];
  }
  return &functions[found->second[0]];
}

absl::StatusOr<const Function*> Module::FindKernel(std::string_view name) const {
  constexpr size_t kMostListed = 40;
  std::vector<const Function*> kernels;
  std::vector<const Function*> mangled;
  std::string names;
  for (const Function& function : functions) {
    if (!function.is_kernel) continue;
    if (function.name == name) return &function;
    if (!name.empty() && function.name.starts_with("_Z") &&
        Contains(function.name, Cat(name.size(), name)))
      mangled.push_back(&function);
    kernels.push_back(&function);
    if (kernels.size() <= kMostListed) Append(names, " ", function.name);
  }
  if (mangled.size() == 1) return mangled[0];
  if (kernels.empty()) return BadInput("there is no kernel (.entry) in it");
  if (name.empty() && kernels.size() == 1) return kernels[0];
  return BadInput(name.empty() ? "there are several kernels" : "there is no kernel " + Quoted(name),
                  "; choose with --kernel from:", names);
}

}  // namespace warpsmith::ptx
