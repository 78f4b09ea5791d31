#include "oracles/judge/symptom.h"

namespace warpsmith::oracles {

RunCheck CheckRun(const runtime::RunResult& run, const Buffers& expected) {
  if (run.outcome == runtime::RunResult::kRefused) return {Symptom::kNotJudged};
  if (run.outcome != runtime::RunResult::kOk) return {Symptom::kRunFailure};
  std::vector<BytePlace> wrong = WrongBytes(expected, run.buffers);
  return {wrong.empty() ? Symptom::kNone : Symptom::kMismatch, std::move(wrong)};
}

Symptom SymptomOf(const runtime::Compiled& compiled) {
  if (compiled.ok()) return Symptom::kNone;
  return compiled.declined() ? Symptom::kNotJudged : Symptom::kCompileFailure;
}

Symptom SymptomOf(const Observation& seen, const Subject& subject) {
  if (seen.failed_stage != Stage::kNone) return SymptomOf(seen.compiled);
  Symptom worst = seen.results.empty() ? Symptom::kNotJudged : Symptom::kNone;
  for (size_t i = 0; i < seen.results.size(); ++i) {
    const RunCheck check = CheckRun(seen.results[i], subject.expected[i]);
    if (!IsFailure(check.symptom) || ExcuseFor(subject, i, check.wrong).empty())
      worst = std::max(worst, check.symptom);
  }
  return worst;
}

}  // namespace warpsmith::oracles
