// A reduced failure as the user sees it: its name, its group and its folder.
#pragma once

#include <string>
#include <vector>

#include "runtime/device.h"
#include "runtime/files.h"
#include "triage/reduce/reducer.h"

namespace warpsmith {

inline constexpr int kFindingVersion = 1;

// The ops and control statements of a program, sorted, with repeats. Constants, inputs and plain
// copies are left out, so reduced cases that differ only in those have the same form.
std::vector<std::string> FormOf(const Program& program);

struct Finding {
  std::string id;  // The same for the same verdict and form, in any campaign.
  std::string verdict;
  std::string title;
  std::string form;  // Joined by spaces.
  std::string build;
  std::string folder;  // Within the campaign's.
  int operations = 0;
  bool is_finding = true;      // False for a dispute or a flaky result, which are kept apart.
  int64_t hits = 1;            // How many failures reduced to it.
  std::string toolchain = {};  // That first showed it.
};

Finding Summarize(const Failure& reduced);

struct Environment {
  Toolchain toolchain;
  std::optional<DeviceInfo> gpu;
};

// Writes the whole folder under another name first, so that it is never seen half done.
absl::Status WriteFindingFolder(const Path& campaign, const Failure& reduced, const Case& original,
                                const Environment& environment);

}  // namespace warpsmith
