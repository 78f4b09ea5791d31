// The register file of a cluster: a column of threads for each slot.
//
// Most values have no open bit, so the bits lie apart from the rest, where loops can be quick.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "oracles/machine/memory.h"

namespace warpsmith::oracles {

class Registers {
 public:
  Registers(int slots, int threads)
      : threads_(threads),
        bits_(std::make_unique_for_overwrite<uint64_t[]>(Index(slots, 0))),
        states_(Index(slots, 0), kNeverWritten),
        is_all_plain_(slots, 0),
        details_(slots) {}

  ir::Value Get(int slot, int thread) const {
    const State state = states_[Index(slot, thread)];
    if (state == kPlain) return {bits_[Index(slot, thread)]};
    return state == kNeverWritten ? kUnwritten : details_[slot][thread];
  }
  void Set(int slot, int thread, const ir::Value& value) {
    const bool plain =
        value.open == 0 && value.nan_tags == 0 && !value.unwritten && !value.unrounded;
    states_[Index(slot, thread)] = plain ? kPlain : kDetailed;
    bits_[Index(slot, thread)] = value.bits;
    if (plain) return;
    is_all_plain_[slot] = 0;
    details_[slot].resize(threads_);
    details_[slot][thread] = value;
  }

  // A plain value is nothing but its bits.
  bool IsPlain(int slot, int thread) const { return states_[Index(slot, thread)] == kPlain; }
  // False may also mean that it is not known.
  bool IsAllPlain(int slot) const { return is_all_plain_[slot] != 0; }
  // Only the bits of plain values may be read. After writing some, call MarkPlain.
  uint64_t* Column(int slot) { return &bits_[Index(slot, 0)]; }
  void MarkPlain(int slot, std::span<const int> threads) {
    if (IsAllPlain(slot)) return;
    if (std::ssize(threads) == threads_) return MarkAllPlain(slot);
    State* states = &states_[Index(slot, 0)];
    for (const int thread : threads) states[thread] = kPlain;
  }
  void MarkAllPlain(int slot) {
    std::fill_n(&states_[Index(slot, 0)], threads_, kPlain);
    is_all_plain_[slot] = 1;
  }

 private:
  enum State : uint8_t { kNeverWritten, kPlain, kDetailed };

  size_t Index(int slot, int thread) const {
    return (static_cast<size_t>(slot) * threads_) + thread;
  }

  int threads_;
  std::unique_ptr<uint64_t[]> bits_;
  std::vector<State> states_;
  std::vector<uint8_t> is_all_plain_;
  std::vector<std::vector<ir::Value>> details_;
};

}  // namespace warpsmith::oracles
