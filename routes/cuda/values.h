// C++ expressions for values: literals, bit casts, and one application of an op.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/ops/collectives.h"
#include "ir/ops/op.h"

namespace warpsmith::routes {

std::string CudaType(ir::Type type);
std::string CudaLiteral(ir::Type type, uint64_t bits);

// `value`, of type `from`, as the same bits in a `to`.
std::string CudaBitCast(const std::string& value, ir::Type from, ir::Type to);

// A statement that sets `target`, of type `target_type`, to `op` of `sources`, which have the op's
// operand types. `style` chooses among the op's spellings.
std::string CudaAssignment(const ir::Op& op, int style, const std::string& target,
                           ir::Type target_type, const std::vector<std::string>& sources);

// The C++ expressions for an operand's or a result's registers.
struct CudaFragment {
  std::optional<ir::Type> held;  // None for a constant.
  std::vector<std::string> elements = {};
};
std::string CudaInstruction(const ir::Instruction& instruction, const CudaFragment& target,
                            const std::vector<CudaFragment>& sources);

// Whether that style of `op` is plain C++, with no inline PTX.
bool IsPlainCuda(const ir::Op& op, int style);

}  // namespace warpsmith::routes
