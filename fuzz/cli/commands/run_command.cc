#include <iostream>

#include "fuzz/cli/commands/commands.h"
#include "ir/launch/launch_text.h"
#include "oracles/judge/compare.h"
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

}  // namespace

CommandResult RunCommand(KernelFile& file, size_t input_set, bool json) {
  const bool builds = file.toolset.gpu || (file.build_was_given && file.build.has_front_end());
  if (builds) RETURN_IF_ERROR(file.toolset.AddCompilers());
  if (!file.test && file.launches.size() >= input_set && input_set == 1) file.launches.resize(1);
  ASSIGN_OR_RETURN(const auto subject,
                   file.SubjectFor(builds ? std::optional<size_t>(0) : std::nullopt, file.build));
  if (!subject->doubt.ok()) {
    RETURN_IF_ERROR(RefuseIfMistyped(file));
    return WithContext(subject->doubt, file.name);
  }
  if (input_set > subject->launches.size())
    return BadInput("--input-set: the file has only ", subject->launches.size());
  const ir::Launch& launch = subject->launches[input_set - 1];
  if (file.guessed) std::cerr << "launch: " << LaunchText(launch) << '\n';
  const oracles::Buffers& expected = subject->expected[input_set - 1];
  std::vector<Bytes> buffers;
  for (const oracles::Cells& cells : expected) buffers.push_back(oracles::BitsOf(cells));
  if (builds) {
    ASSIGN_OR_RETURN(
        oracles::Observation seen,
        file.toolset.testbed().Observe(subject->Source(file.build), file.build, {&launch, 1}));
    if (seen.compiled.outcome == runtime::Compiled::kReject)
      return BadInput("it does not build:\n", seen.compiled.log);
    if (seen.results.empty() || seen.results[0].outcome != runtime::RunResult::kOk) {
      return absl::FailedPreconditionError(
          Cat("it does not run, and `warpsmith check` will say who is at fault: ",
              seen.results.empty() ? seen.compiled.log : seen.results[0].message));
    }
    buffers = std::move(seen.results[0].buffers);
  }
  const auto hex = [&](size_t i) {
    const std::string end = i < file.unused_ends.size() ? ToHex(file.unused_ends[i]) : "";
    // A variable that this build lacks is empty.
    return buffers[i].empty() ? "" : oracles::MaskedHex(expected[i], buffers[i]) + end;
  };
  Json report = {{"on", file.toolset.gpu ? "gpu" : "cpu"}, {"buffers", Json::array()}};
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
