// The buffers of many launches, laid out in one block of memory with a guard band around each.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/device/device.h"

namespace warpsmith::runtime {

class Arena {
 public:
  explicit Arena(std::span<const ir::Launch> launches);

  // To copy to the device before the launches, and back after them.
  Bytes& bytes() { return bytes_; }
  size_t OffsetOf(size_t launch, size_t argument) const {
    return regions_[launch][argument].offset;
  }

  // Room for the descriptor of a kGlobalMap argument.
  size_t MapOffsetOf(size_t launch, size_t argument) const;

  // The launch's buffers as they are now, or a fault if a guard band beside one has changed.
  RunResult Collect(size_t launch) const;

 private:
  struct Region {
    size_t offset;
    size_t size;
    bool is_buffer;
  };

  std::vector<std::vector<Region>> regions_;  // For each argument of each launch.
  Bytes bytes_;
};

}  // namespace warpsmith::runtime
