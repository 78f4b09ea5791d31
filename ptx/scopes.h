// The names that nested braces declare in a PTX module.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "ptx/module.h"

namespace warpsmith::ptx {

struct RegisterType {
  int bits = 0;  // Of one lane.
  int lanes = 1;
};

// Names must outlive it.
class Scopes {
 public:
  void Open() { scopes_.emplace_back(); }
  // Labels that the scope used but did not define are left to the one around it.
  void Close(Function& function);
  size_t depth() const { return scopes_.size(); }

  void DeclareSymbol(std::string_view name, int index) { scopes_.back().names[name] = {index}; }
  void DeclareRegister(std::string_view name, RegisterType type) {
    scopes_.back().names[name] = {.type = type};
  }
  // As "%r<count>".
  void DeclareRegisters(std::string_view prefix, uint64_t count, RegisterType type) {
    scopes_.back().ranges[prefix] = {count, type};
  }

  // A register, the list of a vector register's lanes, a symbol, or else just the name. A register
  // gets its number in `function` when it is first used.
  Operand Find(std::string_view name, Function& function, Pool& pool);
  std::optional<int> FindSymbol(std::string_view name) const;
  // The number of the label that `name` means here, which may be defined later.
  int LabelNumber(std::string_view name, Function& function);
  // False if this scope has that label already.
  bool DefineLabel(std::string_view name, const Label& label, Function& function);

 private:
  struct Named {
    int index = -1;          // Of a symbol, or of a register's first lane once it is used.
    RegisterType type = {};  // With no bits for a symbol.
  };
  struct Range {
    uint64_t count = 0;
    RegisterType type = {};
    absl::flat_hash_map<uint32_t, int> indices = {};  // By number, so %r01 is %r1.
  };
  struct Scope {
    absl::flat_hash_map<std::string_view, Named> names;
    absl::flat_hash_map<std::string_view, Range> ranges;
    // Into Function::labels. All the numbers of a name mean the same as its first.
    absl::flat_hash_map<std::string_view, absl::InlinedVector<int, 2>> labels;
  };

  std::vector<Scope> scopes_ = std::vector<Scope>(1);
};

}  // namespace warpsmith::ptx
