#include "runtime/gpu.h"

#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "ir/status_macros.h"

namespace warpsmith {
namespace {

// For the driver to start, or to load a module.
constexpr absl::Duration kPatience = absl::Seconds(60);
constexpr size_t kMostExecutors = 4;
constexpr std::chrono::milliseconds kStall{200};

}  // namespace

absl::StatusOr<std::unique_ptr<Gpu>> Gpu::Open(const Path& worker, absl::Duration timeout) {
  std::unique_ptr<Gpu> gpu(new Gpu(worker, timeout));
  ASSIGN_OR_RETURN(gpu->idle_.emplace_back(), gpu->StartExecutor(gpu->info_));
  return gpu;
}

absl::StatusOr<std::unique_ptr<Process>> Gpu::StartExecutor(DeviceInfo& info) const {
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({.command = {worker_, "gpu-worker"}, .capture_errors = false}));
  ASSIGN_OR_RETURN(const Greeting greeting, Receive<Greeting>(process.socket(), kPatience));
  if (!greeting.error.empty()) return absl::UnavailableError(greeting.error);
  info = greeting.device;
  return std::make_unique<Process>(std::move(process));
}

Gpu::Turn Gpu::BeginTurn() {
  std::unique_lock lock(mutex_);
  while (!turns_.empty() &&
         (turns_.size() >= kMostExecutors || Clock::now() - *turns_.rbegin() < kStall))
    turn_ended_.wait_for(lock, kStall / 4);
  Turn turn{turns_.insert(Clock::now()), nullptr};
  if (idle_.empty()) return turn;
  turn.executor = std::move(idle_.back());
  idle_.pop_back();
  return turn;
}

void Gpu::EndTurn(Turn turn) {
  const std::lock_guard lock(mutex_);
  if (turn.executor) idle_.push_back(std::move(turn.executor));
  turns_.erase(turn.start);
  turn_ended_.notify_one();
}

absl::StatusOr<Reply> Gpu::Ask(Request request) {
  const absl::Duration patience = kPatience + (timeout_ * std::ssize(request.launches));
  Turn turn = BeginTurn();
  const absl::Cleanup end = [&] { EndTurn(std::move(turn)); };
  std::unique_ptr<Process>& executor = turn.executor;
  if (DeviceInfo same; !executor) {
    ASSIGN_OR_RETURN(executor, StartExecutor(same));
  }
  const absl::Status sent = Send(executor->socket(), std::move(request));
  absl::StatusOr<Reply> reply = sent.ok() ? Receive<Reply>(executor->socket(), patience) : sent;
  if (reply.ok() && !reply->error.empty()) reply = absl::UnavailableError(reply->error);
  if (!reply.ok() || reply->fatal_launch >= 0) executor.reset();
  return reply;
}

absl::StatusOr<std::vector<RunResult>> Gpu::Run(const std::string& cubin,
                                                std::span<const Launch> launches) {
  std::vector<RunResult> results(launches.size());
  std::vector<size_t> left(launches.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    Request request{cubin, {}, static_cast<int>(absl::ToInt64Milliseconds(timeout_))};
    for (const size_t i : left) request.launches.push_back(launches[i]);
    ASSIGN_OR_RETURN(Reply reply, Ask(std::move(request)));
    if (reply.fatal_launch < 0) {
      for (size_t i = 0; i < left.size(); ++i) results[left[i]] = std::move(reply.results[i]);
      break;
    }
    // Each fault costs a new process, so the kernel's other launches share this one's result.
    const std::string& kernel = launches[left[reply.fatal_launch]].kernel;
    for (const size_t i : left) {
      if (launches[i].kernel == kernel) results[i] = reply.results[0];
    }
    std::erase_if(left, [&](size_t i) { return launches[i].kernel == kernel; });
  }
  return results;
}

}  // namespace warpsmith
