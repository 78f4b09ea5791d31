#include "triage/lift/lift.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "routes/cuda/values.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/neutralise.h"
#include "triage/pattern/substitute.h"

namespace warpsmith::triage {
namespace {

constexpr int kStyles = 4;  // No op has more spellings that differ much.
constexpr int kMixedSpellings = 12;
constexpr int kVariants = 96;
constexpr absl::Duration kLongestShrinking = absl::Seconds(10);

bool HasPlainSpelling(const ir::Op& op) {
  for (int style = 0; style < kStyles; ++style) {
    if (routes::IsPlainCuda(op, style)) return true;
  }
  return false;
}

bool IsPlain(const ir::Case& test) {
  return !Contains(routes::EmitModule(std::array{&test.program}, test.build), "asm");
}

class Lifter {
 public:
  Lifter(const Configuration& config, const Failure& reduced, const ir::Build& in_cpp)
      : testbed_(config.testbed), reduced_(reduced), build_(in_cpp) {}

  absl::StatusOr<std::optional<ir::Case>> AsItIs(int mixed_spellings) {
    for (int shift = 0; shift < kStyles; ++shift) Add(reduced_.test, [&] { return shift; });
    for (int i = 0; i < mixed_spellings; ++i)
      Add(reduced_.test, [&] { return random_.Below(kStyles); });
    return FirstThatFails(nullptr);
  }

  // The front end folds constants and rewrites some ops, but may leave others of the pattern alone.
  absl::StatusOr<std::optional<ir::Case>> InOtherForms(const Study& study) {
    const Pattern& pattern = study.cause.patterns[0];
    if (!pattern.workaround) return std::nullopt;
    for (const ir::Op& op : ir::OpTable::Get().all()) {
      if (op.generated && HasPlainSpelling(op)) plain_ops_[FamilyOf(op.name)].push_back(&op);
    }
    const ir::Case base = WithMoreThreads(reduced_.test, random_);
    for (int i = 0; i < kVariants; ++i)
      Add(Variant(base, pattern, study.diagnosis.statements),
          [&] { return random_.Below(kStyles); });
    ASSIGN_OR_RETURN(const std::optional<ir::Case> found, FirstThatFails(&pattern));
    if (!found) return found;
    ASSIGN_OR_RETURN(const oracles::Verdict verdict, ExamineCase(testbed_, *found));
    // The reducer may choose other spellings, and another route.
    ASSIGN_OR_RETURN(const Failure small,
                     Reduce(testbed_, {*found, verdict}, absl::Now() + kLongestShrinking,
                            [&](const ir::Program& program) {
                              return !IsPlain({build_, program}) ||
                                     MatchesOf(pattern, FlowOf(program)).empty();
                            }));
    return small.test.build.language == build_.language ? small.test : *found;
  }

 private:
  // Later statements go first, as a substitution may put loads in front of its own.
  ir::Case Variant(ir::Case test, const Pattern& pattern, const std::vector<int>& statements) {
    for (size_t i = statements.size(); i-- > 0;) {
      const ir::Op* op = AllStatements(test.program)[statements[i]]->op();
      if (op == nullptr) continue;
      const PatternNode& node = pattern.nodes[i];
      std::vector<const ir::Op*> plain;
      for (const ir::Op* other : plain_ops_[FamilyOf(node.label)]) {
        if (other->BuildsWith(build_)) plain.push_back(other);
      }
      if (!plain.empty() && (!HasPlainSpelling(*op) || random_.Below(3) != 0))
        op = random_.Pick(plain);
      const Constants needed = random_.Below(2) == 0 ? node.needed : Constants{};
      if (std::optional<ir::Case> changed = Substitute(
              test, {statements[i], op, needed, false, i + 1 == statements.size()}, random_))
        test = *std::move(changed);
    }
    return test;
  }

  void Add(ir::Case test, const std::function<int()>& shift) {
    test.build = build_;
    ir::ForEachStatement(test.program.body, [&](ir::Statement& statement) {
      if (statement.op() == nullptr) return;
      statement.style += shift();
      for (int tries = 0; tries < kStyles && !routes::IsPlainCuda(*statement.op(), statement.style);
           ++tries)
        ++statement.style;
    });
    if (IsPlain(test) &&
        sources_.insert(routes::EmitModule(std::array{&test.program}, build_)).second)
      cases_.emplace_back(std::move(test));
  }

  // Other ops may meet another bug, so with a pattern, its workaround must make the case pass.
  absl::StatusOr<std::optional<ir::Case>> FirstThatFails(const Pattern* pattern) {
    const std::vector<std::optional<ir::Case>> cases = std::exchange(cases_, {});
    const oracles::Verdict& like = reduced_.verdict;
    ASSIGN_OR_RETURN(const std::vector<Probed> results, ProbeEach(testbed_, cases, build_, like));
    for (size_t i = 0; i < cases.size(); ++i) {
      const std::optional<ir::Case>& test = cases[i];
      if (results[i] != Probed::kFails || !test) continue;
      if (pattern != nullptr) {
        const std::set<Site> sites = SitesOf(*pattern, FlowOf(test->program));
        ASSIGN_OR_RETURN(const std::vector<Probed> edited,
                         ProbeEach(testbed_, {Neutralised(*test, sites)}, build_, like));
        if (edited[0] != Probed::kPasses) continue;
      }
      ASSIGN_OR_RETURN(const oracles::Verdict verdict, ExamineCase(testbed_, *test));
      if (MayShareACause(oracles::VerdictClass::Of(verdict), oracles::VerdictClass::Of(like)))
        return test;
    }
    return std::nullopt;
  }

  const oracles::Testbed& testbed_;
  const Failure& reduced_;
  ir::Build build_;
  Random random_{1};
  std::vector<std::optional<ir::Case>> cases_;  // Those yet to be tried.
  std::set<std::string> sources_;
  std::map<std::string, std::vector<const ir::Op*>> plain_ops_;  // By family.
};

}  // namespace

absl::StatusOr<std::optional<ir::Case>> LiftToCpp(const Configuration& config,
                                                  const Failure& reduced, const Study* study) {
  ir::Build build = reduced.test.build;
  build.language = &ir::kCudaLanguage;
  if (routes::RouteOf(reduced.test.build).traits.has_packages || !reduced.verdict.is_bug() ||
      !routes::Supports(config.toolchain, build).ok())
    return std::nullopt;
  const bool is_thorough = study != nullptr && !IsCostlyToRepeat(reduced.verdict);
  Lifter lifter(config, reduced, build);
  ASSIGN_OR_RETURN(std::optional<ir::Case> lifted,
                   lifter.AsItIs(is_thorough ? kMixedSpellings : 0));
  if (lifted || !is_thorough) return lifted;
  return lifter.InOtherForms(*study);
}

absl::StatusOr<std::optional<ir::Case>> ReduceToCpp(const Configuration& config,
                                                    const Failure& in_cuda, const Study& study) {
  const Pattern& pattern = study.diagnosis.pattern;
  if (IsCostlyToRepeat(in_cuda.verdict)) return std::nullopt;
  // Without the pattern it would be another bug.
  const auto lacks_it = [&](const ir::Program& program) {
    return MatchesOf(pattern, FlowOf(program)).empty();
  };
  if (lacks_it(in_cuda.test.program)) return std::nullopt;
  ASSIGN_OR_RETURN(const Failure small,
                   Reduce(config.testbed, in_cuda, absl::Now() + kLongestShrinking, lacks_it));
  return LiftToCpp(config, small);
}

}  // namespace warpsmith::triage
