// The first visible GPU, behind executor processes. Callers take turns, as contexts that share a
// GPU slow each other. But a fault ends its process and takes about a second, so a turn that
// stalls lets the next begin in another.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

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
  using Clock = std::chrono::steady_clock;
  struct Turn {
    std::multiset<Clock::time_point>::iterator start;
    std::unique_ptr<Process> executor;  // Null if none was idle.
  };

  Gpu(Path worker, absl::Duration timeout) : worker_(std::move(worker)), timeout_(timeout) {}

  absl::StatusOr<std::unique_ptr<Process>> StartExecutor(DeviceInfo& info) const;
  Turn BeginTurn();
  void EndTurn(Turn turn);
  absl::StatusOr<Reply> Ask(Request request);

  Path worker_;
  absl::Duration timeout_;
  DeviceInfo info_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::vector<std::unique_ptr<Process>> idle_;
  std::multiset<Clock::time_point> turns_;
};

}  // namespace warpsmith
