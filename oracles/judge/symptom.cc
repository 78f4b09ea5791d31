#include "oracles/judge/symptom.h"

#include <algorithm>

namespace warpsmith::oracles {
namespace {

RunCheck CheckExecution(const runtime::RunResult& run, const Buffers& expected,
                        const std::vector<Bytes>& open) {
  if (run.outcome == runtime::RunResult::kRefused) return {Symptom::kNotJudged};
  if (run.outcome != runtime::RunResult::kOk) return {Symptom::kRunFailure, {}, &run};
  std::vector<BytePlace> wrong = WrongBytes(expected, run.buffers);
  if (!wrong.empty() && !open.empty())
    wrong = WrongBytes(WithOpenBits(WithOpenBits(expected, open), run.open), run.buffers);
  return {wrong.empty() ? Symptom::kNone : Symptom::kMismatch, std::move(wrong), &run};
}

}  // namespace

Hazard HazardOf(std::string_view cause) {
  if (cause.empty()) return Hazard::kNone;
  return cause.find("nothing has written") != std::string_view::npos ? Hazard::kUnwrittenRead
                                                                     : Hazard::kOrder;
}

RunCheck CheckRun(const runtime::RunResult& run, const Buffers& expected) {
  RunCheck check = CheckExecution(run, expected, run.open);
  for (const runtime::RunResult& other : run.others) {
    const auto differs = [&](BytePlace place) {
      return other.buffers[place.buffer][place.byte] != run.buffers[place.buffer][place.byte];
    };
    if (!IsFailure(check.symptom)) {
      check = CheckExecution(other, expected, run.open);
      if (!IsFailure(check.symptom)) continue;
    } else if (run.outcome == runtime::RunResult::kOk && other.outcome == run.outcome &&
               std::ranges::none_of(check.wrong, differs)) {
      continue;
    }
    check.cause = other.cause;
    break;
  }
  return check;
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
