#include "oracles/ptx/scopes.h"

#include <ranges>

#include "absl/strings/ascii.h"

namespace warpsmith::ptx {

void Scopes::Close(Function& function) {
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, numbers] : closed.labels) {
    if (function.labels[numbers[0]].instruction >= 0) {
      for (const int number : numbers) function.labels[number] = Label(function.labels[numbers[0]]);
    } else if (depth() > 1) {
      std::vector<int>& outer = scopes_.back().labels[name];
      outer.insert(outer.end(), numbers.begin(), numbers.end());
    }
  }
}

void Scopes::DeclareSymbol(std::string_view name, int index) {
  scopes_.back().known[name] = {Operand::kSymbol, index};
}

void Scopes::DeclareRegister(std::string_view name, uint64_t count, int bits) {
  (count == 0 ? scopes_.back().registers : scopes_.back().register_ranges)[name] = {count, bits};
}

const Scopes::Registers* Scopes::Scope::FindRegister(std::string_view name) const {
  if (const auto plain = registers.find(name); plain != registers.end()) return &plain->second;
  // The prefix may itself end in digits.
  for (size_t split = name.size();
       split > 1 && name.size() - split < 10 && absl::ascii_isdigit(name[split - 1]);) {
    const auto range = register_ranges.find(name.substr(0, --split));
    if (range != register_ranges.end() && ParseUnsigned(name.substr(split)) < range->second.count)
      return &range->second;
  }
  return nullptr;
}

std::optional<Operand> Scopes::Find(std::string_view name, Function& function) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto known = scope.known.find(name); known != scope.known.end()) return known->second;
    if (const Registers* declared = scope.FindRegister(name)) {
      function.register_bits.push_back(declared->bits);
      return scope.known[name] = {Operand::kRegister,
                                  static_cast<int>(function.register_bits.size()) - 1};
    }
  }
  return std::nullopt;
}

int Scopes::LabelNumber(std::string_view name, Function& function) {
  std::vector<int>& numbers = scopes_.back().labels[name];
  if (numbers.empty()) {
    numbers.push_back(static_cast<int>(function.labels.size()));
    function.labels.emplace_back();
  }
  return numbers[0];
}

bool Scopes::DefineLabel(std::string_view name, Label label, Function& function) {
  const int number = LabelNumber(name, function);
  return std::exchange(function.labels[number], std::move(label)).instruction < 0;
}

}  // namespace warpsmith::ptx
