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

// The example of a finding that came from a user's .ptx or .cu file.
struct UsersKernel {
  std::string text;           // With its launch in a comment.
  std::string original = {};  // As it was given, with the extension that it had.
  std::string original_extension = {};
  oracles::Subject subject = {};  // Empty once it has been stored.
};

struct FindingDetails {
  Finding finding;
  Failure reduced;
  ir::Case original;
  Environment environment;
  Explanation explanation = {};
  // With this, `reduced.test` has only its build.
  std::optional<UsersKernel> kernel = {};

  // Copies into the finding what a list shows of the explanation and the environment.
  void SumUp();
  // The example's file in its folder, as case.ws.
  std::string case_file() const;
  // For --build with that file.
  std::string build_words() const;
  // For people.
  std::string source() const;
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
