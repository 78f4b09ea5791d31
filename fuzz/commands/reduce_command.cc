#include <unistd.h>

#include <iostream>

#include "absl/time/clock.h"
#include "fuzz/commands/commands.h"
#include "fuzz/examination.h"
#include "fuzz/json.h"
#include "fuzz/target.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/ws_format.h"
#include "oracles/foreign/reference.h"
#include "runtime/launch_text.h"
#include "runtime/parallel.h"
#include "triage/reduce/ptx_edit.h"
#include "triage/reduce/ptx_reducer.h"
#include "triage/reduce/source_reducer.h"

namespace warpsmith {
namespace {

// C-Vise can go on for hours. For a fault of ptxas it is only a second reproducer.
constexpr absl::Duration kSourceTime = absl::Minutes(10);
constexpr absl::Duration kSourceTimeBesidePtx = absl::Minutes(1);

class FileReducer {
 public:
  FileReducer(KernelFile& file, const Examination& failing, absl::Duration duration)
      : file_(file),
        failing_(failing),
        toolchain_(file.lab.toolchains[failing.toolchain]),
        testbed_(file.lab.testbed(failing.toolchain)),
        duration_(duration),
        deadline_(absl::Now() + duration) {}

  absl::StatusOr<Json> Run(const Path& output) {
    summary_ = {{"verdict", verdict().name()},
                {"build", ToString(failing_.build)},
                {"toolchain", toolchain_.name()},
                {"output", output}};
    if (file_.test) RETURN_IF_ERROR(WriteCase(*file_.test, output));
    if (file_.language == KernelFile::kPtx)
      RETURN_IF_ERROR(WritePtx({*failing_.subject, verdict()}, failing_.build, output));
    if (file_.language == KernelFile::kCuda) RETURN_IF_ERROR(WriteCudaAndPtx(output));
    return std::move(summary_);
  }

 private:
  const Verdict& verdict() const { return failing_.verdict; }

  std::string Heading(const Build& build, std::span<const Launch> launches) {
    for (const Launch& launch : launches) summary_["launch"] = LaunchFlags(launch);
    return Cat("// ", verdict().name(), " with ", toolchain_.title(), ", ", ToString(build), "\n",
               launches.empty() ? "" : LaunchComment(launches[0]));
  }

  absl::Status WriteCase(Case test, const Path& output) {
    test.build = failing_.build;
    ASSIGN_OR_RETURN(const Failure reduced, Reduce(testbed_, {test, verdict()}, deadline_));
    summary_["build"] = ToString(reduced.test.build);
    summary_["operations"] = CountOperations(reduced.test);
    return ReplaceFile(output, PrintCase(reduced.test));
  }

  absl::Status WritePtx(PtxFailure failure, const Build& build, const Path& output) {
    ASSIGN_OR_RETURN(const PtxFailure reduced,
                     ReducePtx(testbed_, std::move(failure),
                               {build, file_.kernel, AllowedCores(), deadline_, !file_.guessed}));
    ASSIGN_OR_RETURN(const PtxText ptx, PtxText::Read(reduced.subject.ptx));
    summary_["instructions"] = ptx.lines().size() + ptx.module().functions.size();
    return ReplaceFile(output, Heading(build, reduced.subject.launches) + ptx.text());
  }

  std::vector<Launch> FailingLaunch() const {
    const std::vector<Launch>& launches = failing_.subject->launches;
    return launches.empty() ? launches : std::vector{launches[verdict().launch]};
  }

  absl::Status WriteCompiledPtx(const Path& output) {
    const Build build = failing_.build.PtxasPart();
    Subject subject{.ptx = verdict().ptx, .launches = FailingLaunch()};
    if (!subject.launches.empty())
      RETURN_IF_ERROR(
          WithContext(SetReference(testbed_, build, subject.ptx, subject), "in its compiled PTX"));
    ASSIGN_OR_RETURN(Verdict as_ptx, Examine(testbed_, subject, build));
    if (!as_ptx.is_failure())
      return absl::FailedPreconditionError("its PTX does not fail by itself");
    return WritePtx({std::move(subject), std::move(as_ptx)}, build, output);
  }

  absl::StatusOr<std::string> ShrinkSource(absl::Duration usual) const {
    const LabOptions& lab = file_.lab.options;
    const bool needs_gpu = verdict().built && verdict().stage != Stage::kFrontEnd;
    const bool on_gpu = needs_gpu || toolchain_.kind == Toolchain::kDriver ||
                        (verdict().built && !failing_.subject->doubt.ok());
    SourceReduction how{
        {lab.worker, "check", "--on", on_gpu ? "gpu" : "cpu", "--build", ToString(failing_.build),
         "--toolchain", toolchain_.selector, "--compile-timeout", Cat(lab.compile_seconds),
         "--kernel-timeout", Cat(lab.kernel_seconds)},
        FailingLaunch(),
        verdict().name(),
        on_gpu ? 1 : AllowedCores(),
        duration_ == absl::InfiniteDuration() ? usual : deadline_ - absl::Now()};
    for (const std::string& option : lab.nvrtc_options)
      how.check.push_back("--nvrtc-option=" + option);
    std::cerr << "shrinking the source with C-Vise, for at most "
              << absl::Trunc(how.duration, absl::Seconds(1)) << '\n';
    return ReduceSource(file_.text, how);
  }

  absl::Status WriteCudaAndPtx(const Path& output) {
    const bool in_ptxas = verdict().stage != Stage::kFrontEnd;
    if (output.extension() == ".ptx") {
      if (!in_ptxas)
        return BadInput(
            "the fault is in the front end, so it has no PTX to reduce; write to a .cu file");
      return WriteCompiledPtx(output);
    }
    if (in_ptxas) {
      const Path beside = Cat(output.string(), ".ptx");
      RETURN_IF_ERROR(WriteCompiledPtx(beside));
      summary_["ptx_output"] = beside;
      std::cerr << "wrote " << beside.string() << ", the reduced PTX\n";
    }
    absl::StatusOr<std::string> source =
        ShrinkSource(in_ptxas ? kSourceTimeBesidePtx : kSourceTime);
    if (in_ptxas && absl::IsNotFound(source.status())) {
      std::cerr << source.status().message() << "; the source stays as it was\n";
      source = file_.text;
    }
    RETURN_IF_ERROR(source.status());
    return ReplaceFile(output, Heading(failing_.build, FailingLaunch()) + *source);
  }

  KernelFile& file_;
  const Examination& failing_;
  const Toolchain& toolchain_;
  Testbed testbed_;
  absl::Duration duration_;
  absl::Time deadline_;
  Json summary_;
};

}  // namespace

absl::StatusOr<ExitStatus> ReduceCommand(KernelFile& file, const ReduceOptions& options,
                                         bool json) {
  ASSIGN_OR_RETURN(const absl::Duration duration, ParseDuration(options.duration));
  const Path folder = std::filesystem::absolute(options.output).parent_path();
  if (access(folder.c_str(), W_OK) != 0) return SystemError("write in " + folder.string());
  ASSIGN_OR_RETURN(const Examination failing, FindFailure(file, "reduce"));
  std::cerr << "reducing: " << failing.verdict.name() << " with "
            << file.lab.toolchains[failing.toolchain].name() << ", " << ToString(failing.build)
            << '\n';
  ASSIGN_OR_RETURN(const Json summary, FileReducer(file, failing, duration).Run(options.output));
  if (json) {
    PrintJson(summary);
  } else {
    std::cout << "wrote " << options.output << ": " << failing.verdict.name() << '\n';
  }
  return kExitOk;
}

}  // namespace warpsmith
