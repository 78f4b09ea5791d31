#include "fuzz/guidance/libfuzzer_outputs.h"

#include <map>

#include "fuzz/guidance/unit.h"
#include "ir/ws/ws_format.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kSha1Digits = 40;

// Those whose paths are `start` and a SHA-1.
std::vector<Path> FilesNamedByHash(const Path& start) {
  const std::string prefix = start.filename();
  std::vector<Path> files = EntriesOf(start.has_parent_path() ? start.parent_path() : ".", prefix);
  std::erase_if(files, [&](const Path& file) {
    const std::string digits = file.filename().string().substr(prefix.size());
    return digits.size() != kSha1Digits || !FromHex(digits) || !IsFile(file);
  });
  return files;
}

// The hash is of the content, so the name shows whether one is unchanged.
absl::Status CheckUnchanged(const Path& start, HashOfUnit hash) {
  for (const Path& file : FilesNamedByHash(start)) {
    ASSIGN_OR_RETURN(const std::string unit, ReadFile(file));
    if (!unit.empty() && !file.string().ends_with(hash(unit))) return InTheWay(file);
  }
  return absl::OkStatus();
}

bool ResemblesUnit(const std::string& text) {
  const absl::StatusOr<ir::Case> test = routes::ParseKernel(text);
  return test.ok() && UnitOf(test->build, test->program) == text;
}

bool ResemblesControlFile(const std::string& text) {
  const std::vector<std::string> lines = Split(text, '\n');
  return lines.size() > 2 && ParseUnsigned(lines[0]) && ParseUnsigned(lines[1]);
}

bool ResemblesLog(const std::string& text) {
  return text.find("INFO: Seed: ") != std::string::npos || text.starts_with("warpsmith: ");
}

}  // namespace

absl::Status ProtectFromLibFuzzer(const std::vector<std::string>& words, HashOfUnit hash) {
  std::map<std::string, std::string> flags;
  std::vector<Path> inputs;
  for (const std::string& word : words) {
    if (!word.starts_with('-')) inputs.emplace_back(word);
    if (const size_t equals = word.find('='); word.starts_with('-') && equals != std::string::npos)
      flags[word.substr(1, equals - 1)] = word.substr(equals + 1);
  }
  if (!inputs.empty()) RETURN_IF_ERROR(CheckUnchanged(inputs[0] / "", hash));
  for (const char* kind : {"crash-", "leak-", "oom-", "timeout-", "slow-unit-"})
    RETURN_IF_ERROR(CheckUnchanged(flags["artifact_prefix"] + kind, hash));
  const OutputKind unit = {.writer = "libFuzzer", .resembles = ResemblesUnit};
  std::map<Path, OutputKind> outputs;
  if (const Path exact = flags["exact_artifact_path"]; !exact.empty()) outputs[exact] = unit;
  if (!flags["minimize_crash"].empty() && flags["exact_artifact_path"].empty()) {
    const Path start = flags["artifact_prefix"] + "minimized-from-";
    for (const Path& file : FilesNamedByHash(start)) outputs[file] = unit;
  }
  if (const Path control = flags["merge_control_file"]; !control.empty())
    outputs[control] = {.writer = "libFuzzer", .resembles = ResemblesControlFile};
  for (uint64_t job = 0; job < ParseUnsigned(flags["jobs"]).value_or(0); ++job) {
    if (const Path log = Cat("fuzz-", job, ".log"); Exists(log))
      outputs[log] = {.writer = "libFuzzer", .resembles = ResemblesLog};
  }
  for (const auto& [file, kind] : outputs) RETURN_IF_ERROR(CheckOutput(file, kind));
  for (const auto& [file, kind] : outputs) {
    const std::string old = IsFile(file) ? ReadFile(file).value_or("") : "";
    if (!old.empty()) RETURN_IF_ERROR(KeepCopy(file, old));
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
