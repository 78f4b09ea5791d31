// A bug as the user sees it in a list.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "triage/pattern/form.h"
#include "triage/reduce/reducer.h"

namespace warpsmith {

inline constexpr auto kStates = std::to_array<std::string_view>(
    {"new", "confirmed", "reported", "fixed", "duplicate", "invalid"});

struct Finding {
  std::string id;
  std::string verdict;
  std::string title;
  std::string form;  // Joined by spaces.
  std::string build;
  std::string folder;  // Within the campaign's.
  int operations = 0;
  bool is_finding = true;      // False for a dispute or a flaky result, which are kept apart.
  int64_t hits = 1;            // Failures that were reduced to it or attributed to it.
  std::string toolchain = {};  // That showed its example.
  std::string state = "new";
  std::string link = {};  // The report, or the id that it duplicates.
  int64_t first_milliseconds = 0;
  bool from_cpp = false;  // CUDA C++ with no inline PTX reaches it.
  std::string first_bad = {};
  std::string first_fixed = {};

  bool is_open() const { return state == "new" || state == "confirmed" || state == "reported"; }
};

// Named by its verdict and form, as the sweep's findings are.
Finding Summarize(const Failure& reduced);
// Gives it another id, and the folder that goes with that.
void Rename(Finding& finding, const std::string& id);

// Puts first what most deserves a person's time.
void Rank(std::vector<Finding>& findings);

}  // namespace warpsmith
