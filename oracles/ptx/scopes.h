// The names that nested braces declare in a PTX module.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "oracles/ptx/module.h"

namespace warpsmith::ptx {

// Names are views into the module's text.
class Scopes {
 public:
  void Open() { scopes_.emplace_back(); }
  // Labels that the scope used but did not define are left to the one around it.
  void Close(Function& function);
  size_t depth() const { return scopes_.size(); }

  void DeclareSymbol(std::string_view name, int index);
  // `count` is that of "%r<count>", or 0 for a plain name.
  void DeclareRegister(std::string_view name, uint64_t count, int bits);

  // A register or a symbol. A register gets its number in `function` when it is first used.
  std::optional<Operand> Find(std::string_view name, Function& function);
  // The number of the label that `name` means here, which may be defined later.
  int LabelNumber(std::string_view name, Function& function);
  // False if this scope has that label already.
  bool DefineLabel(std::string_view name, Label label, Function& function);

 private:
  struct Registers {
    uint64_t count;
    int bits;
  };
  struct Scope {
    absl::flat_hash_map<std::string_view, Operand> known;
    absl::flat_hash_map<std::string_view, Registers> registers;
    absl::flat_hash_map<std::string_view, Registers> register_ranges;
    absl::flat_hash_map<std::string_view, std::vector<int>> labels;  // All mean the first.

    const Registers* FindRegister(std::string_view name) const;
  };

  std::vector<Scope> scopes_ = std::vector<Scope>(1);
};

}  // namespace warpsmith::ptx
