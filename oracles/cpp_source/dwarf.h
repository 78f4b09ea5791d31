// The DWARF that a debug build writes into its PTX, as a tree of entries.
//
// DWARF libraries read ELF, and this is assembler text whose addresses are still names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::oracles {

struct DwarfEntry {
  // clang-format off
  enum Tag : uint8_t {
    kArray = 0x01, kClass = 0x02, kParameter = 0x05, kMember = 0x0d,
    kPointer = 0x0f, kReference = 0x10, kStruct = 0x13, kUnion = 0x17, kBase = 0x1c,
    kFunction = 0x2e, kVariable = 0x34,
  };
  enum Attribute : uint16_t {
    kLocation = 0x02, kName = 0x03, kByteSize = 0x0b, kBitOffset = 0x0c, kBitSize = 0x0d,
    kLowPc = 0x11, kUpperBound = 0x2f, kCount = 0x37, kMemberLocation = 0x38, kDeclaration = 0x3c,
    kEncoding = 0x3e, kType = 0x49, kDataBitOffset = 0x6b, kLinkageName = 0x2007,
  };
  // clang-format on

  // A reference to another entry is that entry's number. A location is a name and an offset.
  struct Field {
    uint64_t number = 0;
    std::string text = {};
  };

  bool Has(Attribute attribute) const { return fields.contains(attribute); }
  // 0 or empty if it has none.
  uint64_t Number(Attribute attribute) const {
    return Has(attribute) ? fields.at(attribute).number : 0;
  }
  std::string Text(Attribute attribute) const {
    return Has(attribute) ? fields.at(attribute).text : "";
  }

  uint64_t tag = 0;
  std::map<uint64_t, Field> fields = {};
  std::vector<uint64_t> children = {};
};

using Dwarf = std::map<uint64_t, DwarfEntry>;

// Empty if the PTX has none, or a form that CUDA's front ends and clang do not write.
Dwarf ReadDwarf(std::string_view ptx);

}  // namespace warpsmith::oracles
