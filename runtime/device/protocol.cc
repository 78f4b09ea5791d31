#include "runtime/device/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "support/files.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

// It starts each message, so that stray output is not taken for a size.
constexpr uint64_t kMessageMark = 0x68746d7370726177;
// Small fields travel together. One of this size or more goes straight from its place to its place.
constexpr size_t kChunkBytes = size_t{1} << 16;

// Both ends are the same binary, so plain values travel as their bytes. One list of fields serves
// both directions. A Wire is one of the three classes below.
template <typename Wire>
class Codec {
 public:
  explicit Codec(Wire& wire) : wire_(wire) {}

  template <typename... Values>
  void Pass(Values&... values) {
    (PassOne(values), ...);
  }

 private:
  template <typename T>
  void PassOne(T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_pointer_v<Plain>) {
      PassOne(*value);
    } else if constexpr (
        requires { value.data(); } && !requires { std::tuple_size<Plain>::value; }) {
      PassSequence(value);
    } else if constexpr (std::is_trivially_copyable_v<Plain>) {
      wire_.Raw(&value, sizeof value);
    } else {
      Fields(value);
    }
  }

  template <typename T>
  void PassSequence(T& items) {
    using Item = typename T::value_type;
    size_t size = items.size();
    PassOne(size);
    if constexpr (Wire::kReads) items.resize(size);
    if constexpr (std::is_trivially_copyable_v<Item> && !std::is_pointer_v<Item>) {
      if (size > 0) wire_.Raw(items.data(), size * sizeof(Item));
    } else {
      for (auto& item : items) PassOne(item);
    }
  }

  template <typename T>
  using Ref = std::conditional_t<Wire::kReads, T&, const T&>;

  void Fields(Ref<absl::Status> status) {
    absl::StatusCode code = status.code();
    std::string message(status.message());
    Pass(code, message);
    if constexpr (Wire::kReads) status = absl::Status(code, message);
  }
  void Fields(Ref<TensorShape> t) {
    Pass(t.element, t.extents, t.box, t.pitches, t.steps, t.lower, t.upper, t.interleave, t.swizzle,
         t.promotion, t.nan_fill, t.ftz);
  }
  void Fields(Ref<Argument> a) { Pass(a.kind, a.bytes, a.tensor, a.symbol, a.joined); }
  void Fields(Ref<ModuleVariable> v) { Pass(v.name, v.bytes); }
  void Fields(Ref<Launch> l) {
    Pass(l.kernel, l.grid, l.block, l.cluster, l.shared_bytes, l.arguments, l.fresh_module,
         l.variables, l.printed_bytes, l.print_order);
  }
  void Fields(Ref<RunResult> r) { Pass(r.outcome, r.message, r.buffers, r.local_bytes); }
  void Fields(Ref<DeviceInfo> d) { Pass(d.name, d.capability, d.driver, d.has_watchdog); }
  void Fields(Ref<Greeting> g) { Pass(g.error, g.device, g.visible, g.is_exclusive); }
  void Fields(Ref<GuideMessage> m) { Pass(m.units, m.wanted); }
  void Fields(Ref<Request> r) { Pass(r.cubin, r.launches, r.timeout_ms); }
  void Fields(Ref<RequestView> r) { Pass(r.cubin, r.launches, r.timeout_ms); }
  void Fields(Ref<Reply> r) { Pass(r.error, r.fatal_launch, r.results); }

  Wire& wire_;
};

struct WireCounter {
  static constexpr bool kReads = false;
  void Raw(const void* /*bytes*/, size_t size) { total += size; }

  uint64_t total = 0;
};

class WireWriter {
 public:
  static constexpr bool kReads = false;
  explicit WireWriter(int socket) : socket_(socket) {}

  void Raw(const void* bytes, size_t size) {
    if (chunk_.size() + size > kChunkBytes) Flush().IgnoreError();
    const std::string_view data(static_cast<const char*>(bytes), size);
    if (size < kChunkBytes) {
      chunk_ += data;
    } else {
      SendAll(data);
    }
  }

