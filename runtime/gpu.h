// The first visible GPU, behind an executor process that is started again after each fault.
//
// There is never more than one, and it is gone before the next starts. An H100 stopped answering
// for good while several shared it and some of their kernels faulted.
#pragma once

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
  bool Runs(const Arch& arch) const override { return info_.Runs(arch); }
  absl::StatusOr<std::vector<RunResult>> Run(const std::string& cubin,
                                             std::span<const Launch> launches) override;
  absl::StatusOr<std::vector<RunResult>> RunAfresh(const std::string& cubin,
                                                   std::span<const Launch> launches) override;

 private:
  Gpu(Path worker, absl::Duration timeout) : worker_(std::move(worker)), timeout_(timeout) {}

  absl::StatusOr<DeviceInfo> StartExecutor();
  absl::StatusOr<Reply> Ask(Request request);

  Path worker_;
  absl::Duration timeout_;
  DeviceInfo info_;
  std::recursive_mutex mutex_;
  std::unique_ptr<Process> executor_;
  absl::Status lost_;  // Once the driver has stopped answering, it is given no more work.
};

}  // namespace warpsmith
