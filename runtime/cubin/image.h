// A cubin as the driver would load it: its code and data, and what each kernel needs to start.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/launch/launch.h"

namespace warpsmith::runtime {

inline constexpr size_t kInstructionBytes = 16;

// It points into the cubin.
struct CubinImage {
  struct Relocation {
    // In an instruction, each sets the immediate operand.
    enum Kind : uint8_t { kAddress, kLowWord, kHighWord, kOther };

    Kind kind = kOther;
    uint64_t at = 0;
    size_t symbol = 0;
    int64_t addend = 0;
  };

  struct Section {
    enum Kind : uint8_t { kUnused, kCode, kGlobal, kConstant, kShared };

    Kind kind = kUnused;
    std::string_view bytes;
    size_t size = 0;   // What `bytes` lacks of it is zeros.
    int bank = 0;      // Of constants.
    size_t owner = 0;  // The code of the one kernel that it belongs to, or 0.
    std::vector<Relocation> relocations = {};
  };

  struct Symbol {
    std::string_view name;
    size_t section = 0;  // 0 for one that the driver supplies.
    uint64_t at = 0;
    uint64_t size = 0;
  };

  struct Parameter {
    size_t at = 0;  // From `first_parameter` on.
    size_t size = 0;
  };

  struct Kernel {
    std::string_view name;
    size_t section = 0;
    size_t first_parameter = 0;  // In constant bank 0.
    std::vector<Parameter> parameters = {};
    uint32_t registers = 257;  // Of a thread, with the two that the hardware keeps.
    uint32_t frame_bytes = 0;
    uint32_t stack_bytes = 0;  // With that of all it calls. All ones if they are recursive.
    std::optional<ir::Dim3> cluster = {};
  };

  int arch = 0;  // 90 for sm_90a.
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
  std::vector<Kernel> kernels;
};

absl::StatusOr<CubinImage> ReadImage(std::string_view cubin);

}  // namespace warpsmith::runtime
