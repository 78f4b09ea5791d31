#include "oracles/sweep/host_hash.h"

#include <algorithm>

#include "oracles/sweep/host_hash_loop.h"

namespace warpsmith::oracles {

HashPlan HashPlan::Of(const ir::Op& op) {
  const ir::Type source = op.operands[0];
  HashPlan plan{.conversion = op.conversion,
                .lane_count = static_cast<int>(op.lanes.size()),
                .operand_bits = Bits(source),
                .valid_bits = ValidBits(source),
                .lane_mask = LowMask(LaneBits(source)),
                .fill_shift = op.fills_from_last_operand() ? 2 * Bits(op.converts_to) : 0};
  std::ranges::copy(op.lanes, plan.lanes.begin());
  return plan;
}

uint64_t HashPlan::inputs() const {
  return operand_bits == 64 ? kWideInputs : uint64_t{1} << operand_bits;
}
uint64_t HashPlan::chunk_inputs() const { return std::min(inputs(), kChunkInputs); }

uint64_t HashPlan::Operand(uint64_t index, int position) const {
  return operand_bits == 64 ? WideOperand(index, position, conversion.from.is_float)
                            : NarrowOperand(index, position) & valid_bits;
}

uint64_t HashPortably(const HashPlan& plan, uint64_t first, uint64_t count) {
  using Word [[gnu::vector_size(16)]] = uint64_t;
  return HashLoop<Word>(plan, first, count);
}

uint64_t HashChunk(const HashPlan& plan, uint64_t chunk) {
  auto* hash = HashPortably;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) hash = HashWithAvx2;
  if (__builtin_cpu_supports("avx512dq")) hash = HashWithAvx512;
#endif
  return hash(plan, chunk * plan.chunk_inputs(), plan.chunk_inputs());
}

}  // namespace warpsmith::oracles
