// The place of a GPU's one worker process.
#pragma once

#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "support/process.h"

namespace warpsmith::runtime {

// While `mutex` is held no worker starts. So whoever holds it and has vacated the slot may open a
// context even on a GPU that has room for only one.
struct WorkerSlot {
  // Ends the worker, if there is one. Call it with `mutex` held.
  void Vacate() {
    if (process && !process->Kill(absl::Seconds(lost.ok() ? 60 : 1)))
      lost.Update(absl::UnavailableError("the GPU is lost: its worker cannot be ended"));
    process.reset();
  }

  std::recursive_mutex mutex;
  std::unique_ptr<Process> process;
  absl::Status lost;  // A GPU that has failed, or stopped answering, is given no more work.
};

}  // namespace warpsmith::runtime
