#include "runtime/gpu.h"

#include <numeric>

#include "ir/status_macros.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

// For the driver to start, or to load a module.
constexpr absl::Duration kPatience = absl::Seconds(60);
// A launch that overruns ends its request, so few can be slow.
constexpr int64_t kMostSlowLaunches = 8;

}  // namespace

absl::StatusOr<std::unique_ptr<Gpu>> Gpu::Open(const Path& worker, absl::Duration timeout) {
  std::unique_ptr<Gpu> gpu(new Gpu(worker, timeout));
  ASSIGN_OR_RETURN(gpu->info_, gpu->StartExecutor());
  return gpu;
}

absl::StatusOr<DeviceInfo> Gpu::StartExecutor() {
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({.command = {worker_, "gpu-worker"}, .capture_errors = false}));
  ASSIGN_OR_RETURN(const Greeting greeting, Receive<Greeting>(process.socket(), kPatience));
  if (!greeting.error.empty()) return absl::UnavailableError(greeting.error);
  executor_ = std::make_unique<Process>(std::move(process));
  return greeting.device;
}

absl::StatusOr<Reply> Gpu::Ask(Request request) {
  const absl::Duration patience =
      kPatience + (timeout_ * std::min<int64_t>(std::ssize(request.launches), kMostSlowLaunches));
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(lost_);
  absl::Status sent = executor_ ? absl::OkStatus() : StartExecutor().status();
  if (sent.ok()) sent = Send(executor_->socket(), std::move(request));
  absl::StatusOr<Reply> reply = sent.ok() ? Receive<Reply>(executor_->socket(), patience) : sent;
  if (absl::IsDeadlineExceeded(reply.status()))
    lost_ = WithContext(reply.status(), "the GPU is lost");
  if (reply.ok() && !reply->error.empty()) reply = absl::UnavailableError(reply->error);
  if (!reply.ok() || reply->fatal_launch >= 0) executor_.reset();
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

absl::StatusOr<std::vector<RunResult>> Gpu::RunAfresh(const std::string& cubin,
                                                      std::span<const Launch> launches) {
  const std::lock_guard lock(mutex_);
  executor_.reset();
  return Run(cubin, launches);
}

}  // namespace warpsmith
