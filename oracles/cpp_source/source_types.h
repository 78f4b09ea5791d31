// What the C++ types of a kernel say of its bytes: which are padding, and which hold a bool.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/launch/launch.h"
#include "oracles/cpp_source/dwarf.h"
#include "oracles/ptx_emulator/kernel.h"

namespace warpsmith::oracles {

struct TypeLayout {
  bool has_padding() const;

  // A mask for each byte. Empty for void and char, which may be cast to anything.
  Bytes value_bits;
  std::vector<size_t> bools = {};
  std::map<size_t, uint64_t> pointers = {};  // By offset, the entry of the type pointed to.
};

class SourceTypes {
 public:
  // Knows nothing.
  SourceTypes() = default;
  // From the PTX of a debug build.
  SourceTypes(std::string_view ptx, const ptx::Function& kernel);

  bool empty() const { return dwarf_.empty(); }
  // The name of some type of the source that has padding. Empty if none has.
  const std::string& padded_type() const { return padded_type_; }
  // The type of the elements of each buffer and variable of `launch`.
  std::vector<TypeLayout> OfOutputs(const ir::Launch& launch) const;
  // Leaves 0 or 1 in each bool of the arguments, and says whether all had that before.
  bool MendBools(ir::Launch& launch) const;
  std::vector<LocalObject> LocalObjects() const;

 private:
  const DwarfEntry& At(uint64_t number) const;
  const DwarfEntry& Unqualified(uint64_t type) const;
  uint64_t BytesOf(uint64_t type, int depth = 0) const;
  void AddBits(uint64_t type, size_t offset, int depth, TypeLayout& layout) const;
  void AddMember(const DwarfEntry& member, size_t offset, int depth, TypeLayout& layout) const;
  TypeLayout LayoutOf(uint64_t type) const;
  TypeLayout ElementOf(uint64_t type) const;
  // Of each argument: the elements of its buffer, or its own bytes.
  std::vector<TypeLayout> OfArguments(const ir::Launch& launch) const;

  Dwarf dwarf_;
  DwarfEntry nothing_;
  std::map<size_t, uint64_t> parameters_;  // The type of each, by its number.
  std::string padded_type_;
};

}  // namespace warpsmith::oracles
