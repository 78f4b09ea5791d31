// A GPU, behind a worker process that is started again after each fault, and now and then.
//
// There is never more than one, and it is gone before the next starts. An H100 stopped answering
// for good while several shared it and some of their kernels faulted.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/device/device.h"
#include "runtime/device/protocol.h"
#include "support/process.h"

namespace warpsmith::runtime {

// The place of a GPU's one worker process.
// While `mutex` is held no worker starts. So whoever holds it and has vacated the slot may open a
// context even on a GPU that has room for only one.
struct WorkerSlot {
  // Ends the worker, if there is one. Call it with `mutex` held.
  void Vacate() {
    if (process && !process->Kill(absl::Seconds(lost.ok() ? 60 : 1)))
      lost.Update(absl::UnavailableError("the GPU is lost: its worker cannot be ended"));
    process.reset();
  }

  std::recursive_mutex mutex;
  std::unique_ptr<Process> process;
  absl::Status lost;  // A GPU that has failed, or stopped answering, is given no more work.
};

class Gpu : public Executor {
 public:
  // `worker` is the warpsmith binary. A launch that takes over `timeout` is stopped.
  static absl::StatusOr<std::unique_ptr<Gpu>> Open(const Path& worker, absl::Duration timeout,
                                                   int ordinal = 0);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override;

  const DeviceInfo& info() const { return info_; }
  // How many GPUs there are, with this one.
  int visible() const { return visible_; }
  Reach reach() const override { return kHardware; }
  bool Runs(const ir::Arch& arch) const override { return info_.Runs(arch); }
  absl::StatusOr<std::vector<RunResult>> Run(const Job& job) override;

 private:
  Gpu(Path worker, absl::Duration timeout, int ordinal)
      : worker_(std::move(worker)), timeout_(timeout), ordinal_(ordinal) {}

  absl::StatusOr<Greeting> StartWorker();
  absl::StatusOr<Reply> Ask(const RequestView& request);

  Path worker_;
  absl::Duration timeout_;
  int ordinal_;
  DeviceInfo info_;
  int visible_ = 1;
  std::shared_ptr<WorkerSlot> slot_ = std::make_shared<WorkerSlot>();
  int served_ = 0;  // Requests, by this worker.
};

}  // namespace warpsmith::runtime
