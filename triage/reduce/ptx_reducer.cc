#include "triage/reduce/ptx_reducer.h"

#include <algorithm>
#include <functional>

#include "absl/container/flat_hash_set.h"
#include "absl/time/clock.h"
#include "oracles/judge/reference.h"
#include "ptx/edit.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/reduce/launch_passes.h"

namespace warpsmith {
namespace {

// Edits are made only when they are tried, as a large kernel has very many.
using Edits = std::vector<std::function<Edit()>>;
using Orphans = PtxText::Orphans;

// From the end, so that a value's readers go before it does.
Edits CutRuns(const PtxText& ptx, size_t length) {
  Edits edits;
  for (size_t end = ptx.lines().size(); end > 0; end -= std::min(length, end)) {
    for (const Orphans orphans : {Orphans::kTakeASource, Orphans::kZero, Orphans::kOne}) {
      if (orphans != Orphans::kOne || length == 1)
        edits.emplace_back(
            [=, &ptx] { return ptx.Cut(end - std::min(length, end), end, orphans); });
    }
  }
  return edits;
}

// Runs between labels and branches, alone and with the branch before them.
Edits CutBlocks(const PtxText& ptx) {
  const std::vector<PtxText::Line>& lines = ptx.lines();
  Edits edits;
  for (size_t first = 0, end = 1; end <= lines.size(); ++end) {
    const ptx::Instruction& last = *lines[end - 1].instruction;
    const bool labelled =
        end < lines.size() &&
        ptx.TextOf({last.text.end, lines[end].instruction->text.begin}).find(':') !=
            std::string::npos;
    if (end < lines.size() && !labelled && last.mnemonic() != "bra") continue;
    for (const size_t from : {first, first - std::min<size_t>(first, 1)})
      edits.emplace_back([=, &ptx] { return ptx.Cut(from, end, Orphans::kZero); });
    first = end;
  }
  return edits;
}

// A store is often all that keeps a long chain alive.
Edits CutStores(const PtxText& ptx) {
  Edit stores;
  for (const auto& [function, instruction] : ptx.lines()) {
    if (instruction->mnemonic() == "st" && instruction->opcode.find(".param") == std::string::npos)
      stores.push_back({instruction->text});
  }
  Edits edits;
  for (size_t length = stores.size() / 2; length > 0; length /= 2) {
    for (size_t first = 0; first < stores.size(); first += length) {
      const auto part = std::span(stores).subspan(first, std::min(length, stores.size() - first));
      edits.emplace_back([edit = Edit(part.begin(), part.end())] { return edit; });
    }
  }
  return edits;
}

// Guards go, and a source becomes a constant or one of the instruction's other sources.
Edits PlainerOperands(const PtxText& ptx) {
  Edits edits;
  const auto add = [&](const ptx::Span& span, const std::string& text) {
    edits.emplace_back([=] { return Edit{{span, text}}; });
  };
  for (const auto& [function, instruction] : ptx.lines()) {
    for (const ptx::Operand& guard : instruction->guard)
      add({instruction->text.begin, ptx.text().find_first_not_of(" \t", guard.text.end)}, "");
    const auto sources =
        std::span(instruction->operands).subspan(WritesRegisters(*instruction) ? 1 : 0);
    for (const ptx::Operand& operand : sources) {
      for (const ptx::Operand& source : operand.kind == ptx::Operand::kList
                                            ? std::span(operand.items)
                                            : std::span(&operand, 1)) {
        if (source.kind != ptx::Operand::kRegister) continue;
        const bool is_float =
            instruction->opcode.ends_with(".f32") || instruction->opcode.ends_with(".f64");
        add(source.text, is_float ? "0.0" : "0");
        add(source.text, is_float ? "1.0" : "1");
        if (&operand != sources.data() && sources[0].kind == ptx::Operand::kRegister)
          add(source.text, ptx.TextOf(sources[0].text));
      }
    }
  }
  return edits;
}

bool UsesUnwritten(const Rehearsal& rehearsal) {
  return rehearsal.computed_with_unwritten || rehearsal.stores_unwritten_at != 0;
}

class PtxReducer {
 public:
  PtxReducer(const Testbed& testbed, PtxFailure failure, PtxText ptx, const PtxReduction& how)
      : testbed_(failure.verdict.built ? testbed : Testbed{testbed.compiler}),
        how_(how),
        best_(std::move(failure)),
        ptx_(std::move(ptx)) {}

