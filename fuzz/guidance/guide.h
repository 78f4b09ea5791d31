// libFuzzer as a campaign's guide. It keeps the corpus, judges what is new and picks the parents,
// while the campaign's jobs mutate, compile and run in batches. It has global state and one thread,
// so it lives in a worker: fuzz/libfuzzer/guide_worker.cc.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/device/protocol.h"
#include "support/process.h"

namespace warpsmith::fuzz {

// Units. Either may be one that does not parse.
struct Pick {
  std::string parent;
  std::string donor = {};  // For a crossover.
};

// libFuzzer overwrites and deletes the files of its corpus by name, whoever wrote them. So it gets
// a temporary folder, and this repeats in the campaign's what can be repeated with no loss.
class CorpusMirror {
 public:
  CorpusMirror(TemporaryFolder scratch, Path corpus)
      : scratch_(std::move(scratch)), corpus_(std::move(corpus)) {}
  CorpusMirror(const CorpusMirror&) = delete;
  CorpusMirror& operator=(const CorpusMirror&) = delete;
  ~CorpusMirror() { Update().IgnoreError(); }

  const Path& scratch() const { return scratch_.path(); }
  // An update lists every unit, so the more there are, the fewer calls make one.
  absl::Status UpdateNowAndThen();

 private:
  absl::Status Update();

  TemporaryFolder scratch_;
  Path corpus_;
  std::map<std::string, uint64_t> hashes_;  // By name. 0 for one that was not copied.
  size_t calls_ = 0;                        // Since the last update.
};

// Safe to call from many threads.
class Guide {
 public:
  // `seeds` are the first picks, unless the folder has a corpus already.
  Guide(Path worker, Path corpus, uint64_t seed, std::vector<std::string> seeds);

  absl::StatusOr<std::vector<Pick>> Picks(int count);
  // Of kernels that were built and did not fail.
  absl::Status Report(std::vector<std::string> units);

 private:
  absl::StatusOr<runtime::GuideMessage> Ask(const runtime::GuideMessage& request);

  Path worker_;
  Path corpus_;
  uint64_t seed_;
  std::mutex mutex_;
  std::vector<std::string> seeds_;
  std::unique_ptr<CorpusMirror> mirror_;
  std::unique_ptr<Process> process_;
};

// The folder for new units, that of the corpus so far, and a seed. It does not return.
int RunGuideWorker(const std::vector<std::string>& arguments);

// The .ws entries of a regression corpus, as units, less those that hang a compiler or fault a GPU.
absl::StatusOr<std::vector<std::string>> ReadSeeds(const Path& corpus);

}  // namespace warpsmith::fuzz
