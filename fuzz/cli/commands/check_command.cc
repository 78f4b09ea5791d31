#include "fuzz/check/check_report.h"
#include "fuzz/cli/commands/commands.h"
#include "fuzz/suite/suite_report.h"
#include "support/output_file.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr OutputKind kCheckJunit = {"warpsmith check", "<!--", "-->"};

CommandResult Conclude(std::span<const Json> reports, const std::string& junit) {
  if (!junit.empty()) RETURN_IF_ERROR(WriteOutput(junit, SuiteJunit(reports), kCheckJunit));
  const Json& worst = WorstOf(reports);
  if (worst.value("is_bug", false)) return kExitBugFound;
  if (worst["verdict"] == "pass") return kExitOk;
  return absl::FailedPreconditionError(
      Cat(worst.value("file", ""), ": ", Split(worst.value("detail", ""), '\n')[0]));
}

CommandResult CheckOne(KernelFile& file, const std::string& junit, bool json) {
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, false));
  RETURN_IF_ERROR(ConfirmIfFinding(file));
  const Json report = JsonReport(file, examinations);
  json ? PrintJson(report) : PrintReport(file, examinations);
  return Conclude({&report, 1}, junit);
}

}  // namespace

CommandResult CheckCommand(const CheckOptions& options, KernelOptions kernel,
                           ToolsetOptions toolset, bool json) {
  if (!options.junit.empty()) RETURN_IF_ERROR(CheckOutput(options.junit, kCheckJunit));
  toolset.all_toolchains = true;
  const std::vector<std::string>& paths = options.suite.paths;
  if (paths.size() == 1 && !IsFolder(paths[0]) && Path(paths[0]).filename() != kCompileCommands) {
    kernel.file = paths[0];
    kernel.counts_all_code = kernel.launch.arguments.empty();
    absl::StatusOr<KernelFile> file = KernelFile::Load(kernel, toolset);
    const absl::StatusOr<ExitStatus> one =
        file.ok() ? CheckOne(*file, options.junit, json) : file.status();
    if (!file.ok() && !options.junit.empty() && !absl::IsInvalidArgument(one.status())) {
      const Json report = Unjudged(paths[0], kernel.launch.kernel, "", one.status().message());
      RETURN_IF_ERROR(WriteOutput(options.junit, SuiteJunit({&report, 1}), kCheckJunit));
    }
    // One launch does not fit kernels of several names.
    if (!ptx::IsAmbiguous(file.status()) ||
        (!kernel.launch.arguments.empty() && kernel.launch.kernel.empty()))
      return one;
  }
  ASSIGN_OR_RETURN(const std::vector<Json> reports, CheckSuite(options.suite, kernel, toolset));
  Answer(json, SuiteJson(reports), SuiteText(reports));
  return Conclude(reports, options.junit);
}

}  // namespace warpsmith::fuzz
