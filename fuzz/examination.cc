#include "fuzz/examination.h"

#include <algorithm>
#include <iostream>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/parallel.h"

namespace warpsmith {
namespace {

bool IsRefused(const Examination& one) {
  return !one.verdict.built && one.verdict.kind == Verdict::kDisputed;
}

absl::StatusOr<std::vector<Examination>> ExamineWith(KernelFile& file, size_t toolchain,
                                                     const std::vector<Build>& builds) {
  std::vector<Examination> examinations;
  for (const Build& build : builds) {
    ASSIGN_OR_RETURN(auto subject, file.SubjectFor(toolchain, build));
    examinations.push_back({toolchain, build, std::move(subject)});
  }
  RETURN_IF_ERROR(ParallelFor(examinations.size(), AllowedCores(), [&](size_t i) {
    Examination& one = examinations[i];
    ASSIGN_OR_RETURN(one.verdict, Examine(file.lab.testbed(toolchain), *one.subject, one.build));
    return absl::OkStatus();
  }));
  return examinations;
}

}  // namespace

absl::StatusOr<std::vector<Examination>> ExamineFile(KernelFile& file, bool until_bug) {
  RETURN_IF_ERROR(file.lab.AddCompilers());
  std::vector<Examination> all;
  absl::Status left_out;
  for (size_t toolchain = 0; toolchain < file.lab.toolchains.size(); ++toolchain) {
    const absl::StatusOr<std::vector<Build>> builds = file.BuildsFor(toolchain);
    left_out.Update(builds.status());
    if (!builds.ok()) {
      if (file.lab.toolchains.size() > 1)
        std::cerr << "left out: " << builds.status().message() << '\n';
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<Examination> some, ExamineWith(file, toolchain, *builds));
    std::ranges::move(some, std::back_inserter(all));
    if (until_bug && Worst(all).verdict.is_bug()) break;
  }
  if (all.empty()) return left_out;
  if (std::ranges::all_of(all, IsRefused)) {
    if (file.test) return all;
    return BadInput(file.name, ": ",
                    file.language == KernelFile::kPtx ? "ptxas refuses it" : "no build accepts it",
                    ":\n", all[0].verdict.detail);
  }
  // Another toolchain or way of linking takes it, so this one may rightly lack something that it
  // uses.
  for (Examination& one : all) {
    if (IsRefused(one)) one.verdict.kind = Verdict::kNotJudged;
  }
  return all;
}

const Examination& Worst(const std::vector<Examination>& examinations) {
  const auto rank = [](const Examination& one) {
    const Verdict::Kind kind = one.verdict.kind;
    if (kind == Verdict::kNotJudged) return -2;
    if (kind == Verdict::kCompiledOnly) return -1;
    // Of bugs, one in the build that people ship is the one to show.
    const bool ships = one.build == one.build.At(Level::kO3, one.build.route);
    return (2 * std::min<int>(kind, Verdict::kWrongCode)) + (ships ? 1 : 0);
  };
  return *std::ranges::max_element(examinations, {}, rank);
}

absl::Status RefuseIfMistyped(KernelFile& file) {
  if (file.language != KernelFile::kPtx || !file.lab.AddCompilers().ok()) return absl::OkStatus();
  const Build plain = file.build.At(Level::kO0, Route::kPtx);
  ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(0, plain));
  ASSIGN_OR_RETURN(const Compiled compiled, file.lab.compilers[0].Assemble(subject->ptx, plain));
  return compiled.outcome == Compiled::kReject
             ? BadInput(file.name, ": ptxas refuses it:\n", compiled.log)
             : absl::OkStatus();
}

}  // namespace warpsmith
