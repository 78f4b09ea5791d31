// The one place that says whether a build or a launch went wrong. Who is at fault is for verdict.h.
#pragma once

#include <string_view>
#include <vector>

#include "oracles/judge/compare.h"
#include "oracles/judge/testbed.h"

namespace warpsmith::oracles {

// Of several, the last in this order counts.
enum class Symptom : uint8_t {
  kNone,
  kNotJudged,  // A resource limit, a launch that was refused, or nothing to run it.
  kCompileFailure,
  kRunFailure,
  kMismatch,
};
inline bool IsFailure(Symptom symptom) { return symptom > Symptom::kNotJudged; }

// What machine code leaves to the chip, so that it may be right there by luck.
enum class Hazard : uint8_t { kNone, kUnwrittenRead, kOrder };

// Of RunResult::cause.
Hazard HazardOf(std::string_view cause);

struct RunCheck {
  Symptom symptom = Symptom::kNone;
  std::vector<BytePlace> wrong = {};          // Of a mismatch.
  const runtime::RunResult* shown = nullptr;  // The execution that went wrong.
  std::string cause = {};  // If that rests on something that the code leaves to the chip.
};
// Over all executions that the result has. Bits that either side leaves open are skipped.
RunCheck CheckRun(const runtime::RunResult& run, const Buffers& expected);

Symptom SymptomOf(const runtime::Compiled& compiled);
// Over all launches. A difference for which the subject has an excuse is none.
Symptom SymptomOf(const Observation& seen, const Subject& subject);

}  // namespace warpsmith::oracles
