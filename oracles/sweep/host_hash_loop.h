// The hashing loop, for any width of vector.
#pragma once

#include "oracles/sweep/host_hash.h"
#include "oracles/sweep/inputs.h"

namespace warpsmith {

template <typename Word>
Word OperandOf(const HashPlan& plan, Word index, int position) {
  if (plan.operand_bits < 64) return NarrowOperand(index, position) & plan.valid_bits;
  for (size_t i = 0; i < sizeof(Word) / 8; ++i) index[i] = plan.Operand(index[i], position);
  return index;
}

// `plan` is a copy, so that the compiler can keep it in registers.
template <typename Word>
uint64_t HashLoop(const HashPlan plan, uint64_t first, uint64_t count) {
  constexpr uint64_t kWidth = sizeof(Word) / 8;
  const Converter<Word> convert(plan.conversion);
  Word index{};
  for (uint64_t i = 0; i < kWidth; ++i) index[i] = first + i;
  Word sum{};
  for (uint64_t done = 0; done < count; done += kWidth, index += kWidth) {
    Word result{};
    for (int i = 0; i < plan.lane_count; ++i) {
      const Op::Lane& lane = plan.lanes[i];
      result |= convert((OperandOf(plan, index, lane.operand) >> lane.from_bit) & plan.lane_mask)
                << lane.to_bit;
    }
    if (plan.fill_shift != 0) result |= (OperandOf(plan, index, 2) << plan.fill_shift) & 0xffffffff;
    sum += HashTerm(result, index);
  }
  uint64_t hash = 0;
  for (uint64_t i = 0; i < kWidth; ++i) hash += sum[i];
  return hash;
}

}  // namespace warpsmith
