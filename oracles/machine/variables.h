// The variables of shared memory, of local memory or of a stack.
//
// They lie side by side, and ptxas orders them otherwise, so an access must not run from one into
// the next. To see that, each address carries a tag in upper bits that the memory does not use.
// Neighbours get different tags, which go wherever a pointer goes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace warpsmith::oracles {

inline constexpr int kSharedTagShift = 18;
// As many as leave room for dynamic shared memory below a block's rank.
inline constexpr uint64_t kSharedTags = 59;
// Kernels shift an address into a matrix descriptor unmasked, and it has only two bits to spare.
inline constexpr uint64_t kSharedTagsBesideDescriptors = 3;
// The stack has as many again, which come after these.
inline constexpr int kLocalTagShift = 24;
inline constexpr uint64_t kLocalTags = 31;
inline constexpr int64_t kMostLocalBytes = int64_t{1} << (kLocalTagShift - 1);  // Of a thread.

class Variables {
 public:
  // The part of the memory that an access may touch, and its own place there.
  struct Reach {
    uint64_t start;
    uint64_t bytes;
    uint64_t at;
  };

  // Compilers widen a load into the padding after a variable, so a read may take `padded_bytes`.
  void Add(uint64_t address, uint64_t start, uint64_t bytes, uint64_t padded_bytes) {
    by_address_[address] = {start, bytes, padded_bytes};
  }
  // Forgets those at `start` and above, as a stack does.
  void EndFrom(uint64_t start) {
    std::erase_if(by_address_, [&](const auto& entry) { return entry.second.start >= start; });
  }
  size_t size() const { return by_address_.size(); }

  // None if the access leaves the variable that its address comes from.
  std::optional<Reach> Find(uint64_t address, uint64_t size, bool write) const {
    const auto after = by_address_.upper_bound(address);
    if (after == by_address_.begin()) return std::nullopt;
    const auto& [first, variable] = *std::prev(after);
    const uint64_t at = address - first;
    const uint64_t bytes = write ? variable.bytes : variable.padded_bytes;
    if (at > bytes || size > bytes - at) return std::nullopt;
    return Reach{variable.start, bytes, at};
  }

 private:
  struct Variable {
    uint64_t start;  // Its address with no tag.
    uint64_t bytes;
    uint64_t padded_bytes;
  };

  std::map<uint64_t, Variable> by_address_;
};

}  // namespace warpsmith::oracles
