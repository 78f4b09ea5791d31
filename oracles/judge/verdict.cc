#include "oracles/judge/verdict.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "oracles/judge/symptom.h"
#include "ptx/rewrite/respell.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

constexpr int kRepeats = 2;

// Whether the line that ptxas's log first names is between a front end's marks of inline PTX.
bool NamesInlinePtx(const std::string& log, const std::string& ptx) {
  const size_t mark = log.find("line ");
  if (mark == std::string::npos) return ptx.find("inline asm") != std::string::npos;
  const size_t first = mark + 5;
  uint64_t line =
      ParseUnsigned(log.substr(first, log.find_first_not_of("0123456789", first) - first))
          .value_or(0);
  size_t at = 0;
  for (; line > 1 && at != std::string::npos; --line) at = ptx.find('\n', at + 1);
  const size_t begin = ptx.rfind("begin inline asm", at);
  return begin != std::string::npos && ptx.find("end inline asm", begin) > at;
}

class Examiner {
 public:
  Examiner(const Testbed& testbed, const Subject& subject, const ir::Build& build)
      : testbed_(testbed), subject_(subject), build_(build), route_(routes::RouteOf(build)) {}

  absl::StatusOr<Verdict> Run() {
    ASSIGN_OR_RETURN(seen_, testbed_.Observe(subject_.Source(build_), build_, subject_.launches));
    verdict_.ptx = seen_.ptx;
    if (seen_.failed_stage != Stage::kNone) {
      RETURN_IF_ERROR(JudgeCompileFailure());
    } else if (seen_.results.empty()) {
      verdict_.kind = Verdict::kCompiledOnly;
    } else {
      RETURN_IF_ERROR(SeparateFaults());
      FallBackOnPtx();
      RETURN_IF_ERROR(JudgeRuns());
    }
    return std::move(verdict_);
  }

 private:
  std::span<const ir::Launch> launch() const {
    return std::span(subject_.launches).subspan(verdict_.launch, 1);
  }
  const Buffers& expected() const { return subject_.expected[verdict_.launch]; }
  const runtime::RunResult& result() const { return *shown_; }

  // A launch that was withheld has only the emulator's result.
  bool Reached(runtime::Executor::Reach reach) const {
    return seen_.Reached(reach) && !result().withheld;
  }
  bool RanMachineCode() const { return Reached(runtime::Executor::kMachineCode); }

