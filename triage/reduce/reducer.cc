#include "triage/reduce/reducer.h"

#include <array>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "absl/time/clock.h"
#include "ir/program/tidy.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"
#include "triage/reduce/cost.h"
#include "triage/reduce/passes.h"

namespace warpsmith {
namespace {

// These shrink the program. Those that make candidates cheap to try come first.
constexpr std::array<Pass, 15> kShrinking = {
    DropNeighbours, ShrinkNeighbours,  DropInputSets,          KeepOneOutput,   DropBlocks,
    DropThreads,    StoreEarlierValue, LoadInsteadOfComputing, ShrinkShapes,    FlattenControl,
    DropStatements, BypassOps,         SimplifyOperands,       SimplifySharing, SimplifyTensors};
// These make it canonical.
constexpr std::array<Pass, 5> kPolishing = {SimplifyBuild, PlainStyles, SimplifyOps, PackRecords,
                                            SimplifyInputs};

// A compiler takes as long to start as to compile many small kernels, so candidates share a module.
constexpr size_t kCandidatesInModule = 16;

Symptom SymptomOf(const Verdict& verdict) {
  if (!verdict.built) return Symptom::kCompileFailure;
  return verdict.actual.empty() ? Symptom::kRunFailure : Symptom::kMismatch;
}

// A full verdict costs several builds, so candidates are taken on their symptom, and the verdict is
// confirmed after each round of passes.
class Reducer {
 public:
  Reducer(const Testbed& testbed, Failure failure, absl::Time deadline,
          const ProgramTest& forbidden, const Watch<Case>& watch)
      : testbed_(testbed),
        deadline_(deadline),
        forbidden_(forbidden),
        watch_(watch),
        symptom_(SymptomOf(failure.verdict)),
        message_(failure.verdict.message()),
        confirmed_(std::move(failure)),
        best_(confirmed_.test) {}

  absl::StatusOr<Failure> Run() {
    for (int64_t before = Cost(best_) + 1; Cost(best_) < before && InTime();) {
      before = Cost(best_);
      // A crash may need dead code. If this one does not, every candidate loses its own.
      remove_dead_code_ = true;
      Case alive = best_;
      RemoveDeadCode(alive.program);
      if (alive != best_) {
        RETURN_IF_ERROR(RunPass([](const Case& test) { return Candidates{test}; }));
        remove_dead_code_ = Cost(best_) < before;
      }
      for (const Pass pass : kShrinking) RETURN_IF_ERROR(RunPass(pass));
      for (const Pass pass : kPolishing) RETURN_IF_ERROR(RunPass(pass));
      // Dropping one statement may make another dead that the failure still needs.
      remove_dead_code_ = false;
      RETURN_IF_ERROR(RunPass(DropStatements));
      RETURN_IF_ERROR(Confirm());
      if (rolled_back_) before = Cost(best_) + 1;
      rolled_back_ = false;
    }
    return std::move(confirmed_);
  }

 private:
  bool InTime() const { return absl::Now() < deadline_ && !watch_.stopped(); }

  absl::StatusOr<bool> KeepsVerdict(const Case& test) {
    ASSIGN_OR_RETURN(Verdict verdict, ExamineCase(testbed_, test));
    if (verdict.name() != confirmed_.verdict.name() || SymptomOf(verdict) != symptom_ ||
        verdict.message() != message_)
      return false;
    confirmed_.test = test;
    confirmed_.verdict = std::move(verdict);
    return true;
  }

  // If the symptom has slipped to another verdict, goes back and from then on checks every step.
  absl::Status Confirm() {
    if (best_ == confirmed_.test) return absl::OkStatus();
    ASSIGN_OR_RETURN(const bool kept, KeepsVerdict(best_));
    if (kept) return absl::OkStatus();
    best_ = confirmed_.test;
    watch_.Tell(best_);
    careful_ = rolled_back_ = true;
    tried_.clear();
    return absl::OkStatus();
  }

