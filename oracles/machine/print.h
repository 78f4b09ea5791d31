// printf, as the driver formats it on the host.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "oracles/machine/machine.h"

namespace warpsmith::oracles {

// A GPU keeps calls in a ring of 1 MiB, and overwrites the oldest. These are safely within it.
inline constexpr size_t kMostPrintedBytes = size_t{1} << 17;
inline constexpr int64_t kMostPrintCalls = 2048;

inline bool HasRoom(const Printed& printed) {
  return printed.calls < kMostPrintCalls && printed.text.size() < kMostPrintedBytes;
}

using AddressMap = absl::FunctionRef<uint64_t(uint64_t)>;

// The text of a call with these two addresses. None if it is open, or CUDA does not define it.
// `unmoved` takes an address as the code has it to the machine's own.
std::optional<std::string> FormatPrinted(const MachineThread& thread, uint64_t format,
                                         uint64_t arguments, AddressMap unmoved);
// Adds one call to the machine's report. With no `text`, what it prints is open.
void AddPrinted(const MachineThread& thread, const std::optional<std::string>& text);
// The last output of a launch that prints.
Cells PrintedCells(const ir::Launch& launch, const Printed& printed);

}  // namespace warpsmith::oracles