  // A refusal is the compiler's fault only if another build shows that the program is valid.
  absl::Status JudgeCompileFailure() {
    constexpr std::array kKinds = {Verdict::kPass,   Verdict::kCrash,     Verdict::kHang,
                                   Verdict::kReject, Verdict::kNotJudged, Verdict::kNotJudged};
    verdict_.kind = kKinds[seen_.compiled.outcome];
    verdict_.stage = seen_.failed_stage;
    verdict_.built = false;
    verdict_.out_of_memory = seen_.compiled.out_of_memory;
    verdict_.detail = std::string(absl::StripAsciiWhitespace(seen_.compiled.log));
    if (verdict_.kind != Verdict::kReject) return absl::OkStatus();
    const bool went_to_ptxas = verdict_.stage == Stage::kPtxas;
    bool ptxas_takes_it = false;
    for (const ir::Level level : {ir::Level::kO0, ir::Level::kO3}) {
      if (!went_to_ptxas) break;
      ASSIGN_OR_RETURN(const bool builds, Builds(seen_.ptx, build_.At(level, ir::kPtxLanguage)));
      ptxas_takes_it = ptxas_takes_it || builds;
    }
    if (build_.has_front_end()) {
      RETURN_IF_ERROR(Builds(subject_.source, route_.Baselines(build_)[0]).status());
      ir::Build plain{build_.language, ir::Level::kO3, 0, build_.arch, build_.front_end_arch};
      // The dialect belongs to the source, and is no choice of the compiler's.
      plain.options =
          build_.options & (BitOf(ir::BuildOption::kTypedIr) | BitOf(ir::BuildOption::kNvvmIr));
      // Source that needs a standard or another unit is rightly refused without them.
      if (!subject_.ptx.empty())
        RETURN_IF_ERROR(Builds(subject_.source, plain.At(ir::Level::kO3)).status());
    }
    if (went_to_ptxas && build_.has_front_end() && !ptxas_takes_it)
      RETURN_IF_ERROR(BlameFrontEnd());
    if (verdict_.agrees.empty()) verdict_.kind = Verdict::kDisputed;
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Builds(const std::string& source, const ir::Build& other) {
    if (other == build_) return false;
    ASSIGN_OR_RETURN(const Observation seen, Compile(*testbed_.compiler, source, other));
    if (seen.failed_stage == Stage::kNone) verdict_.agrees.push_back(ToString(other));
    return seen.failed_stage == Stage::kNone;
  }

  // What ptxas refuses is the front end's own work, unless it may come from the source: from inline
  // PTX, or from a function that is nowhere defined.
  absl::Status BlameFrontEnd() {
    const auto says = [&](const char* word) {
      return verdict_.detail.find(word) != std::string::npos;
    };
    // That is how libcu++ says what a target lacks.
    const bool is_lacking = says("_is_not_supported_before_");
    if (!subject_.ptx.empty() && !is_lacking) {
      RETURN_IF_ERROR(Builds(subject_.ptx, build_.At(ir::Level::kO0, ir::kPtxLanguage)).status());
    } else if (is_lacking || NamesInlinePtx(verdict_.detail, seen_.ptx) || says("Unresolved") ||
               says("Undefined reference")) {
      verdict_.agrees.clear();  // A user's label may clash only where it is inlined twice.
    } else {
      verdict_.agrees.emplace_back(
          "the front end, which took the source and wrote that line itself");
    }
    verdict_.kind = Verdict::kInvalidPtx;
    verdict_.stage = Stage::kFrontEnd;
    return absl::OkStatus();
  }

  // A GPU gives the fault of one launch to all of the kernel's. If the source may be undefined on
  // some, it matters which it was.
  absl::Status SeparateFaults() {
    const runtime::RunResult::Outcome outcome = seen_.results[0].outcome;
    if (!seen_.Reached(runtime::Executor::kHardware) || subject_.maybe_undefined.empty() ||
        outcome == runtime::RunResult::kOk || outcome == runtime::RunResult::kRefused)
      return absl::OkStatus();
    for (size_t i = 0; i < seen_.results.size(); ++i) {
      if (subject_.maybe_undefined.contains(i)) continue;
      ASSIGN_OR_RETURN(std::vector<runtime::RunResult> alone,
                       RunAgain(seen_, {&subject_.launches[i], 1}));
      seen_.results[i] = std::move(alone[0]);
      if (seen_.results[i].outcome != runtime::RunResult::kOk) break;
    }
    return absl::OkStatus();
  }

  // Where an interpreter cannot run the machine code, the PTX may still show a front end's fault.
  void FallBackOnPtx() {
    if (!build_.has_front_end() || seen_.executor->reach() != runtime::Executor::kMachineCode)
      return;
    for (size_t i = 0; i < seen_.results.size(); ++i) {
      if (seen_.results[i].outcome != runtime::RunResult::kRefused) continue;
      runtime::RunResult emulated = EmulateCompiled(seen_.ptx, {&subject_.launches[i], 1})[0];
      emulated.withheld = true;
      if (IsFailure(CheckRun(emulated, subject_.expected[i]).symptom))
        seen_.results[i] = std::move(emulated);
    }
  }

  // Makes launch `i` the one that the verdict is about, if it went wrong.
  bool WentWrong(size_t i) {
    RunCheck check = CheckRun(seen_.results[i], subject_.expected[i]);
    if (!IsFailure(check.symptom)) return false;
    const runtime::RunResult& run = *(shown_ = check.shown);
    wrong_ = std::move(check.wrong);
    verdict_.detail = wrong_.empty() ? run.message
                                     : Describe(subject_.launches[i], subject_.expected[i],
                                                run.buffers, wrong_[0]);
    verdict_.cause = std::move(check.cause);
    if (!verdict_.cause.empty()) Append(verdict_.detail, "; ", verdict_.cause);
    verdict_.shown_by = run.withheld ? runtime::Executor::kPtx : seen_.executor->reach();
    verdict_.outcome = run.outcome;
    verdict_.launch = i;
    verdict_.actual = run.buffers;
    return true;
  }

  // Why a launch that did not go wrong is no pass either. Empty if it is one.
  std::string WhatWasNotCompared(size_t i) const {
    const runtime::RunResult& run = seen_.results[i];
    if (run.outcome == runtime::RunResult::kRefused)
      return run.message.empty() ? "it was not launched" : run.message;
    for (size_t output = 0; output < run.buffers.size(); ++output) {
      if (run.buffers[output].empty() && CountBits({&subject_.expected[i][output], 1}).written > 0)
        return Cat("this build lacks the ", subject_.launches[i].OutputName(output));
    }
    // The first launch checks the most. A later one may be all NaNs and infinities.
    if (i == 0 && !run.open.empty() && CountBits(subject_.expected[i]).checked > 0 &&
        CountBits(WithOpenBits(subject_.expected[i], run.open)).checked == 0)
      return "the interpreter can tell none of the bits that the reference knows";
    return "";
  }

  // A launch that leaves the compiler no excuse comes first.
  absl::Status JudgeRuns() {
    std::optional<size_t> excused;
    for (size_t i = 0; i < seen_.results.size(); ++i) {
      if (!WentWrong(i)) continue;
      if (ExcuseFor(subject_, i, wrong_).empty()) return JudgeWrongRun();
      excused = excused.value_or(i);
    }
    if (excused && WentWrong(*excused)) {
      if (PtxRulesItOut()) return JudgeWrongRun();
      verdict_.kind = Verdict::kNotJudged;
      verdict_.detail =
          Cat("builds differ (", verdict_.detail, "), but ", ExcuseFor(subject_, *excused, wrong_));
      return absl::OkStatus();
    }
    for (size_t i = 0; i < seen_.results.size() && verdict_.detail.empty(); ++i)
      verdict_.detail = WhatWasNotCompared(i);
    if (!verdict_.detail.empty()) verdict_.kind = Verdict::kNotJudged;
    return absl::OkStatus();
  }

  // Whether `buffers` is right by `truth` wherever this build was wrong. Elsewhere it may be
  // wrong itself: one kernel can meet two bugs.
  bool RightWhereWrong(const Buffers& truth, const std::vector<Bytes>& buffers) const {
    return std::ranges::none_of(WrongBytes(truth, buffers), [&](BytePlace place) {
      return std::ranges::binary_search(wrong_, place);
    });
  }

  // Tries another build on the launch that went wrong, and notes it as `name` if it is right there.
  absl::StatusOr<bool> Agrees(const Testbed& testbed, const std::string& source,
                              const ir::Build& other, std::string name) {
    ASSIGN_OR_RETURN(const Observation seen, testbed.Observe(source, other, launch()));
    const auto is_right = [&](const runtime::RunResult& run) {
      return run.outcome == runtime::RunResult::kOk && RightWhereWrong(expected(), run.buffers);
    };
    if (seen.results.empty() || !is_right(seen.results[0]) ||
        !std::ranges::all_of(seen.results[0].others, is_right))
      return false;
    verdict_.agrees.push_back(std::move(name));
    return true;
  }

  absl::StatusOr<bool> IsFlaky() const {
    // Each fault costs a new executor, and the screen has already seen this one once.
    for (int i = 0; Reached(runtime::Executor::kHardware) && i < (wrong_.empty() ? 1 : kRepeats);
         ++i) {
      ASSIGN_OR_RETURN(const std::vector<runtime::RunResult> again,
                       RunAgain(seen_, wrong_.empty() ? subject_.launches : launch()));
      if (again[wrong_.empty() ? verdict_.launch : 0].outcome != result().outcome) return true;
      const auto changed = [&](BytePlace p) {
        return again[0].buffers[p.buffer][p.byte] != result().buffers[p.buffer][p.byte];
      };
      if (std::ranges::any_of(wrong_, changed)) return true;
    }
    return false;
  }

  // One execution of the compiled PTX. `allowed` gets its open bits.
  runtime::RunResult EmulateItsPtx(std::vector<Buffers>& allowed,
                                   DecodeOptions::Unknown unknown = DecodeOptions::kFails) const {
    return EmulateCompiled(
        seen_.ptx, launch(), &allowed,
        {build_.Allows(ir::BuildOption::kFmad) ? DecodeOptions::kUnnamed : DecodeOptions::kNoFusing,
         false, unknown})[0];
  }

  // Whether the compiled PTX is right, and forbids what the machine code did. Then it does not
  // matter what the source leaves undefined.
  bool PtxRulesItOut(DecodeOptions::Unknown unknown = DecodeOptions::kFails) const {
    if (!RanMachineCode() || wrong_.empty()) return false;
    std::vector<Buffers> allowed;
    const runtime::RunResult emulated = EmulateItsPtx(allowed, unknown);
    return emulated.outcome == runtime::RunResult::kOk &&
           RightWhereWrong(expected(), emulated.buffers) &&
           !RightWhereWrong(allowed[0], result().buffers);
  }

  // Whether the compiled PTX is wrong in the way that the machine code is; nothing if the emulator
  // cannot tell.
  std::optional<bool> FrontEndExplains() const {
    if (!build_.has_front_end()) return false;
    if (!RanMachineCode()) return true;
    std::vector<Buffers> allowed;
    const runtime::RunResult emulated = EmulateItsPtx(allowed);
    // The instruction that it lacks may have nothing to do with the wrong bytes.
    if (emulated.outcome == runtime::RunResult::kRefused)
      return PtxRulesItOut(DecodeOptions::kGivesOpenBits) ? std::optional(false) : std::nullopt;
    if (emulated.outcome != runtime::RunResult::kOk) return true;
    return result().outcome == runtime::RunResult::kOk &&
           !RightWhereWrong(expected(), emulated.buffers) &&
           // One sample does not say what else the PTX allows.
           (launch()[0].samples > 0 || RightWhereWrong(allowed[0], result().buffers));
  }

  // A bug that needs the module's other kernels may be in every level and spelling.
  absl::StatusOr<bool> KernelAloneAgrees() {
    if (!RanMachineCode() || route_.traits.has_own_ptxas) return false;
    const absl::StatusOr<std::string> alone = ptx::KernelAlone(seen_.ptx, launch()[0].kernel);
    if (!alone.ok() || *alone == seen_.ptx) return false;
    return Agrees(testbed_, *alone, build_.PtxasPart(), "ptxas without the module's other kernels");
  }

  absl::StatusOr<bool> OtherPtxasLevelAgrees() {
    // A front end's own ptxas takes only what that front end gives it.
    const bool from_source = route_.traits.has_own_ptxas;
    for (const ir::Level level : {ir::Level::kO0, ir::Level::kO3, ir::Level::kO1}) {
      if (!RanMachineCode() || (level == build_.level && build_.max_registers == 0)) continue;
      ASSIGN_OR_RETURN(const bool agrees,
                       Agrees(testbed_, from_source ? subject_.source : seen_.ptx,
                              from_source ? build_.At(level) : build_.At(level, ir::kPtxLanguage),
                              Cat("ptxas ", Name(level), " on the same PTX")));
      if (agrees) return true;
    }
    return false;
  }

  absl::StatusOr<bool> OtherFrontEndAgrees() {
    if (!build_.has_front_end()) return false;
    const std::vector<ir::Build> baselines = route_.Baselines(build_);
    for (const ir::Build& baseline : baselines) {
      absl::StatusOr<bool> agrees = Agrees(testbed_, subject_.source, baseline, ToString(baseline));
      // Not every toolchain has what the later ones need.
      if (baseline != baselines[0] && absl::IsInvalidArgument(agrees.status())) continue;
      if (!agrees.ok() || *agrees) return agrees;
    }
    // A front end that has no __grid_constant__ rightly copies the map, where TMA cannot read it.
    const bool copied_map = subject_.source.find("__grid_constant__") != std::string::npos &&
                            seen_.ptx.find("cvta.param") == std::string::npos;
    if (testbed_.second_opinion != nullptr && !subject_.ptx.empty() && !copied_map) {
      ASSIGN_OR_RETURN(const bool agrees,
                       Agrees({testbed_.second_opinion, testbed_.executors}, subject_.source,
                              build_.At(ir::Level::kDebug), "NVRTC -G on the same source"));
      if (agrees) return true;
    }
    const std::optional<routes::Rewrite>& rewrite = subject_.rewrite;
    if (!rewrite) return false;
    return Agrees(testbed_, rewrite->source, rewrite->is_for_baseline ? baselines[0] : build_,
                  rewrite->evidence);
  }

  absl::StatusOr<bool> RespelledPtxAgrees() {
    for (const ptx::Respelling& how : ptx::kRespellings) {
      const absl::StatusOr<std::string> ptx = Respell(seen_.ptx, how);
      if (!RanMachineCode() || !ptx.ok()) break;
      if (*ptx == seen_.ptx) continue;
      ASSIGN_OR_RETURN(const bool agrees,
                       Agrees(testbed_, *ptx, build_.At(ir::Level::kO0, ir::kPtxLanguage),
                              Cat("ptxas -O0 with ", how.name, " (", how.citation, ")")));
      if (agrees) return true;
    }
    return false;
  }

  absl::Status JudgeWrongRun() {
    ASSIGN_OR_RETURN(const bool flaky, IsFlaky());
    // This comes first, as each other build of a large module is slow.
    ASSIGN_OR_RETURN(bool ptxas_agrees, KernelAloneAgrees());
    if (!ptxas_agrees) {
      ASSIGN_OR_RETURN(ptxas_agrees, OtherPtxasLevelAgrees());
    }
    const std::optional<bool> front_end_explains = FrontEndExplains();
    // Those builds are the slowest, and say nothing more once ptxas is shown to be at fault.
    bool front_end_agrees = false;
    if (!ptxas_agrees || front_end_explains.value_or(true)) {
      ASSIGN_OR_RETURN(front_end_agrees, OtherFrontEndAgrees());
    }
    // Where the emulator cannot tell, another front end may only step around a fault of ptxas.
    if (!ptxas_agrees && (!front_end_agrees || !front_end_explains)) {
      ASSIGN_OR_RETURN(ptxas_agrees, RespelledPtxAgrees());
    }
    for (const auto& [name, compiler] : testbed_.witnesses) {
      if (ptxas_agrees || !RanMachineCode() || front_end_explains.value_or(true)) break;
      ASSIGN_OR_RETURN(ptxas_agrees,
                       Agrees({compiler, testbed_.executors}, seen_.ptx, build_.PtxasPart(),
                              Cat("ptxas ", name, " on the same PTX")));
    }
    const bool front_end = front_end_explains.value_or(!ptxas_agrees);
    const auto is_declared = [&](BytePlace place) {
      return subject_.declared.contains(place.buffer);
    };
    const bool user_agrees =
        subject_.doubt.ok() && (wrong_.empty() ? front_end && !subject_.declared.empty()
                                               : std::ranges::any_of(wrong_, is_declared));
    if (user_agrees) verdict_.agrees.emplace_back("what --expect says");
    // What the emulator could not follow, C++ may leave undefined.
    const bool may_differ = !subject_.builds_must_agree ||
                            (front_end && !subject_.doubt.ok() && subject_.declared.empty());
    const std::string& untried = seen_.results[verdict_.launch].untried;
    if (!untried.empty() && !front_end) {
      verdict_.kind = Verdict::kDisputed;
      Append(verdict_.detail, "; nothing has confirmed the interpreter's model of ", untried);
    } else if ((!ptxas_agrees && !front_end_agrees && !user_agrees) || may_differ) {
      verdict_.kind = Verdict::kDisputed;
    } else if (flaky) {
      verdict_.kind = Verdict::kFlaky;
    } else if (wrong_.empty() && !front_end) {
      verdict_.kind = Verdict::kRuntimeFault;
    } else {
      verdict_.kind = Verdict::kWrongCode;
      verdict_.stage = front_end ? Stage::kFrontEnd : Stage::kPtxas;
    }
    return absl::OkStatus();
  }

  const Testbed& testbed_;
  const Subject& subject_;
  const ir::Build& build_;
  const routes::Route& route_;
  Observation seen_;
  Verdict verdict_;
  const runtime::RunResult* shown_ = nullptr;  // The execution that went wrong.
  std::vector<BytePlace> wrong_;               // Empty if the launch faulted.
};

}  // namespace

absl::StatusOr<Verdict> Examine(const Testbed& testbed, const Subject& subject,
                                const ir::Build& build) {
  ASSIGN_OR_RETURN(Verdict verdict, Examiner(testbed, subject, build).Run());
  if (verdict.kind != Verdict::kFlaky) return verdict;
  const Testbed interpreter = testbed.WithoutHardware();
  if (!interpreter.Reaches(runtime::Executor::kMachineCode, build)) return verdict;
  ASSIGN_OR_RETURN(Verdict named, Examiner(interpreter, subject, build).Run());
  if (!named.is_bug() || named.cause.empty()) return verdict;
  named.shown_by = runtime::Executor::kHardware;
  return named;
}

}  // namespace warpsmith::oracles
