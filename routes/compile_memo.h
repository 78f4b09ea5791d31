// What compilers have lately made, for the kernels of one file, which all ask for the same builds.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "runtime/compile/compiler.h"

namespace warpsmith::routes {

// Safe to call from many threads.
class CompileMemo {
 public:
  using Result = absl::StatusOr<runtime::Compiled>;

  // `key` has all that the result depends on.
  Result Get(const std::string& key, const std::function<Result()>& compile);

 private:
  struct Entry {
    std::once_flag once;
    Result result;
  };

  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> entries_;
  std::deque<std::pair<std::string, size_t>> order_;  // Each key with its bytes, the oldest first.
  size_t bytes_ = 0;
};

}  // namespace warpsmith::routes
