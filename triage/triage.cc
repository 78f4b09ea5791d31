#include "triage/triage.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "generators/random.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "triage/group/attribute.h"
#include "triage/group/probe.h"

namespace warpsmith {
namespace {

constexpr absl::Duration kLongestReduction = absl::Seconds(120);
constexpr int64_t kFrequentHits = 50;
constexpr int64_t kFrequentCostlyHits = 3;

constexpr const char* kUnrepeatable = "flaky: failed once, and never again";

bool IsBetterExample(const Failure& reduced, const Finding& old) {
  const bool is_finding = reduced.verdict.is_bug() && reduced.verdict.kind != Verdict::kFlaky;
  return std::pair(!is_finding, CountOperations(reduced.test.program)) <
         std::pair(!old.is_finding, old.operations);
}

// Failures that cannot be repeated say nothing of their causes, so they share one entry.
Study StudyOfUnrepeatable() {
  return {.cause = {.title = kUnrepeatable, .verdict = "flaky", .message = kUnrepeatable}};
}

}  // namespace

absl::Status Triage::Load() {
  ASSIGN_OR_RETURN(auto stored, store_.ReadCauses());
  ASSIGN_OR_RETURN(const std::vector<Finding> findings, store_.ReadFindings());
  const std::lock_guard lock(mutex_);
  entries_.clear();
  for (auto& [cause, hits] : stored) {
    const auto finding = std::ranges::find(findings, cause.id, &Finding::id);
    entries_.push_back({std::make_shared<const Cause>(std::move(cause)), hits,
                        finding == findings.end() ? std::nullopt : std::optional(*finding)});
  }
  for (Cause known : options_.known) {
    Entry* same = EntryLike(known);
    if (same == nullptr) {
      if (std::ranges::any_of(entries_, [&](const Entry& e) { return e.cause->id == known.id; }))
        known.id = FreeId(known);
      entries_.push_back({std::make_shared<const Cause>(std::move(known))});
      continue;
    }
    Cause both = *same->cause;
    Absorb(both, known);
    same->cause = std::make_shared<const Cause>(std::move(both));
  }
  for (const Cause& known : options_.known) known_.push_back(std::make_shared<const Cause>(known));
  return absl::OkStatus();
}

Causes Triage::All() const {
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const Entry& entry : entries_) causes.push_back(entry.cause);
  return causes;
}

Causes Triage::Avoided() const {
  if (options_.avoidance != kAvoidFrequent)
    return options_.avoidance == kAvoidKnown ? known_ : Causes{};
  const std::lock_guard lock(mutex_);
  Causes causes;
  for (const Entry& entry : entries_) {
    const Verdict verdict = Verdict::FromName(entry.cause->verdict);
    const int64_t enough = IsCostlyToRepeat(verdict) ? kFrequentCostlyHits : kFrequentHits;
    if (verdict.is_bug() && (!entry.cause->origin.empty() || entry.hits >= enough))
      causes.push_back(entry.cause);
  }
  return causes;
}

absl::Duration Triage::time_on_faults() const {
  const std::lock_guard lock(mutex_);
  return time_on_faults_;
}

const Rig& Triage::RigOf(const QueuedFailure& queued) const {
  const auto named = std::ranges::find(options_.rigs, queued.toolchain,
                                       [](const Rig& rig) { return rig.toolchain.name(); });
  return named == options_.rigs.end() ? options_.rigs[0] : *named;
}

Triage::Entry* Triage::EntryLike(const Cause& cause) {
  // One that has its very pattern comes before one that has a variant.
  for (const auto same : {&IsCoveredBy, &AreOneBug}) {
    for (Entry& entry : entries_) {
      if (same(cause, *entry.cause)) return &entry;
    }
  }
  return nullptr;
}

std::string Triage::FreeId(const Cause& cause) const {
  for (int attempt = 0;; ++attempt) {
    std::string id = IdOf(cause, attempt);
    if (std::ranges::none_of(entries_, [&](const Entry& entry) { return entry.cause->id == id; }))
      return id;
  }
}

