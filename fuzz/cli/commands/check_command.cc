#include <algorithm>
#include <iostream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "fuzz/cli/commands/commands.h"
#include "ir/launch/launch_text.h"
#include "oracles/judge/compare.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/shown_by.h"

namespace warpsmith::fuzz {
namespace {

// A row for each build and a column for each toolchain, oldest first.
std::string Table(const KernelFile& file, const std::vector<Examination>& examinations) {
  const Toolset& toolset = file.toolset;
  std::set<size_t> tried;
  for (const Examination& one : examinations) tried.insert(one.toolchain);
  std::vector<size_t> order(tried.begin(), tried.end());
  std::ranges::sort(order, {}, [&](size_t i) {
    const runtime::Toolchain& one = toolset.toolchains[i];
    return std::tuple(one.kind, runtime::VersionNumbers(one.version), i);
  });
  std::vector<std::vector<std::string>> rows = {{"build"}};
  for (const size_t toolchain : order) rows[0].push_back(toolset.toolchains[toolchain].name());
  for (const Examination& one : examinations) {
    const std::string build = file.Words(one.build);
    auto row = std::ranges::find(rows, build, [](const auto& cells) { return cells[0]; });
    if (row == rows.end()) row = rows.emplace(rows.end(), order.size() + 1, "-");
    (*row)[0] = build;
    (*row)[1 + std::ranges::find(order, one.toolchain) - order.begin()] = one.verdict.name();
  }
  std::vector<std::string> lines(rows.size());
  for (size_t column = 0; column <= order.size(); ++column) {
    size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row[column].size());
    for (size_t i = 0; i < rows.size(); ++i)
      absl::StrAppendFormat(&lines[i], "%-*s", width + 2, rows[i][column]);
  }
  for (std::string& line : lines) absl::StripTrailingAsciiWhitespace(&line);
  return absl::StrJoin(lines, "\n") + "\n";
}

// Nothing if the right result stores nothing.
std::optional<double> CheckedShare(const oracles::Subject& subject) {
  oracles::BitCounts bits;
  for (const oracles::Buffers& buffers : subject.expected) {
    const oracles::BitCounts more = oracles::CountBits(buffers);
    bits = {bits.written + more.written, bits.checked + more.checked};
  }
  if (bits.written == 0) return std::nullopt;
  return static_cast<double>(bits.checked) / static_cast<double>(bits.written);
}

// What showed the failure, for a person.
std::string WitnessOf(const Examination& one) {
  const triage::ShownBy shown_by = triage::ShownByOf(one.verdict);
  if (shown_by == triage::ShownBy::kCompiler) return "the compiler";
  if (shown_by == triage::ShownBy::kHardware) return "the GPU";
  if (shown_by == triage::ShownBy::kEmulator) return "the PTX emulator";
  return Cat("only the SASS interpreter; `check` on a GPU that runs ", one.build.arch.name(),
             " would confirm it");
}

// Of the builds that passed, the targets that no GPU ran.
std::set<std::string> InterpretedTargets(const KernelFile& file,
                                         const std::vector<Examination>& examinations) {
  std::set<std::string> targets;
  for (const Examination& one : examinations) {
    if (one.verdict.kind == oracles::Verdict::kPass &&
        !file.toolset.testbed(one.toolchain).Reaches(runtime::Executor::kHardware, one.build))
      targets.insert(one.build.arch.name());
  }
  return targets;
}

void PrintText(const KernelFile& file, const std::vector<Examination>& examinations,
               const Examination& worst) {
  const oracles::Verdict& verdict = worst.verdict;
  const oracles::Subject& subject = *worst.subject;
  std::cout << Table(file, examinations) << "\nverdict: " << verdict.name() << '\n';
  if (verdict.kind != oracles::Verdict::kPass)
    std::cout << "first in: " << file.toolset.toolchains[worst.toolchain].name() << ", "
              << file.Words(worst.build) << '\n';
  if (!StageOf(verdict).empty()) std::cout << "stage at fault: " << StageOf(verdict) << '\n';
  if (verdict.is_failure()) std::cout << "shown by: " << WitnessOf(worst) << '\n';
  if (const std::set<std::string> interpreted = InterpretedTargets(file, examinations);
      verdict.kind == oracles::Verdict::kPass && !interpreted.empty())
    std::cout << "ran on the SASS interpreter, and on no GPU: " << absl::StrJoin(interpreted, ", ")
              << '\n';
  if (!verdict.detail.empty()) std::cout << verdict.detail << '\n';
  if (!verdict.agrees.empty())
    std::cout << "right in: " << absl::StrJoin(verdict.agrees, "; ") << '\n';
  if (file.guessed && !subject.launches.empty()) {
    std::cout << "launch: " << LaunchText(subject.launches[verdict.launch]) << "\n(one of "
              << subject.launches.size() << " that were guessed and tried)\n";
  }
  const std::optional<double> share = CheckedShare(subject);
  if (share && subject.doubt.ok() && verdict.kind != oracles::Verdict::kCompiledOnly)
    std::cout << absl::StreamFormat("checked: %.1f%% of the bits that it writes\n", 100 * *share);
  if (!subject.doubt.ok() && !subject.launches.empty())
    std::cout << "the evidence is weaker: builds were compared with each other, as "
              << subject.doubt.message() << '\n';
}

void PrintAsJson(const KernelFile& file, const std::vector<Examination>& examinations,
                 const Examination& worst) {
  const oracles::Subject& subject = *worst.subject;
  Json report = {{"verdict", worst.verdict.name()},
                 {"detail", worst.verdict.detail},
                 {"stage", StageOf(worst.verdict)},
                 {"on", file.toolset.gpu ? "gpu" : "cpu"},
                 {"checked_bit_share", worst.verdict.kind == oracles::Verdict::kCompiledOnly
                                           ? 0
                                           : CheckedShare(subject).value_or(0)},
                 {"builds", Json::array()}};
  if (worst.verdict.is_failure())
    report["shown_by"] = triage::Name(triage::ShownByOf(worst.verdict));
  if (file.guessed && !subject.launches.empty())
    report["launch"] = LaunchFlags(subject.launches[worst.verdict.launch]);
  if (!subject.doubt.ok()) report["weaker_evidence"] = subject.doubt.message();
  for (const Examination& one : examinations) {
    report["builds"].push_back({{"toolchain", file.toolset.toolchains[one.toolchain].name()},
                                {"build", file.Words(one.build)},
                                {"verdict", one.verdict.name()},
                                {"detail", one.verdict.detail},
                                {"agrees", one.verdict.agrees}});
    if (one.verdict.is_failure())
      report["builds"].back()["shown_by"] = triage::Name(triage::ShownByOf(one.verdict));
  }
  PrintJson(report);
}

}  // namespace

CommandResult CheckCommand(KernelFile& file, bool json) {
  ASSIGN_OR_RETURN(const std::vector<Examination> examinations, ExamineFile(file, false));
  RETURN_IF_ERROR(ConfirmIfFinding(file));
  const Examination& worst = Worst(examinations);
  (json ? PrintAsJson : PrintText)(file, examinations, worst);
  if (worst.verdict.is_bug()) return kExitBugFound;
  if (worst.verdict.kind == oracles::Verdict::kPass) return kExitOk;
  return absl::FailedPreconditionError(Cat(file.name, ": ", Split(worst.verdict.detail, '\n')[0]));
}

}  // namespace warpsmith::fuzz
