#include "fuzz/check/inline_headers.h"
#include "fuzz/cli/commands/commands.h"
#include "runtime/cubin/disassembler.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/title.h"
#include "triage/export/export.h"
#include "triage/reduce/python_reducer.h"

namespace warpsmith::fuzz {
namespace {

// The good build may need those that the bad one does not.
absl::Status ShrinkHelpers(const runtime::Compiler& compiler, triage::Exhibit& exhibit) {
  std::string& source = exhibit.subject.Source(exhibit.bad);
  ASSIGN_OR_RETURN(std::string smaller, triage::WithoutIdleHelpers(source, compiler, exhibit.bad));
  if (exhibit.good && exhibit.good->source.empty()) exhibit.good->source = source;
  source = std::move(smaller);
  return absl::OkStatus();
}

bool IsPython(const ir::Build& build) { return build.language->extension == ".py"; }

absl::StatusOr<routes::Reproducer> ExportFile(const Target& target, const Path& output) {
  ASSIGN_OR_RETURN(KernelFile file, OpenFile(target));
  ASSIGN_OR_RETURN(const Examination failing, FindFailure(file, "export"));
  const oracles::Verdict& verdict = failing.verdict;
  if (!verdict.is_bug())
    return absl::FailedPreconditionError(
        Cat(file.name, " is disputed, so it shows no bug: ", verdict.detail));
  const oracles::Testbed testbed = file.toolset.testbed(failing.toolchain);
  const triage::Configuration config{file.toolset.toolchains[failing.toolchain], testbed};
  const bool is_on_gpu = testbed.Reaches(runtime::Executor::kHardware, failing.build);
  triage::FindingDetails details{
      .finding = {.shown_by = triage::ShownByOf(verdict)},
      .reduced = {.verdict = verdict},
      .environment = {config.toolchain, is_on_gpu ? file.toolset.gpu_info() : std::nullopt}};
  triage::Explanation& explanation = details.explanation;
  if (file.test) {
    details.reduced.test = *file.test;
    details.reduced.test.build = failing.build;
    ASSIGN_OR_RETURN(
        const triage::Study study,
        StudyFailure(testbed, file.toolset.configs(), details.reduced, file.toolset.nvdisasm));
    ASSIGN_OR_RETURN(explanation, Explain(config, details.reduced, study,
                                          runtime::FindDisassembler(file.toolset.toolchains)));
  } else {
    explanation.title = Cat(verdict.name(), " in ", Path(file.name).filename().string());
    if (!verdict.cause.empty()) Append(explanation.title, ": it ", triage::HazardText(verdict));
    ASSIGN_OR_RETURN(explanation.versions,
                     TryEachToolchain(file, failing.build, verdict, triage::kRunsOfAVersion));
    ASSIGN_OR_RETURN(explanation.good,
                     triage::FindGoodBuild(testbed, *failing.subject, failing.build, verdict));
    RETURN_IF_ERROR(ExplainMachineCode(testbed, *failing.subject, failing.build, verdict,
                                       runtime::FindDisassembler(file.toolset.toolchains),
                                       explanation));
  }
  triage::Exhibit exhibit{explanation.title, *failing.subject, failing.build,
                          verdict,           explanation.good, file.toolset.options.nvrtc_options};
  exhibit.toolchain = config.toolchain;
  if (file.language == KernelFile::kCuda)
    InlineHeaders(exhibit.subject.source, exhibit.user_options);
  if (file.test && IsPython(failing.build))
    RETURN_IF_ERROR(ShrinkHelpers(*testbed.compiler, exhibit));
  return Export(exhibit, details, output, target.kernel.file);
}

absl::StatusOr<routes::Reproducer> ExportFinding(Target target, const Path& output) {
  ASSIGN_OR_RETURN(const auto found,
                   OpenFinding(target.kernel.file, target.id, triage::Store::kRead));
  const auto& [finding, reduced, original, environment, explanation, kernel] = found.details;
  const Path folder = Path(target.kernel.file) / finding.folder;
  if (!reduced.verdict.is_bug())
    return absl::FailedPreconditionError(Cat(finding.id, " is disputed, so it shows no bug"));
  const ir::Build& build = reduced.test.build;
  oracles::Subject subject;
  if (kernel) {
    ASSIGN_OR_RETURN(KernelFile file, OpenFile(TargetOfCase(target, found.details)));
    RETURN_IF_ERROR(file.toolset.AddCompilers());
    ASSIGN_OR_RETURN(const auto given, file.SubjectFor(0, build));
    subject = *given;
  } else {
    ASSIGN_OR_RETURN(subject, oracles::MakeSubject(reduced.test));
    // A later release may print the case in another way.
    ASSIGN_OR_RETURN(subject.Source(build),
                     ReadFile(folder / Cat("kernel", build.language->extension)));
  }

  if (explanation.versions.empty()) {
    // The sweep and format 1 stored no good build, so it is looked for now.
    Target file = target;
    file.kernel = {folder / "case.ws", finding.build};
    if (const absl::StatusOr<routes::Reproducer> afresh = ExportFile(file, output); afresh.ok())
      return afresh;
  }
  triage::Exhibit exhibit{finding.title, subject, reduced.test.build, reduced.verdict,
                          explanation.good};
  exhibit.toolchain = environment.toolchain;
  if (finding.from_cpp) {
    ASSIGN_OR_RETURN(exhibit.from_cpp, ReadFile(folder / "from_cpp.cu"));
  }
  if (!kernel && IsPython(build)) {
    // A finding is also exported where its toolchain is not installed.
    target.toolset.toolchains = {environment.toolchain.selector};
    absl::StatusOr<KernelFile> file = OpenFile(TargetOfCase(target, found.details));
    if (file.ok() && file->toolset.AddCompilers().ok())
      RETURN_IF_ERROR(ShrinkHelpers(*file->toolset.testbed(0).compiler, exhibit));
  }
  return Export(exhibit, found.details, output);
}

}  // namespace

CommandResult ExportCommand(const Target& target, const std::string& output, bool json) {
  RETURN_IF_ERROR(CheckFolder(output));
  ASSIGN_OR_RETURN(const routes::Reproducer made,
                   target.id.empty() ? ExportFile(target, output) : ExportFinding(target, output));
  if (!made.good) std::cerr << "no build is known that gets it right\n";
  const Json report = {{"output", output},
                       {"bad_command", made.bad.build},
                       {"good_command", made.good ? made.good->build : ""}};
  return Answer(
      json, report,
      Cat("wrote ", made.main_file, " and report.md in ", output, "\nbad:  ", made.bad.both(), "\n",
          made.good ? Cat("good: ", made.good->both(), "\n") : ""));
}

}  // namespace warpsmith::fuzz
