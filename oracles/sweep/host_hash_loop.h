// The hashing loop, for any width of vector.
#pragma once

#include "oracles/sweep/host_hash.h"
#include "oracles/sweep/inputs.h"

namespace warpsmith::oracles {

template <typename Word>
Word OperandOf(const HashPlan& plan, Word index, int position) {
  if (plan.operand_bits < 64) return NarrowOperand(index, position) & plan.valid_bits;
  for (size_t i = 0; i < sizeof(Word) / 8; ++i) index[i] = plan.Operand(index[i], position);
  return index;
}

template <typename Word>
[[gnu::always_inline]] inline Word LaneSource(const HashPlan& plan, const ir::Op::Lane& lane,
                                              Word index) {
  return (OperandOf(plan, index, lane.operand) >> lane.from_bit) & plan.lane_mask;
}

// Whether the lane has one result for all of an aligned run of inputs, and if so, which. Such a
// run has one sign, and there rounding and clamping are monotonic, so its two ends decide.
template <typename Word>
bool IsConstant(const HashPlan& plan, const ir::Op::Lane& lane, uint64_t first, uint64_t run,
                uint64_t& result) {
  const ir::Conversion& conversion = plan.conversion;
  const bool wraps = !conversion.from.is_float && !conversion.to.is_float && !conversion.how.clamp;
  if (wraps || conversion.from.bits < 16 || plan.operand_bits == 64) return false;
  const uint64_t lowest = OperandOf(plan, Word{} + first, lane.operand)[0] & ~(run - 1);
  Word ends = Word{} + lowest;
  ends[1] = lowest + run - 1;
  ends = (ends >> lane.from_bit) & plan.lane_mask;
  const bool reaches_nan =
      conversion.from.is_float &&
      (ends[0] & conversion.from.magnitude_mask) <= conversion.from.max_finite + 1 &&
      (ends[1] & conversion.from.magnitude_mask) > conversion.from.max_finite + 1;
  const Word results = ir::Converter<Word>(conversion)(ends);
  result = results[0];
  return !reaches_nan && results[0] == results[1];
}

// `plan` is a copy, so that the compiler can keep it in registers.
template <typename Word>
uint64_t HashLoop(const HashPlan plan, uint64_t first, uint64_t count) {
  constexpr uint64_t kWidth = sizeof(Word) / 8;
  constexpr uint64_t kLongestRun = 1024;
  const uint64_t run = count < kLongestRun ? count : kLongestRun;
  const ir::Converter<Word> convert(plan.conversion);
  Word offsets{};
  for (uint64_t i = 0; i < kWidth; ++i) offsets[i] = i;
  std::array<Word, kLongestRun / kWidth> results;
  Word sum{};
  for (uint64_t start = first; start < first + count; start += run) {
    const auto index = [&](uint64_t i) { return offsets + (start + (i * kWidth)); };
    const uint64_t words = run / kWidth;
    uint64_t constant_bits = 0;
    for (uint64_t i = 0; i < words; ++i) {
      results[i] = plan.fill_shift == 0
                       ? Word{}
                       : (OperandOf(plan, index(i), 2) << plan.fill_shift) & 0xffffffff;
    }
    for (int number = 0; number < plan.lane_count; ++number) {
      const ir::Op::Lane lane = plan.lanes[number];
      if (uint64_t bits = 0; IsConstant<Word>(plan, lane, start, run, bits)) {
        constant_bits |= bits << lane.to_bit;
        continue;
      }
      for (uint64_t i = 0; i < words; ++i)
        results[i] |= convert(LaneSource(plan, lane, index(i))) << lane.to_bit;
    }
    for (uint64_t i = 0; i < words; ++i) sum += HashTerm(results[i] | constant_bits, index(i));
  }
  uint64_t hash = 0;
  for (uint64_t i = 0; i < kWidth; ++i) hash += sum[i];
  return hash;
}

}  // namespace warpsmith::oracles
