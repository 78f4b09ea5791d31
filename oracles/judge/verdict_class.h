// What a verdict's name says: the kind of failure, and the stage that it blames.
#pragma once

#include <string>
#include <string_view>

#include "oracles/judge/verdict.h"

namespace warpsmith::oracles {

struct VerdictClass {
  Verdict::Kind kind = Verdict::kPass;
  Stage stage = Stage::kNone;  // Only a bug has one.

  static VerdictClass Of(const Verdict& verdict) {
    return {verdict.kind, verdict.is_bug() ? verdict.stage : Stage::kNone};
  }
  // A name that is none is an error.
  static absl::StatusOr<VerdictClass> Parse(std::string_view name) {
    const absl::StatusOr<Verdict> verdict = Verdict::FromName(name);
    if (!verdict.ok()) return verdict.status();
    return Of(*verdict);
  }

  // A verdict of this class, with no details.
  Verdict verdict() const {
    return {.kind = kind, .stage = stage, .built = kind < Verdict::kCrash};
  }
  std::string name() const { return verdict().name(); }
  bool is_bug() const { return verdict().is_bug(); }

  auto operator<=>(const VerdictClass&) const = default;
};

}  // namespace warpsmith::oracles
