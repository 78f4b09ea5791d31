// Lets one thread compile while another waits for the GPU, with no more than so many at work.
#pragma once

#include <map>
#include <semaphore>

#include "runtime/device/executor.h"

namespace warpsmith::fuzz {

class JobSlots {
 public:
  explicit JobSlots(int jobs) : jobs_(jobs), free_(jobs) {}

  void Take() { free_.acquire(); }
  void Give() { free_.release(); }

  // The same executor. If it is hardware, its caller gives up its slot while it waits.
  runtime::Executor* Yielding(runtime::Executor* executor) {
    if (executor->reach() != runtime::Executor::kHardware) return executor;
    return &yielding_.try_emplace(executor, *executor, *this).first->second;
  }

  // How many threads keep the slots filled.
  int threads() const { return yielding_.empty() ? jobs_ : jobs_ + (jobs_ / 4); }

 private:
  class YieldingExecutor : public runtime::ExecutorWrapper {
   public:
    YieldingExecutor(runtime::Executor& executor, JobSlots& slots)
        : runtime::ExecutorWrapper(executor), slots_(slots) {}
    absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
      slots_.Give();
      absl::StatusOr<std::vector<runtime::RunResult>> results = runtime::ExecutorWrapper::Run(job);
      slots_.Take();
      return results;
    }

   private:
    JobSlots& slots_;
  };

  int jobs_;
  std::counting_semaphore<> free_;
  std::map<runtime::Executor*, YieldingExecutor> yielding_;
};

}  // namespace warpsmith::fuzz