  absl::StatusOr<PtxFailure> Run(const std::string& kernel) {
    kernel_ = kernel;
    if (Rehearsal first{kMostSteps}; !launches().empty()) {
      RETURN_IF_ERROR(Rehearse(ptx_.module(), launches()[0], first).status());
      steps_ = (4 * (kMostSteps - first.steps)) + kSpareSteps;
      may_use_unwritten_ = UsesUnwritten(first);
    }
    if (!how_.keeps_launch) RETURN_IF_ERROR(ReduceLaunch());
    for (auto before = std::tuple(SIZE_MAX, SIZE_MAX, SIZE_MAX);
         ptx_.Cost() < before && InTime();) {
      before = ptx_.Cost();
      RETURN_IF_ERROR(ReduceCode());
    }
    RETURN_IF_ERROR(ReduceLaunch());
    return std::move(best_);
  }

 private:
  static constexpr int64_t kSpareSteps = 100'000;

  bool InTime() const { return absl::Now() < how_.deadline && !how_.watch.stopped(); }
  const std::vector<Launch>& launches() const { return best_.subject.launches; }

  absl::StatusOr<Buffers> Rehearse(const ptx::Module& module, const Launch& launch,
                                   Rehearsal& rehearsal) const {
    DecodeOptions options = LeewayOfFile(how_.build);
    if (!best_.subject.doubt.ok()) options.unknown = DecodeOptions::kGivesOpenBits;
    ASSIGN_OR_RETURN(const Kernel kernel, DecodeKernel(module, kernel_, options));
    return Emulate(kernel, launch, Strictness::kReference, &rehearsal);
  }

  // Nothing, unless it is well defined and fails as the best one does.
  absl::StatusOr<std::optional<PtxFailure>> Judge(const PtxText& ptx,
                                                  std::vector<Launch> with) const {
    Subject subject{.ptx = ptx.text(), .launches = std::move(with)};
    for (const Launch& launch : subject.launches) {
      Rehearsal rehearsal{steps_};  // A cut may leave a loop with no end.
      absl::StatusOr<Buffers> expected = Rehearse(ptx.module(), launch, rehearsal);
      if (!expected.ok() || (UsesUnwritten(rehearsal) && !may_use_unwritten_)) return std::nullopt;
      subject.expected.push_back(*std::move(expected));
    }
    if (!best_.subject.doubt.ok() && !subject.launches.empty() &&
        !SetReference(testbed_, how_.build, subject.ptx, subject).ok())
      return std::nullopt;
    ASSIGN_OR_RETURN(Verdict verdict, Examine(testbed_, subject, how_.build));
    if (verdict.name() != best_.verdict.name() || verdict.built != best_.verdict.built ||
        verdict.message() != best_.verdict.message())
      return std::nullopt;
    return PtxFailure{std::move(subject), std::move(verdict)};
  }

  std::optional<PtxText> Prepare(const Edit& edit) {
    absl::StatusOr<PtxText> candidate = PtxText::Read(ptx_.With(edit));
    if (candidate.ok() && remove_dead_code_)
      candidate = PtxText::Read(candidate->With(candidate->DeadCode()));
    if (!candidate.ok() || candidate->Cost() >= ptx_.Cost() ||
        !tried_.insert(StableHash(candidate->text())).second)
      return std::nullopt;
    return *std::move(candidate);
  }

  // Tries one candidate on each job at a time, and takes the first that fails, so that the result
  // is the same with any number of jobs.
  absl::Status RunPass(const std::function<Edits()>& pass) {
    Edits edits = pass();
    for (size_t next = 0; next < edits.size() && InTime();) {
      std::vector<std::pair<size_t, PtxText>> candidates;
      for (; next < edits.size() && std::ssize(candidates) < how_.jobs && InTime(); ++next) {
        if (auto candidate = Prepare(edits[next]()))
          candidates.emplace_back(next, *std::move(candidate));
      }
      std::vector<std::optional<PtxFailure>> failures(candidates.size());
      RETURN_IF_ERROR(ParallelFor(candidates.size(), how_.jobs, [&](size_t i) {
        ASSIGN_OR_RETURN(failures[i], Judge(candidates[i].second, launches()));
        return absl::OkStatus();
      }));
      for (size_t i = 0; i < failures.size(); ++i) {
        std::optional<PtxFailure>& failure = failures[i];
        if (!failure) continue;
        for (size_t later = i + 1; later < candidates.size(); ++later)
          tried_.erase(StableHash(candidates[later].second.text()));
        best_ = *std::move(failure);
        how_.watch.Tell(best_.subject);
        ptx_ = std::move(candidates[i].second);
        next = candidates[i].first;
        edits = pass();
        break;
      }
    }
    return absl::OkStatus();
  }

