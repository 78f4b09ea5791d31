// One bug, as far as the evidence can tell bugs apart. docs/grouping.md gives the rules.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracles/judge/verdict.h"
#include "triage/evidence/shown_by.h"
#include "triage/group/signature.h"

namespace warpsmith::triage {

// The optimisation levels at which a case fails.
using Levels = std::set<ir::Level>;

// As "-O1 -O2 -O3" or "-G -O3".
std::string ToString(const Levels& levels);
absl::StatusOr<Levels> ParseLevels(const std::string& text);
inline bool FailsUnoptimised(const Levels& levels) {
  return levels.contains(ir::Level::kO0) || levels.contains(ir::Level::kDebug);
}

struct Cause {
  std::string id;
  std::string title = {};  // Of one that was known before.
  oracles::VerdictClass verdict = {};
  Signature signature = {};  // Of its first case.
  std::vector<Pattern> patterns = {};
  std::set<Levels> levels = {};  // Each set of failing levels that a reduced case had.
  std::map<std::string, bool> toolchains = {};  // Whether each fails.
  std::string message = {};  // What the compiler said, less names and numbers, if it said anything.
  std::string origin = {};   // The campaign or corpus that it is known from. Empty for our own.
  std::string name =
      {};  // Of one that was known before: its corpus and file, or its campaign and id.
  std::set<std::string> fault_sites = {};  // Of a crash.
  std::optional<ir::Level> only_at = {};   // As -G, if it needs none of ptxas's four levels.
  bool is_costly = false;                  // Some case of it hangs the compiler or faults the GPU.
  ShownBy shown_by = ShownBy::kCompiler;   // The best that any case of it had.

  bool operator==(const Cause&) const = default;
};

using Causes = std::vector<std::shared_ptr<const Cause>>;

// Disputes and flaky results are kept apart from the findings.
inline bool IsFinding(oracles::VerdictClass verdict) {
  return verdict.kind > oracles::Verdict::kFlaky;
}

// A fault, or a result that changes between runs, may stem from wrong code in ptxas.
bool MayShareACause(oracles::VerdictClass verdict, oracles::VerdictClass other);
// Whether nothing fails in one and passes in the other.
bool OutcomesAgree(const std::map<std::string, bool>& a, const std::map<std::string, bool>& b);
// Each says whether that changed the cause.
bool AddPattern(const Pattern& pattern, Cause& cause);
bool Absorb(Cause& cause, const Cause& variant);

// Ten hex digits for the bug of a case, as from its text, its build and its toolchain. No other
// case gives them, so they never name another bug.
std::string IdOf(const std::string& all_of_a_case);

std::string PrintCause(const Cause& cause);
absl::StatusOr<Cause> ParseCause(const std::string& text);

}  // namespace warpsmith::triage
