// What the campaign and its GPU executor say to each other over a socket.
//
// The executor first sends a Greeting, and then answers each Request with a Reply.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "runtime/device.h"

namespace warpsmith {

struct Greeting {
  std::string error;  // Why there is no GPU to use, or empty.
  DeviceInfo device;
  int visible = 0;  // How many GPUs there are.
};

struct Request {
  std::string cubin;
  std::vector<Launch> launches;
  int timeout_ms = 0;  // For each launch.
};

struct Reply {
  std::string error;  // A failure that is no kernel's.
  // With a fault or a timeout, which end the executor, `results` holds only that launch's.
  int fatal_launch = -1;
  std::vector<RunResult> results;
};

// The guide of a campaign uses the same wire: it is sent units, and answers with those that it
// picks.
struct GuideMessage {
  std::vector<std::string> units;
  int wanted = 0;  // Picks.
};

// For the types above.
template <typename Message>
absl::Status Send(int socket, Message message);
template <typename Message>
absl::StatusOr<Message> Receive(int socket, absl::Duration patience);

}  // namespace warpsmith
