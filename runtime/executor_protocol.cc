#include "runtime/executor_protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>
#include <type_traits>

#include "ir/status_macros.h"
#include "runtime/files.h"

namespace warpsmith {
namespace {

// Both ends are the same binary, so plain values travel as their bytes. One list of fields serves
// both directions.
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string received) : data_(std::move(received)), reading_(true) {}

  const std::string& data() const { return data_; }

  template <typename... Values>
  void Pass(Values&... values) {
    (PassOne(values), ...);
  }

 private:
  void Raw(void* bytes, size_t size) {
    if (size == 0) return;
    if (reading_) {
      at_ += data_.copy(static_cast<char*>(bytes), size, at_);
    } else {
      data_.append(static_cast<const char*>(bytes), size);
    }
  }

  template <typename T>
  void PassOne(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      Raw(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      size_t size = value.size();
      PassOne(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        Raw(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& item : value) PassOne(item);
      }
    } else {
      Fields(value);
    }
  }

  void Fields(TensorShape& t) {
    Pass(t.element, t.extents, t.box, t.pitches, t.steps, t.lower, t.upper, t.interleave, t.swizzle,
         t.promotion, t.nan_fill, t.ftz);
  }
  void Fields(Argument& a) { Pass(a.kind, a.bytes, a.tensor, a.symbol, a.joined); }
  void Fields(Launch& l) {
    Pass(l.kernel, l.grid, l.block, l.cluster, l.shared_bytes, l.arguments, l.fresh_module);
  }
  void Fields(RunResult& r) { Pass(r.outcome, r.message, r.buffers, r.local_bytes); }
  void Fields(Greeting& g) {
    Pass(g.error, g.device.name, g.device.capability, g.device.driver, g.visible);
  }
  void Fields(GuideMessage& m) { Pass(m.units, m.wanted); }
  void Fields(Request& r) { Pass(r.cubin, r.launches, r.timeout_ms); }
  void Fields(Reply& r) { Pass(r.error, r.fatal_launch, r.results); }

  std::string data_;
  size_t at_ = 0;
  bool reading_ = false;
};

absl::Status SendAll(int socket, const void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        send(socket, static_cast<const char*>(data) + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return SystemError("reach the GPU executor");
    done += std::max<ssize_t>(count, 0);
  }
  return absl::OkStatus();
}

absl::Status ReceiveAll(int socket, void* data, size_t size, absl::Duration patience) {
  const int milliseconds = patience == absl::InfiniteDuration()
                               ? -1
                               : static_cast<int>(absl::ToInt64Milliseconds(patience));
  for (size_t done = 0; done < size;) {
    pollfd readable{socket, POLLIN, 0};
    const int ready = poll(&readable, 1, milliseconds);
    if (ready == 0) return absl::DeadlineExceededError("the GPU executor does not answer");
    if (ready < 0) continue;
    const ssize_t count = recv(socket, static_cast<char*>(data) + done, size - done, 0);
    if (count <= 0) return absl::UnavailableError("the GPU executor died");
    done += count;
  }
  return absl::OkStatus();
}

}  // namespace

template <typename Message>
absl::Status Send(int socket, Message message) {
  Wire wire;
  wire.Pass(message);
  const size_t size = wire.data().size();
  RETURN_IF_ERROR(SendAll(socket, &size, sizeof size));
  return SendAll(socket, wire.data().data(), size);
}

template <typename Message>
absl::StatusOr<Message> Receive(int socket, absl::Duration patience) {
  size_t size = 0;
  RETURN_IF_ERROR(ReceiveAll(socket, &size, sizeof size, patience));
  if (size > size_t{1} << 33)
    return absl::DataLossError("the GPU executor sent something that is no message");
  std::string data(size, '\0');
  RETURN_IF_ERROR(ReceiveAll(socket, data.data(), size, patience));
  Message message;
  Wire(std::move(data)).Pass(message);
  return message;
}

template absl::Status Send(int, Greeting);
template absl::Status Send(int, Request);
template absl::Status Send(int, Reply);
template absl::Status Send(int, GuideMessage);
template absl::StatusOr<GuideMessage> Receive(int, absl::Duration);
template absl::StatusOr<Greeting> Receive(int, absl::Duration);
template absl::StatusOr<Request> Receive(int, absl::Duration);
template absl::StatusOr<Reply> Receive(int, absl::Duration);

}  // namespace warpsmith
