#include "runtime/device/gpu.h"

#include <numeric>

#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// For the driver to start, or to load a module.
constexpr absl::Duration kPatience = absl::Seconds(60);
// A launch that overruns ends its request, so few can be slow.
constexpr int64_t kMostSlowLaunches = 8;

// After this many requests, or past this much memory, a worker makes way for a fresh one.
constexpr int kMostRequests = 20'000;
constexpr int kMostMegabytes = 900;
constexpr int kRequestsBetweenLooks = 100;

}  // namespace

absl::StatusOr<std::unique_ptr<Gpu>> Gpu::Open(const Path& worker, absl::Duration timeout,
                                               int ordinal) {
  std::unique_ptr<Gpu> gpu(new Gpu(worker, timeout, ordinal));
  ASSIGN_OR_RETURN(const Greeting greeting, gpu->StartWorker());
  gpu->info_ = greeting.device;
  gpu->visible_ = greeting.visible;
  if (greeting.is_exclusive) gpu->info_.exclusive = gpu->slot_;
  return gpu;
}

// A toolchain may keep the slot for longer.
Gpu::~Gpu() { slot_->process.reset(); }

absl::StatusOr<Greeting> Gpu::StartWorker() {
  ASSIGN_OR_RETURN(
      Process process,
      Process::Start({.command = {worker_, "gpu-worker", Cat(ordinal_)}, .capture_errors = false}));
  slot_->process = std::make_unique<Process>(std::move(process));
  served_ = 0;
  ASSIGN_OR_RETURN(const Greeting greeting, Receive<Greeting>(slot_->process->socket(), kPatience));
  RETURN_IF_ERROR(greeting.error);
  return greeting;
}

absl::StatusOr<Reply> Gpu::Ask(const RequestView& request) {
  const absl::Duration patience =
      kPatience + (timeout_ * std::min<int64_t>(std::ssize(request.launches), kMostSlowLaunches));
  const std::lock_guard lock(slot_->mutex);
  RETURN_IF_ERROR(slot_->lost);
  const std::unique_ptr<Process>& process = slot_->process;
  absl::Status sent = process ? absl::OkStatus() : StartWorker().status();
  if (sent.ok()) sent = Send(process->socket(), request);
  absl::StatusOr<Reply> reply = sent.ok() ? Receive<Reply>(process->socket(), patience) : sent;
  if (reply.ok() && !reply->error.ok()) reply = absl::Status(reply->error);
  if (absl::IsAborted(reply.status())) slot_->lost = reply.status();
  if (absl::IsDeadlineExceeded(reply.status()))
    slot_->lost = WithContext(reply.status(), "the GPU is lost");
  ++served_;
  if (!reply.ok() || reply->fatal_launch >= 0 || served_ >= kMostRequests ||
      (served_ % kRequestsBetweenLooks == 0 && process->Megabytes() > kMostMegabytes))
    slot_->Vacate();
  return reply;
}

absl::StatusOr<std::vector<RunResult>> Gpu::Run(const Job& job) {
  std::unique_lock<std::recursive_mutex> alone;
  if (job.afresh) {
    alone = std::unique_lock(slot_->mutex);
    slot_->Vacate();
  }
  const std::span<const ir::Launch> launches = job.launches;
  std::vector<RunResult> results(launches.size());
  std::vector<size_t> left(launches.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    RequestView request{job.cubin, {}, static_cast<int>(absl::ToInt64Milliseconds(timeout_))};
    for (const size_t i : left) request.launches.push_back(&launches[i]);
    ASSIGN_OR_RETURN(Reply reply, Ask(request));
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

}  // namespace warpsmith::runtime
