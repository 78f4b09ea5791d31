// The GPU hashes every chunk of every target. The host hashes each distinct conversion once, and
// only for a chunk whose hashes differ are the values fetched.

#include <atomic>

#include "oracles/judge/compare.h"
#include "oracles/sweep/sweep.h"
#include "oracles/sweep/sweep_kernel.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kTargetsInModule = 16;
constexpr uint64_t kChunksInTask = 32;

using Hashes = std::vector<uint64_t>;

// Each target's kernel is one of those in `module`, built by the cuda route: an instruction as
// inline PTX.
absl::StatusOr<std::vector<Hashes>> RunKernels(const Testbed& testbed,
                                               std::span<const SweepTarget> module,
                                               const std::vector<ir::Launch>& launches) {
  ir::Build build = module[0].build;
  build.language = &ir::kCudaLanguage;
  ASSIGN_OR_RETURN(const Observation seen, testbed.Observe(SweepSource(module), build, launches));
  if (!seen.compiled.ok())
    return absl::UnavailableError(
        Cat("the sweep of ", module[0].name(), " and on does not build:\n", seen.compiled.log));
  std::vector<Hashes> outputs;
  for (const runtime::RunResult& result : seen.results) {
    if (result.outcome != runtime::RunResult::kOk)
      return absl::UnavailableError(
          Cat("the sweep of ", module[0].name(), " and on fails: ", result.message));
    Hashes& words = outputs.emplace_back();
    for (size_t at = 0; at < result.buffers[0].size(); at += 8)
      words.push_back(ReadLittleEndian(std::span(result.buffers[0]).subspan(at, 8)));
  }
  return outputs;
}

std::span<const SweepTarget> ModuleOf(std::span<const SweepTarget> targets, size_t target) {
  const size_t first = target / kTargetsInModule * kTargetsInModule;
  return targets.subspan(first, std::min(kTargetsInModule, targets.size() - first));
}

absl::StatusOr<std::vector<Hashes>> HashOnGpu(const SweepSetup& setup,
                                              std::span<const SweepTarget> targets) {
  std::vector<Hashes> hashes(targets.size());
  const size_t modules = (targets.size() + kTargetsInModule - 1) / kTargetsInModule;
  std::atomic<int> done = 0;
  RETURN_IF_ERROR(ParallelFor(modules, setup.jobs, [&](size_t number) -> absl::Status {
    const size_t first = number * kTargetsInModule;
    const std::span<const SweepTarget> module = ModuleOf(targets, first);
    std::vector<ir::Launch> launches;
    for (const SweepTarget& target : module)
      launches.push_back(HashLaunch(HashPlan::Of(*target.op), static_cast<int>(launches.size())));
    ASSIGN_OR_RETURN(std::vector<Hashes> outputs, RunKernels(setup.testbed, module, launches));
    std::ranges::move(outputs, &hashes[first]);
    setup.progress("running on the GPU", ++done / static_cast<double>(modules));
    return absl::OkStatus();
  }));
  return hashes;
}

absl::Status HashOnHost(const SweepSetup& setup, std::span<const SweepTarget> targets,
                        HostHashes& hashes) {
  std::vector<std::pair<const HashPlan*, uint64_t>> tasks;
  for (const SweepTarget& target : targets) {
    const HashPlan plan = HashPlan::Of(*target.op);
    const auto [entry, is_new] = hashes.try_emplace(plan, plan.chunks());
    for (uint64_t chunk = 0; is_new && chunk < plan.chunks(); chunk += kChunksInTask)
      tasks.emplace_back(&entry->first, chunk);
  }
  std::atomic<int> done = 0;
  return ParallelFor(tasks.size(), setup.jobs, [&](size_t number) {
    const auto [plan, first] = tasks[number];
    Hashes& chunks = hashes.at(*plan);
    for (uint64_t chunk = first; chunk < std::min(first + kChunksInTask, plan->chunks()); ++chunk)
      chunks[chunk] = HashChunk(*plan, chunk);
    setup.progress("computing the reference", ++done / static_cast<double>(tasks.size()));
    return absl::OkStatus();
  });
}

// The first wrong input of a chunk whose hash is wrong.
absl::StatusOr<Mismatch> FindInput(const Testbed& testbed, std::span<const SweepTarget> targets,
                                   size_t number, uint64_t chunk) {
  const SweepTarget& target = targets[number];
  const ir::Op& op = *target.op;
  const HashPlan plan = HashPlan::Of(op);
  ASSIGN_OR_RETURN(
      const std::vector<Hashes> outputs,
      RunKernels(testbed, ModuleOf(targets, number),
                 {ValuesLaunch(plan, static_cast<int>(number % kTargetsInModule), chunk)}));
  Buffers expected = {Cells(8)};
  for (uint64_t i = 0; i < plan.chunk_inputs(); ++i) {
    Operands operands(op.arity());
    std::array<ir::Value, ir::kMaxOperands> in;
    for (int k = 0; k < op.arity(); ++k)
      in[k].bits = operands[k] = plan.Operand((chunk * plan.chunk_inputs()) + i, k);
    StoreValue(op.meaning(op, in.data()), expected[0], 0, 8);
    if (WrongBytes(expected, {LittleEndianBytes(outputs[0][i], 8)}).empty()) continue;
    const Probe probe{&op, target.style, {operands}};
    return Mismatch{target, operands, ProbeCase({&probe, 1}, target.build),
                    ProbeCase({&probe, 1}, target.build)};
  }
  return absl::UnimplementedError(Cat(target.name(), ": the hash of chunk ", chunk,
                                      " is wrong, and yet each of its values is right"));
}

}  // namespace

absl::StatusOr<SweepResult> SweepExhaustively(const SweepSetup& setup,
                                              std::span<const SweepTarget> targets,
                                              HostHashes& expected) {
  ASSIGN_OR_RETURN(const std::vector<Hashes> actual, HashOnGpu(setup, targets));
  RETURN_IF_ERROR(HashOnHost(setup, targets, expected));
  SweepResult result;
  std::vector<std::pair<size_t, uint64_t>> wrong;  // Target and chunk.
  for (size_t i = 0; i < targets.size(); ++i) {
    const HashPlan plan = HashPlan::Of(*targets[i].op);
    result.inputs += plan.inputs();
    const auto differs = std::ranges::mismatch(actual[i], expected.at(plan)).in1;
    if (differs != actual[i].end()) wrong.emplace_back(i, differs - actual[i].begin());
  }
  result.mismatches.resize(wrong.size());
  RETURN_IF_ERROR(ParallelFor(wrong.size(), setup.jobs, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(result.mismatches[i],
                     FindInput(setup.testbed, targets, wrong[i].first, wrong[i].second));
    return absl::OkStatus();
  }));
  return result;
}

}  // namespace warpsmith::oracles
