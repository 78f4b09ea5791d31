// The search near a user's own kernels. It mutates their PTX, and judges the mutants that the
// emulator finds well defined.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "fuzz/toolset.h"
#include "ptx/rewrite/edit.h"
#include "support/random.h"
#include "triage/triage.h"

namespace warpsmith::fuzz {

struct KernelOptions;

// Safe to call from many threads.
class OwnKernels {
 public:
  using Notify = std::function<void(const std::string&)>;

  struct Outcome {
    triage::Totals totals;
    // If the mutant fails, these two are what Triage::FileKernel takes.
    triage::QueuedFailure queued = {};
    std::optional<triage::GivenKernel> failure = {};
  };

  // `paths` are as `check` takes them. It tells of each kernel that it cannot use, and it is an
  // error if that leaves none.
  static absl::StatusOr<std::unique_ptr<OwnKernels>> Load(const std::vector<std::string>& paths,
                                                          const Toolset& toolset,
                                                          const Notify& notify);

  // The first try of each kernel is the kernel itself, which is left alone if it fails.
  absl::StatusOr<Outcome> Try(const triage::Configuration& config, uint64_t seed);
  bool has_any() const;

 private:
  struct Family {
    std::string path;
    ir::Build build;
    std::vector<ir::Launch> launches;
    int64_t most_steps = 0;
    // The kernel, and some of its mutants that passed.
    std::vector<std::shared_ptr<const ptx::PtxText>> members = {};
    bool was_tried = false;
    bool passes = false;
  };

  absl::Status Add(const KernelOptions& options, const ToolsetOptions& toolset_options);
  void Keep(Family& family, std::shared_ptr<const ptx::PtxText> mutant, Random& random);

  mutable std::mutex mutex_;
  std::vector<Family> families_;
};

}  // namespace warpsmith::fuzz
