// What the campaign and its GPU worker say to each other over a socket.
//
// The worker first sends a Greeting, and then answers each Request with a Reply.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "runtime/device/device.h"

namespace warpsmith::runtime {

struct Greeting {
  absl::Status error;  // Why there is no GPU to use.
  DeviceInfo device;
  int visible = 0;            // How many GPUs there are.
  bool is_exclusive = false;  // It has room for the context of only one process.
};

struct Request {
  std::string cubin;
  std::vector<ir::Launch> launches;
  int timeout_ms = 0;  // For each launch.
};

// What is sent for a Request, so that no buffer is copied.
struct RequestView {
  std::string_view cubin;
  std::vector<const ir::Launch*> launches;
  int timeout_ms = 0;
};

struct Reply {
  absl::Status error;  // A failure that is no kernel's.
  // After a launch that ends the worker, as a fault does, `results` holds only that launch's.
  int fatal_launch = -1;
  std::vector<RunResult> results;
};

// The guide of a campaign uses the same wire: it is sent units, and answers with those that it
// picks.
struct GuideMessage {
  std::vector<std::string> units;
  int wanted = 0;  // Picks.
};

// The worker's end. It serves requests on standard input and output until they close, or a kernel
// faults or hangs.
int RunGpuWorker(int ordinal);

// For the types above.
template <typename Message>
absl::Status Send(int socket, const Message& message);
template <typename Message>
absl::StatusOr<Message> Receive(int socket, absl::Duration patience);

}  // namespace warpsmith::runtime