  // Gives the first error.
  absl::Status Flush() {
    SendAll(chunk_);
    chunk_.clear();
    return status_;
  }

 private:
  void SendAll(std::string_view data) {
    while (!data.empty() && status_.ok()) {
      const ssize_t count = send(socket_, data.data(), data.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) status_ = SystemError("reach the GPU executor");
      data.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  int socket_;
  std::string chunk_;
  absl::Status status_;
};

// After an error it gives zeros, so that all that follows is empty.
class WireReader {
 public:
  static constexpr bool kReads = true;
  WireReader(int socket, absl::Duration patience) : socket_(socket), patience_(patience) {}

  // It never takes more from the socket than it was told to expect.
  void Expect(uint64_t size) { unreceived_ = size; }
  const absl::Status& status() const { return status_; }

  void Raw(void* bytes, size_t size) {
    char* const start = static_cast<char*>(bytes);
    const size_t had = chunk_.copy(start, size, at_);
    const size_t rest = size - had;
    at_ += had;
    if (rest >= kChunkBytes) {
      ReceiveAll(start + had, rest);
    } else if (rest > 0) {
      chunk_.resize(std::clamp<uint64_t>(unreceived_, rest, kChunkBytes));
      ReceiveAll(chunk_.data(), chunk_.size());
      at_ = chunk_.copy(start + had, rest);
    }
    if (!status_.ok()) std::memset(bytes, 0, size);
  }

 private:
  void ReceiveAll(char* data, size_t size) {
    const int milliseconds = patience_ == absl::InfiniteDuration()
                                 ? -1
                                 : static_cast<int>(absl::ToInt64Milliseconds(patience_));
    unreceived_ -= std::min<uint64_t>(unreceived_, size);
    for (size_t done = 0; done < size && status_.ok();) {
      pollfd readable{socket_, POLLIN, 0};
      const int ready = poll(&readable, 1, milliseconds);
      if (ready == 0) status_ = absl::DeadlineExceededError("the GPU executor does not answer");
      if (ready <= 0) continue;
      const ssize_t count = recv(socket_, data + done, size - done, 0);
      if (count <= 0) status_ = absl::UnavailableError("the GPU executor died");
      done += std::max<ssize_t>(count, 0);
    }
  }

  int socket_;
  absl::Duration patience_;
  uint64_t unreceived_ = 0;
  std::string chunk_;
  size_t at_ = 0;
  absl::Status status_;
};

}  // namespace

template <typename Message>
absl::Status Send(int socket, const Message& message) {
  WireCounter counter;
  Codec(counter).Pass(message);
  WireWriter writer(socket);
  Codec(writer).Pass(kMessageMark, counter.total, message);
  return writer.Flush();
}

template <typename Message>
absl::StatusOr<Message> Receive(int socket, absl::Duration patience) {
  WireReader reader(socket, patience);
  uint64_t mark = 0;
  uint64_t size = 0;
  reader.Expect(sizeof mark + sizeof size);
  Codec(reader).Pass(mark, size);
  RETURN_IF_ERROR(reader.status());
  if (mark != kMessageMark)
    return absl::DataLossError("the GPU executor sent something that is no message");
  reader.Expect(size);
  Message message;
  Codec(reader).Pass(message);
  RETURN_IF_ERROR(reader.status());
  return message;
}

template absl::Status Send(int, const Greeting&);
template absl::Status Send(int, const RequestView&);
template absl::Status Send(int, const Reply&);
template absl::Status Send(int, const GuideMessage&);
template absl::StatusOr<GuideMessage> Receive(int, absl::Duration);
template absl::StatusOr<Greeting> Receive(int, absl::Duration);
template absl::StatusOr<Request> Receive(int, absl::Duration);
template absl::StatusOr<Reply> Receive(int, absl::Duration);

}  // namespace warpsmith
