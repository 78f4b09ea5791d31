// The first visible GPU, behind executor processes. One is enough while all goes well, but a fault
// ends its process and takes about a second, so others start when callers have to wait.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "runtime/device.h"
#include "runtime/executor_protocol.h"
#include "runtime/process.h"

namespace warpsmith {

class Gpu : public Device {
 public:
  // `worker` is the warpsmith binary. A launch that takes over `timeout` is stopped.
  static absl::StatusOr<std::unique_ptr<Gpu>> Open(const Path& worker, absl::Duration timeout);

  const DeviceInfo& info() const { return info_; }
  absl::StatusOr<std::vector<RunResult>> Run(const std::string& cubin,
                                             std::span<const Launch> launches) override;

 private:
  Gpu(Path worker, absl::Duration timeout) : worker_(std::move(worker)), timeout_(timeout) {}

  absl::StatusOr<std::unique_ptr<Process>> StartExecutor(DeviceInfo& info) const;
  // An idle executor, or null if the caller may start one. Either way, GiveBack must follow.
  std::unique_ptr<Process> TakeExecutor();
  void GiveBack(std::unique_ptr<Process> executor);
  absl::StatusOr<Reply> Ask(Request request);

  Path worker_;
  absl::Duration timeout_;
  DeviceInfo info_;
  std::mutex mutex_;
  std::condition_variable given_back_;
  std::vector<std::unique_ptr<Process>> idle_;
  int taken_ = 0;
};

}  // namespace warpsmith