  std::optional<Trial> Prepare(Case candidate) {
    if (!Verify(candidate).ok()) return std::nullopt;
    if (remove_dead_code_) RemoveDeadCode(candidate.program);
    Compact(candidate);
    if (Cost(candidate) >= Cost(best_) || !Verify(candidate).ok() ||
        tried_.contains(StableHash(PrintCase(candidate))) ||
        (forbidden_ && forbidden_(candidate.program)))
      return std::nullopt;
    absl::StatusOr<std::vector<Buffers>> expected = ExpectedResults(candidate);
    if (!expected.ok()) return std::nullopt;
    return Trial{std::move(candidate), *std::move(expected)};
  }

  // Takes the cheapest of `trials` that still fails, if any does.
  absl::StatusOr<bool> TakeBest(const std::vector<Trial>& trials) {
    if (trials.empty()) return false;
    const bool by_verdict = !trials[0].test.neighbours.empty() || !best_.neighbours.empty();
    std::vector<Sighting> sightings(trials.size(), {.symptom = symptom_, .message = message_});
    if (!by_verdict) {
      ASSIGN_OR_RETURN(sightings, Screen(ForVariants(testbed_, confirmed_.verdict), trials,
                                         trials[0].test.build));
    }
    std::multimap<int64_t, const Case*> failing;
    for (size_t i = 0; i < trials.size(); ++i) {
      if (sightings[i].symptom == symptom_ && sightings[i].message == message_) {
        failing.emplace(Cost(trials[i].test), &trials[i].test);
      } else {
        tried_.insert(StableHash(PrintCase(trials[i].test)));
      }
    }
    for (const auto& [cost, test] : failing) {
      ASSIGN_OR_RETURN(const bool kept,
                       careful_ || by_verdict ? KeepsVerdict(*test) : absl::StatusOr<bool>(true));
      if (kept) {
        best_ = *test;
        watch_.Tell(best_);
        return true;
      }
      tried_.insert(StableHash(PrintCase(*test)));
    }
    return false;
  }

  absl::Status RunPass(Pass pass) {
    // One kernel that breaks the compiler or the GPU would take the whole module with it.
    const size_t together =
        MostInModule(best_.build, symptom_ == Symptom::kMismatch ? kCandidatesInModule : 1);
    Candidates candidates = pass(best_);
    for (size_t next = 0; next < candidates.size() && InTime();) {
      const size_t first = next;
      std::vector<Trial> trials;
      while (next < candidates.size() && trials.size() < together &&
             (trials.empty() || candidates[next].build == trials[0].test.build)) {
        if (auto trial = Prepare(std::move(candidates[next++])))
          trials.push_back(*std::move(trial));
      }
      ASSIGN_OR_RETURN(const bool taken, TakeBest(trials));
      if (!taken) continue;
      candidates = pass(best_);
      next = first;
    }
    return absl::OkStatus();
  }

  const Testbed& testbed_;
  absl::Time deadline_;
  const ProgramTest& forbidden_;
  const Watch<Case>& watch_;
  Symptom symptom_;
  std::string message_;
  Failure confirmed_;
  Case best_;  // Shows the symptom; its verdict may not be known yet.
  absl::flat_hash_set<uint64_t> tried_;
  bool remove_dead_code_ = true;
  bool careful_ = false;
  bool rolled_back_ = false;
};

}  // namespace

absl::StatusOr<Verdict> ExamineCase(const Testbed& testbed, const Case& test) {
  ASSIGN_OR_RETURN(const Subject subject, MakeSubject(test));
  return Examine(testbed, subject, test.build);
}

Testbed ForVariants(Testbed testbed, const Verdict& like) {
  if (like.kind == Verdict::kHang) testbed.compiler = &testbed.compiler->Hasty();
  return testbed;
}

absl::StatusOr<Failure> Reduce(const Testbed& testbed, Failure failure, absl::Time deadline,
                               const ProgramTest& forbidden, const Watch<Case>& watch) {
  return Reducer(testbed, std::move(failure), deadline, forbidden, watch).Run();
}

}  // namespace warpsmith