absl::StatusOr<bool> Triage::Step(const Appetite& appetite,
                                  const std::function<void(const std::string&)>& notify) {
  ASSIGN_OR_RETURN(std::optional<QueuedFailure> taken, store_.TakeFailure(appetite));
  if (!taken) return false;
  QueuedFailure& queued = *taken;
  std::optional<Case> cleared;
  if (queued.audit_of.empty()) {
    ASSIGN_OR_RETURN(const bool attributed, TryToAttribute(queued, cleared));
    if (attributed) return true;
    const bool familiar = HasPattern(queued.test.program, CausesOf(queued.verdict, All()), false);
    if (!queued.tried || (familiar && !queued.familiar)) {
      queued.familiar = familiar;
      RETURN_IF_ERROR(store_.PutBack(queued));
      return true;
    }
  }
  const auto count_fault_time = [&](absl::Duration time) {
    const std::lock_guard lock(mutex_);
    if (Verdict::FromName(queued.verdict).kind == Verdict::kRuntimeFault) time_on_faults_ += time;
  };
  count_fault_time(kLongestReduction);
  ASSIGN_OR_RETURN(const Reduced reduced, ReduceFailure(queued, std::move(cleared)));
  count_fault_time(reduced.time - kLongestReduction);
  ASSIGN_OR_RETURN(const std::optional<Finding> fresh, File(queued, reduced));
  if (fresh) notify(Cat("new: ", fresh->folder, "  ", fresh->title));
  return true;
}

