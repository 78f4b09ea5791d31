#include "ptx/scopes.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "absl/strings/ascii.h"

namespace warpsmith::ptx {
namespace {

constexpr int kMostLanes = 8;
constexpr uint64_t kNoNumber = UINT32_MAX;

// %r12 as %r and 12. ptxas takes all the digits, so a range whose prefix ends in one has no names.
std::pair<std::string_view, uint64_t> PrefixAndNumber(std::string_view name) {
  size_t split = name.size();
  while (split > 0 && absl::ascii_isdigit(name[split - 1])) --split;
  uint64_t number = split == name.size() ? kNoNumber : 0;
  for (const char digit : name.substr(split))
    number = std::min((10 * number) + (digit - '0'), kNoNumber);
  return {name.substr(0, split), number};
}

Operand RegisterOperand(std::string_view name, RegisterType type, int& index, Function& function,
                        Pool& pool) {
  // It stays a name, so only an instruction that uses it is beyond the emulator.
  if (type.bits > 64) return {.name = pool.Keep(name)};
  if (index < 0) {
    index = static_cast<int>(function.register_bits.size());
    function.register_bits.insert(function.register_bits.end(), type.lanes, type.bits);
  }
  if (type.lanes == 1) return {.kind = Operand::kRegister, .index = index};
  std::array<Operand, kMostLanes> lanes;
  for (int i = 0; i < type.lanes; ++i) lanes[i] = {.kind = Operand::kRegister, .index = index + i};
  return {.kind = Operand::kList, .items = pool.Keep<Operand>(std::span(lanes).first(type.lanes))};
}

}  // namespace

void Scopes::Close(Function& function) {
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, numbers] : closed.labels) {
    if (function.labels[numbers[0]].instruction >= 0) {
      for (const int number : numbers) function.labels[number] = function.labels[numbers[0]];
    } else if (depth() > 1) {
      auto& outer = scopes_.back().labels[name];
      outer.insert(outer.end(), numbers.begin(), numbers.end());
    }
  }
}

Operand Scopes::Find(std::string_view name, Function& function, Pool& pool) {
  const auto [prefix, number] = PrefixAndNumber(name);
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (number != kNoNumber && !scope.ranges.empty()) {
      const auto found = scope.ranges.find(prefix);
      if (found != scope.ranges.end() && number < found->second.count) {
        Range& range = found->second;
        int& index = range.indices.try_emplace(static_cast<uint32_t>(number), -1).first->second;
        return RegisterOperand(name, range.type, index, function, pool);
      }
    }
    const auto found = scope.names.empty() ? scope.names.end() : scope.names.find(name);
    if (found == scope.names.end()) continue;
    Named& named = found->second;
    if (named.type.bits == 0) return {.kind = Operand::kSymbol, .index = named.index};
    return RegisterOperand(name, named.type, named.index, function, pool);
  }
  return {.name = pool.Keep(name)};
}

std::optional<int> Scopes::FindSymbol(std::string_view name) const {
  for (const Scope& scope : std::views::reverse(scopes_)) {
    const auto found = scope.names.find(name);
    if (found != scope.names.end() && found->second.type.bits == 0) return found->second.index;
  }
  return std::nullopt;
}

int Scopes::LabelNumber(std::string_view name, Function& function) {
  auto& numbers = scopes_.back().labels[name];
  if (numbers.empty()) {
    numbers.push_back(static_cast<int>(function.labels.size()));
    function.labels.emplace_back();
  }
  return numbers[0];
}

bool Scopes::DefineLabel(std::string_view name, const Label& label, Function& function) {
  const int number = LabelNumber(name, function);
  return std::exchange(function.labels[number], label).instruction < 0;
}

}  // namespace warpsmith::ptx
