// Finds the instruction at which miscompiled machine code first parts from its PTX.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracles/judge/subject.h"
#include "runtime/compile/compiler.h"
#include "support/files.h"
#include "support/json.h"

namespace warpsmith::oracles {

struct WrongInstruction {
  struct Operand {
    std::string value;  // As "R2 = 0x00000000".
    std::string from;   // The instruction that wrote it. Empty if none did.
  };

  std::string sass;    // As "FSEL R3, R2, 1.875, P1".
  std::string place;   // As "0x140 of k0".
  int64_t thread = 0;  // In which the values are those below.
  std::vector<Operand> operands = {};
  std::string fault = {};      // As "writes R3 = 0x00000000, where the PTX gives 0x3ff00000".
  int line = 0;                // Of the PTX that it came from. 0 if ptxas does not say.
  std::string ptx = {};        // That line.
  std::string code = {};       // All machine code of that line.
  std::string good_code = {};  // The same in a build that is right.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongInstruction::Operand, value, from)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongInstruction, sass, place, thread, operands, fault, line,
                                   ptx, code, good_code)

// Less the lines that make addresses. Empty if the emulator cannot follow the PTX.
LineValues ValuesOfLines(const std::string& ptx, const ir::Launch& launch);

// A miscompiled launch.
struct Miscompile {
  const runtime::Compiler& compiler;
  const std::string& ptx;  // As ptxas got it.
  ir::Build build;         // On the ptx route.
  const ir::Launch& launch;
  const Buffers& expected;
};

// An instruction counts as wrong only if it gives another value than its line of PTX does, and the
// first wrong byte comes right when it is made to give that value, and no other goes wrong. Failing
// that, it is the store of that byte, or the instruction that faults. Nothing if the interpreter
// does not show the failure, or no instruction can be blamed. `good` is a build of the same PTX.
absl::StatusOr<std::optional<WrongInstruction>> FindFirstWrong(
    const Miscompile& failure, const Path& nvdisasm,
    const std::optional<ir::Build>& good = std::nullopt);

}  // namespace warpsmith::oracles
