#include <iostream>

#include "fuzz/cli/commands/commands.h"
#include "ir/launch/launch_text.h"
#include "oracles/judge/compare.h"
#include "oracles/ptx_emulator/samples.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// What the emulator does not know may be a mistake in a .ptx file, and ptxas can tell.
absl::Status RefuseIfMistyped(KernelFile& file) {
  if (file.language != KernelFile::kPtx || !file.toolset.AddCompilers().ok())
    return absl::OkStatus();
  const ir::Build plain = file.build.At(ir::Level::kO0, ir::kPtxLanguage);
  ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(0, plain));
  ASSIGN_OR_RETURN(const runtime::Compiled compiled,
                   file.toolset.compilers[0].Assemble(subject->ptx, plain));
  if (compiled.outcome != runtime::Compiled::kReject) return absl::OkStatus();
  return BadInput(file.name, ": ptxas refuses it:\n", compiled.log);
}

// Gives the result of a launch that ran to its end.
absl::StatusOr<runtime::RunResult> BuildAndRun(const oracles::Testbed& testbed,
                                               const std::string& source, const ir::Build& build,
                                               const ir::Launch& launch) {
  ASSIGN_OR_RETURN(oracles::Observation seen, testbed.Observe(source, build, {&launch, 1}));
  if (seen.compiled.outcome == runtime::Compiled::kReject)
    return BadInput("it does not build:\n", seen.compiled.log);
  if (!seen.results.empty() && seen.results[0].outcome == runtime::RunResult::kRefused)
    return absl::FailedPreconditionError("it was not run: " + seen.results[0].message);
  if (seen.results.empty() || seen.results[0].outcome != runtime::RunResult::kOk) {
    return absl::FailedPreconditionError(
        Cat("it does not run, and `warpsmith check` will say who is at fault: ",
            seen.results.empty() ? seen.compiled.log : seen.results[0].message));
  }
  if (!seen.results[0].others.empty())
    std::cerr << "a GPU may give another result: " << seen.results[0].others[0].cause << '\n';
  return std::move(seen.results[0]);
}

// With the bits that every execution has. Only if that is beyond the emulator, as a lock is, with
// those that all its samples have.
absl::StatusOr<std::shared_ptr<const oracles::Subject>> SubjectToRun(
    KernelFile& file, std::optional<size_t> toolchain) {
  for (ir::Launch& launch : file.launches) launch.samples = 0;
  absl::StatusOr<std::shared_ptr<const oracles::Subject>> subject =
      file.SubjectFor(toolchain, file.build);
  if (file.test ||
      (subject.ok()
           ? (*subject)->doubt.ok()
           : !file.guessed && !Contains(std::string(subject.status().message()), "a race")))
    return subject;
  subject = nullptr;
  for (ir::Launch& launch : file.launches) launch.samples = oracles::kMostSamples;
  return file.SubjectFor(toolchain, file.build);
}

// "gpu" or "sass" for the machine code, and "cpu" for the PTX.
std::string WhereItRuns(const Toolset& toolset) {
  if (toolset.gpu) return "gpu";
  const bool stands_in = toolset.gave_up_gpu && toolset.WhyNothingRuns(toolset.arch).empty();
  return toolset.options.on == "sass" || stands_in ? "sass" : "cpu";
}

}  // namespace

CommandResult RunCommand(KernelFile& file, size_t input_set, bool json) {
  const std::string on = WhereItRuns(file.toolset);
  const bool builds = on != "cpu" || (file.build_was_given && file.build.has_front_end());
  if (builds) RETURN_IF_ERROR(file.toolset.AddCompilers());
  if (!file.test && file.launches.size() >= input_set && input_set == 1) file.launches.resize(1);
  ASSIGN_OR_RETURN(const auto subject,
                   SubjectToRun(file, builds ? std::optional<size_t>(0) : std::nullopt));
  if (!subject->doubt.ok()) {
    RETURN_IF_ERROR(RefuseIfMistyped(file));
    return WithContext(subject->doubt, file.name);
  }
  if (input_set > subject->launches.size())
    return BadInput("--input-set: the file has only ", subject->launches.size());
  const ir::Launch& launch = subject->launches[input_set - 1];
  if (file.guessed) std::cerr << "launch: " << LaunchText(launch) << '\n';
  oracles::Buffers expected = subject->expected[input_set - 1];
  std::vector<Bytes> buffers;
  for (const oracles::Cells& cells : expected) buffers.push_back(oracles::BitsOf(cells));
  if (builds) {
    oracles::Testbed testbed = file.toolset.testbed();
    if (on == "cpu") testbed.executors.clear();
    ASSIGN_OR_RETURN(runtime::RunResult result,
                     BuildAndRun(testbed, subject->Source(file.build), file.build, launch));
    buffers = std::move(result.buffers);
    expected = oracles::WithOpenBits(std::move(expected), result.open);
  }
  const auto hex = [&](size_t i) {
    const std::string end = i < file.unused_ends.size() ? ToHex(file.unused_ends[i]) : "";
    // A variable that this build lacks is empty.
    return buffers[i].empty() ? "" : oracles::MaskedHex(expected[i], buffers[i]) + end;
  };
  Json report = {{"on", on}, {"buffers", Json::array()}};
  for (size_t i = 0; i < launch.buffer_count(); ++i) {
    if (json) report["buffers"].push_back(hex(i));
    if (!json) std::cout << hex(i) << '\n';
  }
  for (size_t i = 0; i < launch.variables.size(); ++i) {
    const size_t output = launch.buffer_count() + i;
    if (oracles::CountBits({&expected[output], 1}).written == 0) continue;
    report["variables"][launch.variables[i].name] = hex(output);
    if (!json) std::cerr << launch.OutputName(output) << ": " << hex(output) << '\n';
  }
  if (launch.printed_bytes > 0 && launch.print_order != ir::PrintOrder::kAnyLetters &&
      expected.back()[0].open == 0) {
    const std::string printed(buffers.back().begin(), std::ranges::find(buffers.back(), 0));
    report["printed"] = printed;
    if (!json) std::cerr << printed;
  }
  if (file.guessed) report["launch"] = LaunchFlags(launch);
  if (json) PrintJson(report);
  return kExitOk;
}

}  // namespace warpsmith::fuzz