absl::StatusOr<bool> Triage::TryToAttribute(QueuedFailure& queued, std::optional<Case>& cleared) {
  ASSIGN_OR_RETURN(
      Attribution found,
      Attribute(RigOf(queued).testbed, {queued.test, Verdict::FromName(queued.verdict)}, All()));
  cleared = std::move(found.cleared);
  if (found.cause.empty()) return false;
  if (Random(queued.id).Below(10'000) < options_.audit_share * 10'000)
    queued.audit_of = found.cause;
  const std::lock_guard lock(mutex_);
  Entry& entry =
      *std::ranges::find(entries_, found.cause, [](const Entry& e) { return e.cause->id; });
  RETURN_IF_ERROR(store_.RecordAttributed(queued, *entry.cause));
  ++entry.hits;
  return true;
}

absl::StatusOr<Triage::Reduced> Triage::ReduceFailure(const QueuedFailure& queued,
                                                      std::optional<Case> cleared) {
  const absl::Time start = absl::Now();
  const Testbed& testbed = RigOf(queued).testbed;
  // What fails with no known pattern in it must not slip into one on its way down.
  const Causes causes = CausesOf(queued.verdict, All());
  ProgramTest forbidden = [&](const Program& program) { return HasPattern(program, causes, true); };
  Failure failure{std::move(cleared).value_or(queued.test), {}};
  ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  if (!failure.verdict.is_failure()) {
    failure.test = queued.test;
    ASSIGN_OR_RETURN(failure.verdict, ExamineCase(testbed, failure.test));
  }
  if (!failure.verdict.is_failure()) {
    failure.verdict = {.kind = Verdict::kFlaky,
                       .detail = Cat("first seen as ", queued.verdict, ", and then it passed")};
    return Reduced{std::move(failure), {}, false, absl::Now() - start};
  }
  if (forbidden(failure.test.program)) forbidden = nullptr;
  Reduced reduced;
  ASSIGN_OR_RETURN(reduced.failure, Reduce(testbed, failure, start + kLongestReduction, forbidden));

  // A bug of ptxas is the same by either route, and plainer as PTX.
  Failure as_ptx{reduced.failure.test, {}};
  const Build& build = reduced.failure.test.build;
  as_ptx.test.build = build.PtxasPart();
  if (build.route == Route::kCuda && reduced.failure.verdict.stage != Stage::kFrontEnd &&
      Verify(as_ptx.test).ok()) {
    ASSIGN_OR_RETURN(as_ptx.verdict, ExamineCase(testbed, as_ptx.test));
    if (as_ptx.verdict.name() == reduced.failure.verdict.name()) {
      reduced.in_cuda = reduced.failure.test;
      ASSIGN_OR_RETURN(reduced.failure,
                       Reduce(testbed, as_ptx, start + kLongestReduction, forbidden));
    }
  }
  reduced.was_held_back = forbidden != nullptr;
  reduced.time = absl::Now() - start;
  return reduced;
}

absl::StatusOr<std::optional<Cause>> Triage::SlipsInto(const Rig& rig, const Failure& reduced,
                                                       const Study& study) {
  ASSIGN_OR_RETURN(const Failure slipped,
                   Reduce(rig.testbed, reduced, absl::Now() + kLongestReduction));
  if (slipped.test == reduced.test) return std::nullopt;
  ASSIGN_OR_RETURN(const Study other, StudyFailure(rig.testbed, options_.rigs, slipped, All()));
  const Flow flow = FlowOf(reduced.test.program);
  const Flow other_flow = FlowOf(slipped.test.program);
  for (const Site& a : study.diagnosis.cures) {
    for (const Site& b : other.diagnosis.cures) {
      if (a.cure == b.cure &&
          FamilyOf(flow[a.statement].label) == FamilyOf(other_flow[b.statement].label) &&
          EvidenceAgrees(study.cause, other.cause))
        return other.cause;
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<Finding>> Triage::File(const QueuedFailure& queued,
                                                    const Reduced& reduced) {
  const Rig& rig = RigOf(queued);
  const Failure& failure = reduced.failure;
  Study study = StudyOfUnrepeatable();
  if (reduced.is_reproducible) {
    ASSIGN_OR_RETURN(study, StudyFailure(rig.testbed, options_.rigs, failure, All()));
  }
  // Explaining takes long, so what it is needed for is guessed first, and settled after.
  std::unique_lock lock(mutex_);
  Entry* entry = EntryLike(study.cause);
  Cause likeness = study.cause;
  if (entry == nullptr && reduced.was_held_back) {
    lock.unlock();
    ASSIGN_OR_RETURN(const std::optional<Cause> slipped, SlipsInto(rig, failure, study));
    lock.lock();
    if (slipped && EntryLike(*slipped) != nullptr) likeness = *slipped;
    entry = EntryLike(likeness);
  }
  const auto wants_example = [&] {
    return entry == nullptr || (entry->finding && IsBetterExample(failure, *entry->finding));
  };
  const bool explains = wants_example();
  const bool seeks_cpp = entry == nullptr || (entry->finding && !entry->finding->from_cpp);
  lock.unlock();

  Filing filing{study.cause, failure.test, study.cause, absl::ToInt64Milliseconds(reduced.time)};
  Dossier dossier{
      Summarize(failure), failure, queued.test, {rig.toolchain, options_.gpu}, {kUnrepeatable}};
  if (explains && reduced.is_reproducible) {
    ASSIGN_OR_RETURN(dossier.explanation, Explain(rig.testbed, failure, study, options_.nvdisasm));
  }
  if (seeks_cpp && reduced.is_reproducible) {
    ASSIGN_OR_RETURN(filing.from_cpp,
                     ReachFromCpp(rig, {reduced.in_cuda.value_or(failure.test), failure.verdict}));
  }

  lock.lock();
  entry = EntryLike(likeness);
  Entry updated = entry != nullptr ? *entry : Entry{};
  filing.cause.id = FreeId(study.cause);
  if (entry != nullptr) {
    filing.cause = *entry->cause;
    Absorb(filing.cause, study.cause);
  }
  const bool from_cpp = filing.from_cpp || (updated.finding && updated.finding->from_cpp);
  if (explains && wants_example()) {
    Finding& finding = dossier.finding;
    const Bisection versions = Bisect(study.versions);
    Rename(finding, filing.cause.id);
    finding.title = filing.cause.title = dossier.explanation.title;
    finding.toolchain = rig.toolchain.name();
    finding.from_cpp = from_cpp;
    finding.first_bad = versions.first_bad;
    finding.first_fixed = versions.first_fixed;
    updated.finding = finding;
    filing.example = std::move(dossier);
  }
  RETURN_IF_ERROR(store_.RecordReduced(queued, filing));
  if (updated.finding) updated.finding->from_cpp = from_cpp;
  updated.cause = std::make_shared<const Cause>(std::move(filing.cause));
  updated.hits += queued.audit_of == updated.cause->id ? 0 : 1;
  if (entry == nullptr) return entries_.emplace_back(std::move(updated)).finding;
  *entry = std::move(updated);
  return std::nullopt;
}

}  // namespace warpsmith
