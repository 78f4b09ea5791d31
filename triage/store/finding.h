// A bug as the user sees it in a list.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "triage/evidence/confirmation.h"
#include "triage/group/cause.h"
#include "triage/pattern/form.h"
#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

enum class FindingState : uint8_t { kNew, kConfirmed, kReported, kFixed, kDuplicate, kInvalid };
inline constexpr auto kStates = std::to_array<std::string_view>(
    {"new", "confirmed", "reported", "fixed", "duplicate", "invalid"});

std::string Name(FindingState state);
absl::StatusOr<FindingState> ParseState(std::string_view name);

struct Finding {
  std::string id;
  oracles::VerdictClass verdict;
  std::string title;
  std::string form;  // Joined by spaces.
  std::string build;
  std::string folder;  // Within the campaign's.
  int operations = 0;
  int64_t hits = 1;            // Failures that were reduced to it or attributed to it.
  std::string toolchain = {};  // That showed its example.
  FindingState state = FindingState::kNew;
  std::string link = {};  // The report, or the id that it duplicates.
  int64_t first_milliseconds = 0;
  bool from_cpp = false;  // CUDA C++ with no inline PTX reaches it.
  std::string first_bad = {};
  std::string first_fixed = {};
  ShownBy shown_by = ShownBy::kCompiler;
  Confirmation confirmation = Confirmation::kUntried;  // Of one that hardware did not find itself.
  std::vector<std::string> fails_on = {};              // Targets. Empty if they were not tried.
  std::string known_as = {};  // The entry of a corpus or of another campaign that it is.
  std::vector<std::string> sources = {};  // The users' files that were filed under it.

  bool is_finding() const { return IsFinding(verdict); }
  bool is_open() const { return state <= FindingState::kReported; }
};

// Named by its verdict and form, as the sweep's findings are.
Finding Summarize(const Failure& reduced);
// Gives it another id, and the folder that goes with that.
void Rename(Finding& finding, const std::string& id);

// What a GPU has said of an example outweighs its size.
bool IsBetterExample(const Finding& one, const Finding& other);
// Puts first what most deserves a person's time.
void Rank(std::vector<Finding>& findings);

}  // namespace warpsmith::triage
