// The GPU hashes every chunk of every target. The host hashes each distinct conversion once, and
// only for a chunk whose hashes differ are the values fetched.

#include <atomic>

#include "absl/strings/str_replace.h"
#include "oracles/judge/compare.h"
#include "oracles/sweep/inputs.h"
#include "oracles/sweep/sweep.h"
#include "oracles/sweep/sweep_kernel.cu.h"
#include "routes/cuda/prelude.h"
#include "routes/cuda/values.h"
#include "routes/print/launches.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kTargetsInModule = 16;
constexpr uint64_t kChunksInTask = 32;

using Hashes = std::vector<uint64_t>;

std::string Hex(uint64_t value) { return Cat("0x", absl::Hex(value), "ull"); }

// `zero` comes from the host, so that the compiler cannot merge the conversion with its
// surroundings.
std::string ConvertText(const SweepTarget& target, const HashPlan& plan) {
  const ir::Op& op = *target.op;
  const ir::Type word = ir::UnsignedType(plan.operand_bits);
  std::string text;
  std::vector<std::string> sources;
  for (int i = 0; i < op.arity(); ++i) {
    const std::string value =
        plan.operand_bits == 64
            ? Cat("WideOperand(index, ", i, ", ", plan.conversion.from.is_float ? "true" : "false",
                  ")")
            : Cat("(NarrowOperand(index, ", i, ") & ", Hex(plan.valid_bits), ")");
    Append(text, "    const auto ", sources.emplace_back(Cat("a", i)), " = ",
           routes::CudaBitCast(Cat(routes::CudaType(word), "(", value, " ^ zero)"), word,
                               op.operands[i]),
           ";\n");
  }
  const ir::Type result = ir::UnsignedType(Bits(op.result));
  return Cat(text, "    ", routes::CudaType(result), " result;\n    ",
             routes::CudaAssignment(op, target.style, "result", result, sources),
             "\n    uint64_t bits = result ^ zero;");
}

// Gives open bits the values that Converter gives them.
std::string CanonicalText(const ir::Op& op) {
  if (!IsFloat(op.converts_to)) return "";
  const ir::Conversion::Side& to = op.conversion.to;
  const uint64_t padding = LowMask(static_cast<int>(to.padding));
  const uint64_t magnitude = (to.magnitude_mask << to.padding) | padding;
  const uint64_t largest_number = (to.max_finite + (to.has_infinity ? 1 : 0)) << to.padding;
  std::string text;
  for (const ir::Op::Lane& lane : op.lanes) {
    if (!to.has_nan) break;
    Append(text, "    if ((bits >> ", lane.to_bit, " & ", Hex(magnitude), ") > ",
           Hex(largest_number), ") bits = bits & ",
           Hex(~(LowMask(static_cast<int>(to.bits)) << lane.to_bit)), " | ",
           Hex(magnitude << lane.to_bit), ";\n");
  }
  return Cat(text, "    bits &= ", Hex(~padding), ";");
}

// CUDA C++ with one kernel for each target.
std::string SweepSource(std::span<const SweepTarget> targets) {
  std::string code = Cat("\n#define WARPSMITH_ON_BOTH __device__\n", kSweepSharedCode, "\n");
  for (int i = 0; i < std::ssize(targets); ++i) {
    const HashPlan plan = HashPlan::Of(*targets[i].op);
    code += "\n" + absl::StrReplaceAll(std::string(embedded::sweep_kernel_cu),
                                       {{"$NAME", routes::KernelName(i)},
                                        {"$COUNT", Cat(plan.chunk_inputs())},
                                        {"$CONVERT", ConvertText(targets[i], plan)},
                                        {"$CANONICAL", CanonicalText(*targets[i].op)}});
  }
  return routes::WithCudaPrelude(code);
}

// It gives 8 bytes for each chunk, or with `values_of`, for each input of that chunk.
ir::Launch SweepLaunch(const HashPlan& plan, size_t kernel,
                       std::optional<uint64_t> values_of = {}) {
  const uint64_t words = values_of ? plan.chunk_inputs() : plan.chunks();
  return {.kernel = routes::KernelName(static_cast<int>(kernel)),
          .grid = {static_cast<uint32_t>(values_of ? 1 : plan.chunks()), 1, 1},
          .block = {256, 1, 1},
          .arguments = {{ir::Argument::kBuffer, Bytes(8 * words)},
                        {ir::Argument::kValue, Bytes(8)},
                        {ir::Argument::kValue, LittleEndianBytes(values_of.value_or(0), 4)},
                        {ir::Argument::kValue, LittleEndianBytes(values_of ? 1 : 0, 4)}}};
}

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
      launches.push_back(SweepLaunch(HashPlan::Of(*target.op), launches.size()));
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
  const ir::Launch launch = SweepLaunch(plan, number % kTargetsInModule, chunk);
  ASSIGN_OR_RETURN(const std::vector<Hashes> outputs,
                   RunKernels(testbed, ModuleOf(targets, number), {launch}));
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
