// The reference of a kernel whose result turns on rounding or on the order of its threads.
//
// Open bits hold for every legal execution, but they only spread, so that nothing is left of a
// softmax or of a sum under a lock. Samples are single executions instead. Each errs by more than
// the ISA allows and runs its threads in another order, and what they all agree on is known. A
// difference from a few samples proves nothing: it must remain after kMostSamples.
#pragma once

#include "oracles/ptx_emulator/emulator.h"

namespace warpsmith::oracles {

inline constexpr int kFirstSamples = 3;
inline constexpr int kMostSamples = 48;

class Sampler {
 public:
  // Both must outlive it.
  Sampler(const Kernel& kernel, const ir::Launch& launch) : kernel_(kernel), launch_(launch) {}

  // Sample 0, which `report` tells of. Errors here and below are those of Emulate.
  absl::StatusOr<Buffers> First(Rehearsal& report);
  // Whether other samples can differ from the first at all.
  bool varies() const { return chose_values_ || chose_order_; }
  // Opens the bits of `outputs` that this sample shows to vary.
  absl::Status Add(int sample, Buffers& outputs);

 private:
  const Kernel& kernel_;
  const ir::Launch& launch_;
  std::vector<Bytes> first_;
  int64_t most_steps_ = 0;
  bool chose_values_ = false;
  bool chose_order_ = false;
  bool keeps_order_of_blocks_ = false;
};

// What `launch.samples` samples agree on. With none, what holds for every execution.
absl::StatusOr<Buffers> EmulateReference(const Kernel& kernel, const ir::Launch& launch,
                                         Rehearsal& report);

}  // namespace warpsmith::oracles
