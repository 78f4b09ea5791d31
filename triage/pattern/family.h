// Sorts PTX's opcodes into families, whose members differ only in a type or a modifier.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsmith::triage {

struct Family {
  enum Kind : uint8_t {
    kCarrier,  // It moves a value, steers or waits, and most kernels need it only for that.
    kCommon,   // Front ends write it all the time, and ptxas has many rules for it.
    kRare,     // Few rules touch it, so that two failures which need it mostly meet the same one.
    kFormat,   // A conversion of tf32 or of a float of up to 8 bits, which ptxas expands.
  };

  struct Type {
    std::string word;  // As "f16x2".
    bool is_float = false;

    bool operator==(const Type&) const = default;
  };

  std::string name;  // As "min.float" or "cvt.int.float".
  Kind kind = kCommon;
  bool saturates = false;
  // Nothing for a predicate or a mix.
  std::optional<Type> result = {};
  std::optional<Type> source = {};
};

// Of an opcode with its modifiers and types, as "cvt.rn.f16.f32".
Family FamilyOfOpcode(std::string_view opcode);

// A predicate cannot be loaded or stored, so a reduced case keeps the instructions that make and
// use one, though they are right.
bool ServesPredicates(std::string_view opcode);

// The name that stands for all families that saturate.
inline constexpr std::string_view kSaturation = ".sat";

}  // namespace warpsmith::triage
