// The kernels that have passed, so that a second run skips what has not changed.
#pragma once

#include <optional>
#include <string>

#include "fuzz/toolset.h"
#include "support/json.h"

namespace warpsmith::fuzz {

// It is only a cache, so what cannot be read or written is left out. Safe to call from many
// threads.
class PassCache {
 public:
  // `flags` has those of the command that bear on a verdict. It keeps nothing if a toolchain may
  // change with no change of its file, as a script can.
  PassCache(const Toolset& toolset, const std::string& flags);

  // `kernel` stands for all of the kernel that bears on a verdict.
  std::optional<Json> Find(const std::string& kernel) const;
  void Add(const std::string& kernel, const Json& report) const;

 private:
  Path FileOf(const std::string& kernel) const;

  std::optional<std::string> tools_;
};

}  // namespace warpsmith::fuzz
