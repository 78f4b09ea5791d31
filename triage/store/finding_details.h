// A finding's example and all that is known of it, as files. docs/campaigns.md lists them.
#pragma once

#include <optional>
#include <string>

#include "runtime/device/device.h"
#include "support/json.h"
#include "support/output_folder.h"
#include "triage/evidence/explanation.h"
#include "triage/store/finding.h"

namespace warpsmith::triage {

inline constexpr int kFindingVersion = 2;

inline constexpr std::array kFindingGroups = {"findings", "flaky", "disputed"};
// An example has some of these.
std::vector<std::string> ExampleFiles();
inline constexpr std::array kCppFiles = {"from_cpp.ws", "from_cpp.cu"};

struct Environment {
  runtime::Toolchain toolchain;
  std::optional<runtime::DeviceInfo> gpu;
};

struct FindingDetails {
  Finding finding;
  Failure reduced;
  ir::Case original;
  Environment environment;
  Explanation explanation = {};
};

// Each of ExampleFiles.
absl::StatusOr<Files> FilesOf(const FindingDetails& details);
// Of a case that reaches the bug from C++.
Files FilesOfCppCase(const ir::Case& test);
// It edits finding.json, whose other keys stay.
absl::Status WriteVersions(const Path& folder, const std::vector<VersionResult>& versions);

// Sets the keys of finding.json that a run on a GPU may change.
void PutConfirmation(const FindingDetails& details, Json& json);
absl::StatusOr<Json> ReadFindingJson(const Path& folder);
// What the files in `folder`, as findings/ID, say of it: all but its mark, its hits and its time.
absl::StatusOr<Finding> ReadFinding(const Path& campaign, const Path& folder);
// All but the original. Of the environment it has only the names.
absl::StatusOr<FindingDetails> ReadDetails(const Path& campaign, const Finding& finding);

// As `show` prints it.
std::string SummaryOf(const FindingDetails& details);
// A sentence, and then the instruction with its PTX and its operands.
std::string FirstWrongText(const oracles::WrongInstruction& wrong);
// What showed it, and what a GPU has said, for people.
std::string ShownByText(const FindingDetails& details);
// What to check before reporting it. Empty if there is nothing.
std::string CaveatOf(const FindingDetails& details);

}  // namespace warpsmith::triage
