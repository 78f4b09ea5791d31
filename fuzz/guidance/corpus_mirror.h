// libFuzzer overwrites and deletes the files of its corpus by name, whoever wrote them. So it gets
// a temporary folder, and this repeats in the campaign's what can be repeated with no loss.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "support/files.h"

namespace warpsmith::fuzz {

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

}  // namespace warpsmith::fuzz
