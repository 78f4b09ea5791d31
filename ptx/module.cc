#include "ptx/module.h"

#include <cxxabi.h>

#include <cstdlib>

#include "support/text.h"

namespace warpsmith::ptx {
namespace {

constexpr std::string_view kSeveral = "there are several kernels";

std::string ChoiceOf(std::span<const std::string> kernels) {
  constexpr size_t kMostListed = 40;
  std::string text = "; choose with --kernel from:";
  for (const std::string& name : kernels.first(std::min(kernels.size(), kMostListed))) {
    const std::string plain = Demangled(name);
    Append(text, plain == name ? " " : "\n  ", plain);
  }
  return text;
}

}  // namespace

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

std::string Demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return text ? text.get() : name;
}

bool HasPart(const std::string& name, std::string_view part) {
  return Contains(name, part) || Contains(Demangled(name), part);
}

absl::Status Ambiguous(std::string_view name, const std::vector<std::string>& kernels) {
  return BadInput(kSeveral, name.empty() ? "" : " with " + Quoted(name) + " in their names",
                  ChoiceOf(kernels));
}

bool IsAmbiguous(const absl::Status& error) {
  return absl::IsInvalidArgument(error) && Contains(std::string(error.message()), kSeveral);
}

std::vector<const Function*> Module::KernelsNamed(std::string_view name) const {
  std::vector<const Function*> whole;
  std::vector<const Function*> partly;
  for (const Function& function : functions) {
    if (!function.is_kernel) continue;
    if (function.name == name) return {&function};
    if (!name.empty() && function.name.starts_with("_Z") &&
        Contains(function.name, Cat(name.size(), name)))
      whole.push_back(&function);
    if (HasPart(function.name, name)) partly.push_back(&function);
  }
  return whole.empty() ? partly : whole;
}

absl::StatusOr<const Function*> Module::FindKernel(std::string_view name) const {
  const std::vector<const Function*> named = KernelsNamed(name);
  if (named.size() == 1) return named[0];
  std::vector<std::string> names;
  for (const Function* kernel : named.empty() ? KernelsNamed("") : named)
    names.push_back(kernel->name);
  if (names.empty()) return BadInput(kNoKernel);
  if (!named.empty()) return Ambiguous(name, names);
  return BadInput("there is no kernel ", Quoted(name), ChoiceOf(names));
}

}  // namespace warpsmith::ptx
