#include "oracles/sweep/probes.h"

#include <map>

#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ir/program/verify.h"
#include "oracles/judge/subject.h"
#include "oracles/judge/symptom.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

ir::Operand Load(const Probe& probe, int position, ir::Case& test) {
  ir::Program& program = test.program;
  const ir::Type type = probe.op->operands[position];
  const ir::Operand value{program.AddVariable(type == ir::Type::kPred ? ir::Type::kU16 : type)};
  const ir::MemoryAddress from{ir::Space::kInput, 0, {program.input_bytes}};
  program.body.push_back({ir::LoadStmt{{{}, value, from, SizeOf(program.Of(value).type)}}});
  program.input_bytes += kProbeBytes;
  for (int thread = 0; thread < program.threads; ++thread) {
    std::ranges::copy(LittleEndianBytes(probe.values[thread][position], kProbeBytes),
                      std::back_inserter(test.inputs[0].records[thread]));
  }
  if (type != ir::Type::kPred) return value;
  const ir::Operand predicate{program.AddVariable(type)};
  program.body.push_back({ir::ApplyStmt{.op = ir::OpTable::Get().Find("setp.ne.u16"),
                                        .target = predicate,
                                        .sources = {value, ir::Operand::Constant(0)}}});
  return predicate;
}

void AddProbe(const Probe& probe, ir::Case& test) {
  ir::Program& program = test.program;
  const ir::Op& op = *probe.op;
  ir::ApplyStmt apply{.op = &op};
  for (int i = 0; i < op.arity(); ++i) {
    apply.sources.push_back(probe.constant || i == op.literal_operand
                                ? ir::Operand::Constant(probe.values[0][i])
                                : Load(probe, i, test));
  }
  ir::Operand result = apply.target = {program.AddVariable(op.result)};
  program.body.push_back({apply, {}, probe.style});
  if (op.result == ir::Type::kPred) {
    result = {program.AddVariable(ir::Type::kU32)};
    program.body.push_back({ir::ApplyStmt{
        .op = ir::OpTable::Get().Find("selp.u32"),
        .target = result,
        .sources = {ir::Operand::Constant(1), ir::Operand::Constant(0), apply.target}}});
  }
  const ir::MemoryAddress to{ir::Space::kOutput, 0, {program.output_bytes}};
  program.body.push_back({ir::StoreStmt{{{}, result, to, SizeOf(program.Of(result).type)}}});
  program.output_bytes += kProbeBytes;
}

}  // namespace

std::vector<Operands> SampleOperands(const ir::Op& op, int count, Random& random) {
  std::vector<Operands> samples(count);
  for (int sample = 0; sample < count; ++sample) {
    for (int i = 0; i < op.arity(); ++i) {
      const ir::Type type = op.operands[i];
      const bool counts = i == 0 && Bits(type) == 8 && count >= 256;
      const uint64_t value = counts ? sample & ValidBits(type) : EdgeValue(type, random);
      samples[sample].push_back(i == op.literal_operand ? random.Below(256) : value);
    }
  }
  return samples;
}

ir::Case ProbeCase(std::span<const Probe> probes, const ir::Build& build) {
  ir::Case test{
      build,
      {.threads = static_cast<int>(probes[0].values.size()), .input_bytes = 0, .output_bytes = 0}};
  ir::Program& program = test.program;
  test.inputs = {{.records = std::vector<Bytes>(program.threads)}};
  for (const Probe& probe : probes) AddProbe(probe, test);
  program.input_bytes = RoundUp(std::max(program.input_bytes, 1), 16);
  program.output_bytes = RoundUp(program.output_bytes, 16);
  for (Bytes& record : test.inputs[0].records) record.resize(program.input_bytes);
  return test;
}

absl::StatusOr<std::vector<WrongProbe>> FindWrongProbes(const Testbed& testbed,
                                                        const ir::Case& test) {
  RETURN_IF_ERROR(Verify(test));
  ASSIGN_OR_RETURN(const Subject subject, MakeSubject(test));
  ASSIGN_OR_RETURN(const Observation seen,
                   testbed.Observe(subject.Source(test.build), test.build, subject.launches));
  if (!seen.compiled.ok())
    return absl::UnavailableError(
        Cat("it does not build with ", ToString(test.build), ":\n", seen.compiled.log));
  std::vector<WrongProbe> wrong;
  if (seen.results.empty()) return wrong;
  const RunCheck check = CheckRun(seen.results[0], subject.expected[0]);
  if (check.symptom == Symptom::kNotJudged && !seen.Reached(runtime::Executor::kHardware))
    return absl::UnimplementedError(seen.results[0].message);
  if (check.symptom == Symptom::kNotJudged) return absl::UnavailableError(seen.results[0].message);
  if (check.symptom == Symptom::kRunFailure) return absl::UnavailableError(check.shown->message);
  std::map<size_t, size_t> first_wrong;
  const size_t record = test.program.output_bytes;
  for (const BytePlace place : check.wrong) {
    first_wrong.emplace(place.byte % record / kProbeBytes, place.byte / record);
  }
  wrong.reserve(first_wrong.size());
  for (const auto& [probe, value] : first_wrong) wrong.push_back({probe, value});
  return wrong;
}

}  // namespace warpsmith::oracles
