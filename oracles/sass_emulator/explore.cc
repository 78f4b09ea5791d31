#include "oracles/sass_emulator/explore.h"

#include "oracles/ptx_emulator/emulator.h"
#include "oracles/sass_emulator/execution.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

using runtime::RunResult;

// Generated kernels need far fewer. One that needs more is measured against its PTX.
constexpr int64_t kUsualSteps = 200'000;
// A division takes some hundred instructions at -O0, and one lane may run alone.
constexpr int64_t kStepsForAStepOfPtx = 300;
constexpr int kErrorPatterns = 5;
constexpr int kGarbagePatterns = 4;
constexpr int kPatternsForOneValue = 24;
constexpr int kPatternsOnceItShows = 12;
constexpr int kPatternsForAHang = 4;

// The steps of all threads when the PTX runs, if it runs to its end.
std::optional<int64_t> StepsOfPtx(std::string_view ptx, const ir::Launch& launch) {
  const absl::StatusOr<ptx::Module> module = ptx::ReadModule(std::string(ptx));
  if (!module.ok()) return std::nullopt;
  const absl::StatusOr<Kernel> kernel = DecodeKernel(*module, launch.kernel, {});
  Rehearsal rehearsal{kMostSteps};
  if (!kernel.ok() || !Emulate(*kernel, launch, Strictness::kOneExecution, &rehearsal).ok())
    return std::nullopt;
  return rehearsal.steps_taken;
}

RunResult ResultOf(const Execution& execution) {
  const absl::Status& status = execution.status;
  RunResult result{.outcome = RunResult::kRefused, .message = std::string(status.message())};
  if (status.ok()) result.outcome = RunResult::kOk;
  if (absl::IsFailedPrecondition(status)) result.outcome = RunResult::kFault;
  if (absl::IsDeadlineExceeded(status) || absl::IsResourceExhausted(status))
    result.outcome = RunResult::kTimeout;
  for (const Cells& cells : execution.outputs) {
    result.buffers.push_back(BitsOf(cells));
    std::ranges::transform(cells, result.open.emplace_back(cells.size()).begin(), &Cell::open);
  }
  return result;
}

bool AreSame(const RunResult& a, const RunResult& b) {
  return a.outcome == b.outcome && a.buffers == b.buffers &&
         (a.outcome == RunResult::kTimeout || a.message == b.message);
}

constexpr const char* kOrderCause = "it depends on which lanes or warps run first";
constexpr const char* kGarbageCause = "it reads registers or memory that nothing has written";

class Explorer {
 public:
  Explorer(const Program& program, const runtime::CubinImage::Kernel& kernel,
           const ir::Launch& launch)
      : program_(program), kernel_(kernel), launch_(launch) {}

  RunResult Run(std::string_view ptx) {
    Execution first = Execute(program_, kernel_, launch_, {}, most_steps_);
    if (absl::IsResourceExhausted(first.status)) {
      const std::optional<int64_t> steps = StepsOfPtx(ptx, launch_);
      if (!steps)
        return {RunResult::kRefused, "the kernel runs long, and its PTX is not seen to end"};
      most_steps_ += std::min(kStepsForAStepOfPtx * *steps, kMostSteps);
      first = Execute(program_, kernel_, launch_, {}, most_steps_);
      if (absl::IsResourceExhausted(first.status) && most_steps_ > kMostSteps)
        return {RunResult::kRefused,
                "the kernel runs for longer than the SASS interpreter's limit"};
    }
    trace_ = first.trace;
    result_ = ResultOf(first);
    result_.local_bytes = static_cast<int>(kernel_.frame_bytes);
    if (trace_.untried) result_.untried = MnemonicOf(program_.code[*trace_.untried]->text);
    if (result_.outcome == RunResult::kTimeout) FindExecutionThatEnds();
    if (IsOneOf(result_.outcome, {RunResult::kRefused, RunResult::kTimeout}))
      return std::move(result_);
    most_steps_ = kUsualSteps + (4 * trace_.steps);

    result_.approximated = trace_.approximated;
    if (trace_.approximated) VaryErrors();
    if (!trace_.unwritten_reads.empty()) VaryGarbage();
    VaryOrderAndAddresses();
    return std::move(result_);
  }

 private:
  RunResult With(const Choices& choices) const {
    const Execution execution = Execute(program_, kernel_, launch_, choices, most_steps_);
    // How a GPU keeps the parts of such a warp from starving each other is not known.
    if (execution.trace.yielded && !execution.status.ok()) return {.outcome = RunResult::kRefused};
    return ResultOf(execution);
  }

  // Opens each word from the highest bit that differs down, as a number between the two may come
  // too.
  void Open(const RunResult& other, const char* cause) {
    if (AreSame(result_, other) || result_.outcome == RunResult::kRefused) return;
    if (other.outcome != RunResult::kOk || result_.outcome != RunResult::kOk) {
      if (other.outcome != result_.outcome)
        result_ = {RunResult::kRefused, Cat("whether the kernel ends depends on ", cause)};
      return;
    }
    for (size_t output = 0; output < other.buffers.size(); ++output) {
      const Bytes& bytes = result_.buffers[output];
      for (size_t at = 0; at < bytes.size(); ++at) {
        const uint8_t differing = bytes[at] ^ other.buffers[output][at];
        if (differing == 0) continue;
        result_.open[output][at] |= LowMask(std::bit_width(differing));
        std::fill(&result_.open[output][at / 4 * 4], &result_.open[output][at], 0xff);
      }
    }
  }