  absl::Status Tidy() {
    remove_dead_code_ = false;
    return RunPass([&] {
      return Edits{[&] { return ptx_.Comments(); }, [&] { return ptx_.DebugDirectives(); },
                   [&] { return ptx_.Unused(kernel_); }};
    });
  }

  absl::Status ReduceCode() {
    RETURN_IF_ERROR(Tidy());
    // A crash may need dead code. If this one does not, every candidate loses its own.
    RETURN_IF_ERROR(RunPass([&] { return Edits{[&] { return ptx_.DeadCode(); }}; }));
    remove_dead_code_ = ptx_.DeadCode().empty();
    RETURN_IF_ERROR(RunPass([&] { return CutStores(ptx_); }));
    RETURN_IF_ERROR(RunPass([&] { return CutBlocks(ptx_); }));
    for (size_t length = ptx_.lines().size() / 2; length > 1; length /= 2)
      RETURN_IF_ERROR(RunPass([&] { return CutRuns(ptx_, length); }));
    RETURN_IF_ERROR(RunPass([&] { return CutRuns(ptx_, 1); }));
    RETURN_IF_ERROR(RunPass([&] { return PlainerOperands(ptx_); }));
    remove_dead_code_ = false;
    RETURN_IF_ERROR(RunPass([&] { return CutRuns(ptx_, 1); }));
    return Tidy();
  }

  absl::Status ReduceLaunch() {
    for (size_t next = 0; !launches().empty() && InTime();) {
      Rehearsal rehearsal{steps_};
      RETURN_IF_ERROR(Rehearse(ptx_.module(), launches()[0], rehearsal).status());
      std::vector<Launch> simpler =
          SimplerLaunches(launches()[0], rehearsal.reach, best_.verdict.built);
      std::optional<PtxFailure> failure;
      for (; next < simpler.size() && InTime(); ++next) {
        ASSIGN_OR_RETURN(failure, Judge(ptx_, {simpler[next]}));
        if (failure) break;
      }
      if (!failure) break;
      best_ = *std::move(failure);
      how_.watch.Tell(best_.subject);
    }
    tried_.clear();
    return absl::OkStatus();
  }

  Testbed testbed_;
  PtxReduction how_;
  PtxFailure best_;
  PtxText ptx_;
  std::string kernel_;
  int64_t steps_ = 0;
  bool may_use_unwritten_ = false;  // Only if the original does, as it makes a poor reproducer.
  bool remove_dead_code_ = false;
  absl::flat_hash_set<uint64_t> tried_;
};

}  // namespace

absl::StatusOr<PtxFailure> ReducePtx(const Testbed& testbed, PtxFailure failure,
                                     const PtxReduction& how) {
  Subject& subject = failure.subject;
  if (!subject.seen_to_be_safe && failure.verdict.built)
    return absl::UnimplementedError(
        Cat("no candidate could be shown to be safe to launch: ", subject.doubt.message()));
  ASSIGN_OR_RETURN(PtxText ptx, PtxText::Read(subject.ptx));
  const std::string kernel = subject.launches.empty() ? how.kernel : subject.launches[0].kernel;
  if (!subject.doubt.ok() && !failure.verdict.built) subject.launches.clear();
  if (!subject.launches.empty()) {
    subject.launches = {Launch(subject.launches[failure.verdict.launch])};
    subject.expected = {Buffers(subject.expected[std::exchange(failure.verdict.launch, 0)])};
  }
  return PtxReducer(testbed, std::move(failure), std::move(ptx), how).Run(kernel);
}

}  // namespace warpsmith
