// Works through a store's queue: attributes what it can, reduces the rest, and files each under its
// cause.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "triage/given_kernel.h"
#include "triage/store/bug_tracker.h"

namespace warpsmith::triage {

// Safe to call from many threads.
class Triage {
 public:
  enum Avoidance : uint8_t { kAvoidNone, kAvoidKnown, kAvoidFrequent };

  struct Options {
    // The campaign's toolchains, and then any others for the evidence.
    std::vector<Configuration> configs;
    std::optional<runtime::DeviceInfo> gpu = {};
    std::vector<Cause> known = {};
    std::vector<Cause> named = {};  // Others that a finding is to be named as.
    Avoidance avoidance = kAvoidFrequent;
    double audit_share = 0.02;  // Of attributed failures, those that are reduced all the same.
    Path nvdisasm = {};
    ir::Arch home = {};  // The target that an example has if the bug needs no other.
    // The queue may be from another compiler or from a GPU, so what passes here stays in it.
    bool keeps_unrepeated = false;
  };

  using Notify = std::function<void(const Finding&)>;  // It hears of new findings.

  Triage(Options options, Store& store);

  absl::Status Load();
  // Takes one failure a step further. Gives false if none waits.
  absl::StatusOr<bool> Step(const QueueFilter& filter, const Notify& notify);
  // These reduce and file a user's failure at once, and go by no other failure in doing so.
  absl::Status FileCase(const QueuedFailure& given, const Notify& notify);
  // `given` has no case.
  absl::Status FileKernel(const QueuedFailure& given, const GivenKernel& kernel,
                          const Notify& notify);
  // Of reductions that fault the GPU, those under way as if they had run to their limit.
  absl::Duration time_on_faults() const {
    return absl::Milliseconds(milliseconds_on_faults_.load());
  }
  // What the generator should keep out of its kernels by now.
  Causes Avoided() const;

 private:
  struct Reduced {
    Failure failure;
    std::optional<Failure> in_cuda;  // Its last form by that route, if it left it.
    bool is_reproducible = true;
    absl::Duration time = {};

    Confirmation confirmation = Confirmation::kUntried;
  };

  // Those that a failure is tried with.
  struct Configurations {
    const Configuration& own;
    std::span<const Configuration> all;
  };

  // Those of the campaign, with its GPU if it has one.
  Configurations GivenFor(const QueuedFailure& queued) const;
  Configurations InterpretedFor(const QueuedFailure& queued) const;
  // Those without the GPU, unless that is the better one to show this failure.
  absl::StatusOr<Configurations> ConfigurationsFor(const QueuedFailure& queued) const;
  absl::Status Advance(QueuedFailure& queued, bool may_fault_gpu, const Notify& notify);
  absl::Status ReduceAndFile(const Configurations& configs, const QueuedFailure& queued,
                             std::optional<ir::Case> cleared, const Notify& notify);
  // ReduceFailure, with the time counted if it faults the GPU.
  absl::StatusOr<Reduced> ReduceCountingFaults(const Configuration& config,
                                               const QueuedFailure& queued,
                                               std::optional<ir::Case> cleared);
  absl::StatusOr<Reduced> ReduceFailure(const Configuration& config, const QueuedFailure& queued,
                                        std::optional<ir::Case> cleared);
  // Gives the finding if it is new.
  absl::StatusOr<std::optional<Finding>> File(const Configurations& configs,
                                              const QueuedFailure& queued, const Reduced& reduced);

  Options options_;
  std::vector<Configuration> interpreted_configs_;  // The same, with no GPU.
  FailureQueue& queue_;
  BugTracker bugs_;
  Causes known_;  // As they were given, for a campaign whose cases must not depend on its findings.
  std::atomic<int64_t> milliseconds_on_faults_ = 0;
};

}  // namespace warpsmith::triage