  void VaryErrors() {
    const std::vector<Bytes> before = result_.open;
    const auto patterns = [&] {
      // The reference's own samples allow for the errors that reach a result.
      if (launch_.samples > 0) return 3;
      return result_.open == before ? kErrorPatterns : kPatternsOnceItShows;
    };
    for (int error = 1; error < patterns(); ++error)
      Open(With({.error = error}), "the error of a MUFU");
  }

  // Keeps the execution if it is another than the first.
  bool Keep(RunResult other, std::string cause) {
    if (other.outcome == RunResult::kRefused || AreSame(result_, other)) return false;
    other.cause = std::move(cause);
    result_.others.push_back(std::move(other));
    return true;
  }

  void VaryGarbage() {
    std::vector<RunResult> all_at_once;
    std::vector<int> telling;  // The patterns that change something.
    // Other garbage differs from lane to lane, so that one pattern tries many values.
    const bool is_same_in_all_lanes =
        std::ranges::any_of(trace_.unwritten_reads, [](const auto& read) {
          return IsOneOf(read.first, {int{kOutOfBoundsSource}, int{kPaddingSource}}) ||
                 (read.first < kLocalSource && IsUniform(read.first));
        });
    const int patterns = is_same_in_all_lanes ? kPatternsForOneValue : kGarbagePatterns;
    for (int garbage = 1;
         garbage < (telling.empty() ? patterns : std::max(patterns, kPatternsOnceItShows));
         ++garbage) {
      RunResult other = With({.garbage = garbage});
      if (AreSame(result_, other)) continue;
      telling.push_back(garbage);
      all_at_once.push_back(std::move(other));
    }
    // Each source by itself comes first, as that names the instruction.
    for (const auto& [source, reader] : trace_.unwritten_reads) {
      const std::string cause = Cat(program_.Describe(reader), " reads ", NameOfSource(source),
                                    ", which nothing has written");
      for (const int garbage : std::span(telling).first(std::min<size_t>(telling.size(), 2)))
        Keep(With({.garbage = garbage, .only_source = source}), cause);
    }
    for (RunResult& other : all_at_once) Keep(std::move(other), kGarbageCause);
  }

  // A fault that only some orders have is a hazard, which a GPU may pass by luck. Another fault
  // would only be that of another thread or address.
  void FindOrderThatEnds() {
    for (int order = 1; order < kPatternsOnceItShows && trace_.may_race; ++order) {
      RunResult other = With({.order = order});
      if (other.outcome != RunResult::kOk) continue;
      other.local_bytes = result_.local_bytes;
      other.untried = result_.untried;
      result_.others.clear();
      Keep(std::exchange(result_, std::move(other)), kOrderCause);
      return;
    }
  }

  // A hang that only some executions have is a hazard too. Each try is costly, so they are few.
  void FindExecutionThatEnds() {
    const auto ends = [&](const Choices& choices, const char* cause) {
      RunResult other = With(choices);
      return other.outcome == RunResult::kOk && Keep(std::move(other), cause);
    };
    most_steps_ = kUsualSteps;
    for (int pattern = 1; pattern < kPatternsForAHang; ++pattern) {
      if ((trace_.may_race && ends({.order = pattern}, kOrderCause)) ||
          (!trace_.unwritten_reads.empty() && ends({.garbage = pattern}, kGarbageCause)))
        return;
    }
  }

  // Both at once, as mostly neither matters.
  void VaryOrderAndAddresses() {
    if (result_.outcome != RunResult::kOk) return FindOrderThatEnds();
    const bool matters =
        trace_.may_race || !AreSame(result_, With({.order = 1, .moves_memory = true}));
    if (matters) Keep(With({.moves_memory = true}), "it depends on where memory lies");
    for (int order = 1; order < kPatternsOnceItShows && matters; ++order)
      Keep(With({.order = order}), kOrderCause);
  }

  const Program& program_;
  const runtime::CubinImage::Kernel& kernel_;
  const ir::Launch& launch_;
  int64_t most_steps_ = kUsualSteps;
  Trace trace_;
  RunResult result_;
};

}  // namespace

std::vector<Choices> ChoicesThatAreTried() {
  std::vector<Choices> all = {{}, {.moves_memory = true}};
  for (int pattern = 1; pattern < kPatternsForOneValue; ++pattern) {
    all.push_back({.garbage = pattern});
    if (pattern < kPatternsOnceItShows) all.push_back({.order = pattern});
  }
  return all;
}

RunResult Explore(const Program& program, const runtime::CubinImage::Kernel& kernel,
                  const ir::Launch& launch, std::string_view ptx) {
  return Explorer(program, kernel, launch).Run(ptx);
}

}  // namespace warpsmith::oracles::sass
