// What a run of a corpus entry says.
#pragma once

#include <array>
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
};

inline constexpr std::array kOutcomeNames = {"pass", "known failure", "newly fixed", "skipped",
                                             "regression"};

// As an entry's `expected` lines: hex with ?? where a byte is open, "unchanged" for a buffer that
// is never written, or a hash for a long one.
std::vector<std::string> AnswerOf(const oracles::Subject& subject);

// A toolchain that compiles nothing is an error.
absl::StatusOr<EntryResult> Judge(const CorpusEntry& entry, const Configuration& config,
                                  const oracles::Subject& subject, const ir::Build& build);

std::string JunitOf(std::span<const EntryResult> results);

}  // namespace warpsmith::triage
