// The commands that take one kernel: run, check and reduce.

#include <unistd.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "fuzz/commands.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/ws_format.h"
#include "oracles/compare.h"
#include "triage/reduce/ptx_reducer.h"

namespace warpsmith {
namespace {

using Json = nlohmann::ordered_json;

void Print(const Json& json) {
  std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

struct Row {
  size_t toolchain;
  Build build;
  Verdict verdict;
};

// Stops at the first bug if `until_bug`.
absl::StatusOr<std::vector<Row>> ExamineBuilds(KernelFile& file, bool until_bug) {
  RETURN_IF_ERROR(file.lab.AddCompilers());
  std::vector<Row> rows;
  for (size_t toolchain = 0; toolchain < file.lab.toolchains.size(); ++toolchain) {
    for (const Build& build : file.AllBuilds()) {
      // A bare ptxas takes the PTX route only.
      const bool optional = !file.subject.ptx.empty() && !file.build_was_given;
      if (build.route == Route::kCuda && optional &&
          !file.lab.toolchains[toolchain].compiles_cuda())
        continue;
      if (build.level > Level::kDebug && build != file.build &&
          !file.lab.toolchains[toolchain].has_fast_compile)
        continue;
      ASSIGN_OR_RETURN(Verdict verdict, Examine(file.lab.testbed(toolchain), file.subject, build));
      rows.push_back({toolchain, build, std::move(verdict)});
      if (until_bug && rows.back().verdict.is_bug()) return rows;
    }
  }
  const auto refused = [](const Row& row) {
    return !row.verdict.built && row.verdict.kind == Verdict::kDisputed;
  };
  if (!file.test && std::ranges::all_of(rows, refused))
    return BadInput("no build accepts the kernel:\n", rows[0].verdict.detail);
  return rows;
}

// A bug outranks a dispute, and that a pass. A build that could not be judged counts only if all
// are so.
const Row& Worst(const std::vector<Row>& rows) {
  const auto rank = [](const Row& row) {
    const Verdict::Kind kind = row.verdict.kind;
    if (kind == Verdict::kNotJudged) return -2;
    return kind == Verdict::kCompiledOnly ? -1 : std::min<int>(kind, Verdict::kWrongCode);
  };
  return *std::ranges::max_element(rows, {}, rank);
}

}  // namespace

absl::StatusOr<ExitStatus> RunCommand(KernelFile& file, size_t input_set, bool json) {
  const Subject& subject = file.subject;
  if (input_set > subject.launches.size())
    return BadInput("--input-set: the file has only ", subject.launches.size());
  const Buffers& expected = subject.expected[input_set - 1];
  std::vector<Bytes> buffers;
  for (const Cells& cells : expected) buffers.push_back(BitsOf(cells));
  if (file.lab.gpu || (file.build_was_given && file.build.route == Route::kCuda)) {
    RETURN_IF_ERROR(file.lab.AddCompilers());
    ASSIGN_OR_RETURN(Observation seen, file.lab.testbed().Observe(
                                           subject.Source(file.build.route), file.build,
                                           std::span(subject.launches).subspan(input_set - 1, 1)));
    if (seen.compiled.outcome == Compiled::kReject)
      return BadInput("it does not build:\n", seen.compiled.log);
    if (seen.results.empty() || seen.results[0].outcome != RunResult::kOk) {
      return absl::FailedPreconditionError(
          Cat("it does not run, and `warpsmith check` will say who is at fault: ",
              seen.results.empty() ? seen.compiled.log : seen.results[0].message));
    }
    buffers = std::move(seen.results[0].buffers);
  }
  std::vector<std::string> lines;
  lines.reserve(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) lines.push_back(MaskedHex(expected[i], buffers[i]));
  if (json) {
    Print({{"on", file.lab.gpu ? "gpu" : "cpu"}, {"buffers", lines}});
  } else {
    for (const std::string& line : lines) std::cout << line << '\n';
  }
  return kExitOk;
}

absl::StatusOr<ExitStatus> CheckCommand(KernelFile& file, bool json) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ExamineBuilds(file, false));
  const Verdict& worst = Worst(rows).verdict;
  Json builds = Json::array();
  for (const auto& [toolchain, build, verdict] : rows) {
    const std::string& version = file.lab.toolchains[toolchain].version;
    builds.push_back({{"toolchain", version},
                      {"build", ToString(build)},
                      {"verdict", verdict.name()},
                      {"detail", verdict.detail},
                      {"agrees", verdict.agrees}});
    if (!json)
      std::cout << absl::StreamFormat("%-8s %-34s %s\n", version, ToString(build), verdict.name());
  }
  if (json) {
    Print({{"verdict", worst.name()},
           {"detail", worst.detail},
           {"on", file.lab.gpu ? "gpu" : "cpu"},
           {"builds", builds}});
  } else {
    std::cout << "\nverdict: " << worst.name() << '\n';
    if (!worst.detail.empty()) std::cout << worst.detail << '\n';
    if (!worst.agrees.empty())
      std::cout << "right in: " << absl::StrJoin(worst.agrees, "; ") << '\n';
  }
  if (!file.lab.gpu) std::cerr << kNeedsGpuNotice << '\n';
  if (worst.is_bug()) return kExitBugFound;
  return worst.kind <= Verdict::kCompiledOnly ? kExitOk : kExitCannotJudge;
}

absl::StatusOr<ExitStatus> ReduceCommand(KernelFile& file, const std::string& output, bool json) {
  if (!file.test && file.subject.ptx.empty())
    return BadInput("reduce takes a .ws or .ptx file; for a .cu file, reduce its PTX");
  const Path folder = std::filesystem::absolute(output).parent_path();
  if (access(folder.c_str(), W_OK) != 0) return SystemError("write in " + folder.string());
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ExamineBuilds(file, true));
  const auto& [toolchain, build, verdict] = Worst(rows);
  if (!verdict.is_failure()) {
    return BadInput("there is nothing to reduce: no build fails",
                    file.lab.gpu ? "" : Cat(" (", kNeedsGpuNotice, ")"));
  }
  std::cerr << "reducing: " << verdict.name() << " with " << ToString(build) << '\n';
  const Testbed testbed = file.lab.testbed(toolchain);
  Json summary = {{"verdict", verdict.name()}, {"build", ToString(build)}, {"output", output}};
  std::string text;
  if (file.test) {
    file.test->build = build;
    ASSIGN_OR_RETURN(const Failure reduced,
                     Reduce(testbed, {*file.test, verdict}, absl::InfiniteFuture()));
    summary["build"] = ToString(reduced.test.build);
    summary["operations"] = CountOperations(reduced.test.program);
    text = PrintCase(reduced.test);
  } else {
    ASSIGN_OR_RETURN(text, ReducePtx(testbed, file.subject, build, verdict));
  }
  RETURN_IF_ERROR(ReplaceFile(output, text));
  if (json) {
    Print(summary);
  } else {
    std::cout << "wrote " << output << ": " << verdict.name() << '\n';
  }
  return kExitOk;
}

}  // namespace warpsmith
