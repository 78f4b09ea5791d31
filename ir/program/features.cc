#include "ir/program/features.h"

#include <algorithm>
#include <bit>

#include "ir/program/sharing.h"
#include "support/text.h"

namespace warpsmith::ir {

absl::StatusOr<FeatureRequest> ParseFeatures(const std::vector<std::string>& names,
                                             const Arch& arch) {
  FeatureRequest request;
  for (const std::string& name : names) {
    if (name == "faults") {
      request.faults = true;
      continue;
    }
    const bool forbid = name.starts_with("no-");
    const auto* known = std::ranges::find(kFeatureNames, name.substr(forbid ? 3 : 0));
    if (known == kFeatureNames.end()) {
      return BadInput(
          "unknown feature ", Quoted(name),
          "; the features are tensors, casts, tma, branches, cooperation, calls and faults");
    }
    (forbid ? request.forbidden : request.required).set(known - kFeatureNames.begin());
  }
  if ((request.required & request.forbidden).any())
    return BadInput("a feature is both required and forbidden");
  if (!arch.Has(Capability::kTma)) {
    if (request.required[kTma]) return BadInput("tma needs sm_90 or later, not ", arch.name());
    request.forbidden.set(kTma);
  }
  return request;
}

Features FeaturesLackedBy(const Language& language) {
  return Features().set(kTma, !language.has_tma).set(kCalls, !language.has_calls);
}

absl::Status CheckFeatures(const Features& features, const Language& language) {
  const Features lacked = features & FeaturesLackedBy(language);
  if (lacked.none()) return absl::OkStatus();
  return BadInput("the ", language.name, " route has no ",
                  kFeatureNames[std::countr_zero(lacked.to_ulong())]);
}

Features FeaturesOf(const Program& program) {
  Features features;
  ForEachStatement(program.body, [&](const Statement& statement) {
    if (statement.Is<ApplyStmt>() && statement.elements() > 1)
      features.set(statement.op()->group == Group::kCast ? kCasts : kTensors);
    if (statement.Is<TmaLoadStmt, TmaStoreStmt, TmaPrefetchStmt>()) features.set(kTma);
    const MemoryAddress* address = statement.address();
    if (statement.Is<AtomicStmt, CollectiveStmt>() ||
        (address != nullptr && ReachOf(*address) != Reach::kThread))
      features.set(kCooperation);
    if (statement.is_control()) features.set(kBranches);
    if (statement.Is<CallStmt>()) features.set(kCalls);
  });
  return features;
}

}  // namespace warpsmith::ir
