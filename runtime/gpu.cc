#include "runtime/gpu.h"

#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "ir/status_macros.h"

namespace warpsmith {
namespace {

// For the driver to start, or to load a module.
constexpr absl::Duration kPatience = absl::Seconds(60);
constexpr int kMostExecutors = 4;
constexpr std::chrono::milliseconds kWaitBeforeAnother{100};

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

std::unique_ptr<Process> Gpu::TakeExecutor() {
  std::unique_lock lock(mutex_);
  given_back_.wait_for(lock, kWaitBeforeAnother, [&] { return !idle_.empty() || taken_ == 0; });
  given_back_.wait(lock, [&] { return taken_ < kMostExecutors; });
  ++taken_;
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Process> executor = std::move(idle_.back());
  idle_.pop_back();
  return executor;
}

void Gpu::GiveBack(std::unique_ptr<Process> executor) {
  const std::lock_guard lock(mutex_);
  if (executor) idle_.push_back(std::move(executor));
  --taken_;
  given_back_.notify_all();
}

absl::StatusOr<Reply> Gpu::Ask(Request request) {
  const absl::Duration patience = kPatience + (timeout_ * std::ssize(request.launches));
  std::unique_ptr<Process> executor = TakeExecutor();
  const absl::Cleanup give_back = [&] { GiveBack(std::move(executor)); };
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
