#include "oracles/ptx_emulator/scheduler.h"

#include <map>
#include <numeric>

#include "oracles/ptx_emulator/data_steps.h"
#include "oracles/ptx_emulator/rendezvous.h"

namespace warpsmith {
namespace {

using Members = std::vector<int>;
using Groups = std::map<int, Members>;  // By the step that they are at.

// All threads at one step take it together. The lowest step goes first, so threads that have
// diverged meet again at the join.
class Scheduler {
 public:
  explicit Scheduler(Machine& machine)
      : machine_(machine), steps_(machine.kernel.steps), rendezvous_(machine) {
    ready_[0].resize(machine.threads);
    std::iota(ready_[0].begin(), ready_[0].end(), 0);
  }

  absl::Status Run(int64_t& budget) {
    while (machine_.status.ok() && (!ready_.empty() || Wake())) {
      auto group = ready_.extract(ready_.begin());
      const Step& step = steps_[group.key()];
      budget -= std::ssize(group.mapped()) + kStepOverhead;
      if (budget < 0)
        machine_.Fail(step, absl::UnimplementedError(
                                "the kernel does not end within the emulator's limit of steps"));
      Execute(group.key(), group.mapped());
      if (group.mapped().empty()) continue;
      ++group.key();
      auto merged = ready_.insert(std::move(group));
      if (!merged.inserted) Join(merged.position->second, merged.node.mapped());
    }
    // A bounded wait gives up with a trap or a look at the clock, but the cause is the deadlock.
    if (!machine_.status.ok() && stalled_at_ == machine_.progress) return deadlock_;
    if (machine_.status.ok()) machine_.CheckEnd();
    return machine_.status;
  }

 private:
  static constexpr int kStepOverhead = 2;
  static constexpr int kMostTimeOuts = 64;

  static void Join(Members& threads, const Members& more) {
    threads.insert(threads.end(), more.begin(), more.end());
  }

  bool Takes(const Step& step, int thread) {
    if (machine_.registers.IsPlain(step.guard.index, thread))
      return ((machine_.registers.Column(step.guard.index)[thread] & 1) != 0) != step.guard.negated;
    // An op under an open guard runs, and Machine::Write keeps both outcomes.
    const bool only_writes_registers =
        step.kind == Step::kOp || step.kind == Step::kPack || step.kind == Step::kUnpack;
    if (only_writes_registers && machine_.strictness == Strictness::kReference &&
        machine_.At(step.guard, thread).open != 0)
      return true;
    return (machine_.Steering(step, step.guard, thread, "a branch or guard") & 1) != 0;
  }

  // Leaves in `threads` those that go on to the next step.
  void Execute(int at, Members& threads) {
    const Step& step = steps_[at];
    skipping_.clear();
    if (step.guard.index >= 0) {
      std::erase_if(threads, [&](int thread) {
        const bool skips = !Takes(step, thread);
        if (skips) skipping_.push_back(thread);
        return skips;
      });
    }
    switch (step.kind) {
      case Step::kJump:
      case Step::kCall:
      case Step::kReturn:
        if (step.kind == Step::kJump && step.operands.empty() && !threads.empty()) {
          Join(ready_[step.targets[0]], threads);
          threads.clear();
        }
        for (const int thread : threads) ready_[Destination(at, thread)].push_back(thread);
        threads.clear();
        break;

      case Step::kExit: threads.clear(); break;
      default:
        if (!step.waits()) {
          RunDataStep(machine_, step, threads);
          break;
        }
        for (const int thread : threads) rendezvous_.Park(thread, at);
        threads.clear();
    }
    Join(threads, skipping_);
  }

  int Destination(int at, int thread) {
    const Step& step = steps_[at];
    if (step.kind == Step::kReturn)
      return static_cast<int>(machine_.At(step.operands[0], thread).bits);
    if (step.kind == Step::kCall)
      machine_.registers.Set(step.results[0].index, thread, {static_cast<uint64_t>(at) + 1});
    const uint64_t choice =
        step.operands.empty() ? 0 : machine_.Steering(step, step.operands[0], thread, "a branch");
    if (choice < step.targets.size()) return step.targets[choice];
    machine_.Undefined(step, "brx.idx past the end of its table");
    return at;
  }

  // Called when no thread can run. Says whether some can now.
  bool Wake() {
    std::vector<Rendezvous::Waiter> released = rendezvous_.Release();
    if (released.empty() && machine_.status.ok()) {
      const absl::Status deadlock = rendezvous_.Deadlock();
      if (deadlock.ok()) return false;
      if (std::exchange(stalled_at_, machine_.progress) != machine_.progress) time_outs_ = 0;
      deadlock_ = deadlock;
      // A thread may only be looking whether a phase has ended, with other work to do if not.
      if (++time_outs_ <= kMostTimeOuts) released = rendezvous_.TimeOut();
      if (released.empty()) machine_.status = deadlock;
    }
    for (const auto& [thread, at] : released) ready_[at + 1].push_back(thread);
    return !ready_.empty() && machine_.status.ok();
  }

  Machine& machine_;
  const std::vector<Step>& steps_;
  Groups ready_;
  Members skipping_;
  Rendezvous rendezvous_;
  int64_t stalled_at_ = -1;  // The machine's progress when no thread could last go on.
  int time_outs_ = 0;
  absl::Status deadlock_;
};

}  // namespace

absl::Status RunCluster(Machine& machine, int64_t& budget) {
  return Scheduler(machine).Run(budget);
}

}  // namespace warpsmith
