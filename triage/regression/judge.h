// What a run of a corpus entry says.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "triage/evidence/versions.h"
#include "triage/regression/entry.h"

namespace warpsmith::triage {

struct EntryResult {
  enum Outcome : uint8_t { kPass, kKnownFailure, kNewlyFixed, kSkipped, kRegression };

  std::string entry;  // Its file's name.
  std::string toolchain;
  Outcome outcome = kPass;
  std::string detail = {};
  oracles::VerdictClass verdict = {};  // If a toolchain was seen to fail.
  std::string message = {};            // And what it said.
  bool is_listed = false;              // Whether the entry names the toolchain that failed.
  double seconds = 0;
  Venue venue = {};                      // Where the entry is to record it.
  std::optional<ShownBy> shown_by = {};  // Unless it was skipped.
};

inline constexpr std::array kOutcomeNames = {"pass", "known failure", "newly fixed", "skipped",
                                             "regression"};

// As an entry's `expected` lines: hex with ?? where a byte is open, "unchanged" for a buffer that
// is never written, or a hash for a long one.
std::vector<std::string> AnswerOf(const oracles::Subject& subject);

// Where an entry records a result. On its own target, only a result that is about machine code
// stands apart for having come from the interpreter.
Venue VenueFor(const CorpusEntry& entry, Venue ran, oracles::VerdictClass seen, ShownBy shown_by);

// `is_own` says whether the build has the entry's own target. A toolchain that compiles nothing is
// an error.
absl::StatusOr<EntryResult> Judge(const CorpusEntry& entry, const Configuration& config,
                                  const oracles::Subject& subject, const ir::Build& build,
                                  bool is_own = true);

std::string JunitOf(std::span<const EntryResult> results);

}  // namespace warpsmith::triage
