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

  std::string name;  // As "min.float" or "cvt.int.float".
  Kind kind = kCommon;
  bool saturates = false;
  // Whether its result is a float, and whether its sources are. Nothing for a predicate or a mix.
  std::optional<bool> gives_float = {};
  std::optional<bool> takes_float = {};
};

// Of an opcode with its modifiers and types, as "cvt.rn.f16.f32".
Family FamilyOfOpcode(std::string_view opcode);

// The name that stands for all families that saturate.
inline constexpr std::string_view kSaturation = ".sat";

}  // namespace warpsmith::triage
