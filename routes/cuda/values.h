// C++ expressions for values: literals, bit casts, and one application of an op.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/ops/collectives.h"
#include "ir/ops/op.h"

namespace warpsmith {

std::string CudaType(Type type);
std::string CudaLiteral(Type type, uint64_t bits);

// `value`, of type `from`, as the same bits in a `to`.
std::string CudaBitCast(const std::string& value, Type from, Type to);

// A statement that sets `target`, of type `target_type`, to `op` of `sources`, which have the op's
// operand types. `style` chooses among the op's spellings.
std::string CudaAssignment(const Op& op, int style, const std::string& target, Type target_type,
                           const std::vector<std::string>& sources);

// The C++ expressions for an operand's or a result's registers.
struct CudaFragment {
  std::optional<Type> held;  // None for a constant.
  std::vector<std::string> elements = {};
};
std::string CudaInstruction(const Instruction& instruction, const CudaFragment& target,
                            const std::vector<CudaFragment>& sources);

// Whether that style of `op` is plain C++, with no inline PTX.
bool IsPlainCuda(const Op& op, int style);

}  // namespace warpsmith
