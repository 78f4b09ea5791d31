#include "runtime/device/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <istream>
#include <ostream>

#include "support/files.h"

// The fields that travel. Both ends are the same binary, so there are no versions.
// NOLINTBEGIN(readability-identifier-naming): cereal chooses the names.
namespace cereal {

void serialize(auto& archive, warpsmith::ir::TensorShape& t) {
  archive(t.element, t.extents, t.box, t.pitches, t.steps, t.lower, t.upper, t.interleave,
          t.swizzle, t.promotion, t.nan_fill, t.ftz);
}
void serialize(auto& archive, warpsmith::ir::Argument& a) {
  archive(a.kind, a.bytes, a.tensor, a.symbol, a.joined, a.rows);
}
void serialize(auto& archive, warpsmith::ir::ModuleVariable& v) { archive(v.name, v.bytes); }
void serialize(auto& archive, warpsmith::ir::Launch& l) {
  archive(l.kernel, l.grid, l.block, l.cluster, l.shared_bytes, l.arguments, l.fresh_module,
          l.variables, l.printed_bytes, l.print_order);
}
void serialize(auto& archive, warpsmith::runtime::RunResult& r) {
  archive(r.outcome, r.message, r.buffers, r.local_bytes);
}
void serialize(auto& archive, warpsmith::runtime::DeviceInfo& d) {
  archive(d.name, d.capability, d.driver, d.has_watchdog);
}
void serialize(auto& archive, warpsmith::runtime::Greeting& g) {
  archive(g.error, g.device, g.visible, g.is_exclusive);
}
void serialize(auto& archive, warpsmith::runtime::GuideMessage& m) { archive(m.units, m.wanted); }
void serialize(auto& archive, warpsmith::runtime::Reply& r) {
  archive(r.error, r.fatal_launch, r.results);
}
void serialize(auto& archive, warpsmith::runtime::Request& r) {
  archive(r.cubin, r.launches, r.timeout_ms);
}
// The same bytes as for a Request.
void save(auto& archive, const warpsmith::runtime::RequestView& r) {
  archive(make_size_tag(size_type{r.cubin.size()}), binary_data(r.cubin.data(), r.cubin.size()),
          make_size_tag(size_type{r.launches.size()}));
  for (const warpsmith::ir::Launch* launch : r.launches) archive(*launch);
  archive(r.timeout_ms);
}
void save(auto& archive, const absl::Status& status) {
  archive(status.code(), std::string(status.message()));
}
void load(auto& archive, absl::Status& status) {
  absl::StatusCode code{};
  std::string message;
  archive(code, message);
  status = absl::Status(code, message);
}

}  // namespace cereal
// NOLINTEND(readability-identifier-naming)

namespace warpsmith::runtime {
namespace {

// It starts each message, so that stray output is not taken for a size.
constexpr uint64_t kMessageMark = 0x68746d7370726177;
// Small fields travel together. One of this size or more goes straight from its place to its place.
constexpr size_t kChunkBytes = size_t{1} << 16;

// Neither this nor the writer ever takes less than it is given, so cereal does not throw.
struct WireCounter : std::streambuf {
  std::streamsize xsputn(const char* /*bytes*/, std::streamsize size) override {
    total += size;
    return size;
  }

  uint64_t total = 0;
};

class WireWriter : public std::streambuf {
 public:
  explicit WireWriter(int socket) : socket_(socket) {}

  // Gives the first error.
  absl::Status Flush() {
    SendAll(chunk_);
    chunk_.clear();
    return status_;
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    const std::string_view data(bytes, size);
    if (chunk_.size() + data.size() > kChunkBytes) Flush().IgnoreError();
    if (data.size() < kChunkBytes) {
      chunk_ += data;
    } else {
      SendAll(data);
    }
    return size;
  }

  void SendAll(std::string_view data) {
    while (!data.empty() && status_.ok()) {
      const ssize_t count = send(socket_, data.data(), data.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) status_ = SystemError("reach the GPU worker");
      data.remove_prefix(std::max<ssize_t>(count, 0));
    }
  }

  int socket_;
  std::string chunk_;
  absl::Status status_;
};

class WireReader : public std::streambuf {
 public:
  WireReader(int socket, absl::Duration patience) : socket_(socket), patience_(patience) {}

  // It never takes more from the socket than it was told to expect.
  void Expect(uint64_t size) { unreceived_ = size; }
  const absl::Status& status() const { return status_; }

 private:
  // When this gives less than `size`, cereal throws.
  std::streamsize xsgetn(char* bytes, std::streamsize size) override {
    const size_t had = chunk_.copy(bytes, size, at_);
    const size_t rest = size - had;
    at_ += had;
    if (rest > unreceived_) return 0;
    if (rest >= kChunkBytes) {
      ReceiveAll(bytes + had, rest);
    } else if (rest > 0) {
      chunk_.resize(std::min<uint64_t>(unreceived_, kChunkBytes));
      ReceiveAll(chunk_.data(), chunk_.size());
      at_ = chunk_.copy(bytes + had, rest);
    }
    return status_.ok() ? size : 0;
  }

  void ReceiveAll(char* data, size_t size) {
    const int milliseconds = patience_ == absl::InfiniteDuration()
                                 ? -1
                                 : static_cast<int>(absl::ToInt64Milliseconds(patience_));
    unreceived_ -= size;
    for (size_t done = 0; done < size && status_.ok();) {
      pollfd readable{socket_, POLLIN, 0};
      const int ready = poll(&readable, 1, milliseconds);
      if (ready == 0) status_ = absl::DeadlineExceededError("the GPU worker does not answer");
      if (ready <= 0) continue;
      const ssize_t count = recv(socket_, data + done, size - done, 0);
      if (count <= 0) status_ = absl::UnavailableError("the GPU worker died");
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

void WriteTo(std::streambuf& wire, const auto&... values) {
  std::ostream stream(&wire);
  cereal::BinaryOutputArchive archive(stream);
  archive(values...);
}

}  // namespace

template <typename Message>
absl::Status Send(int socket, const Message& message) {
  WireCounter counter;
  WriteTo(counter, message);
  WireWriter writer(socket);
  WriteTo(writer, kMessageMark, counter.total, message);
  return writer.Flush();
}

template <typename Message>
absl::StatusOr<Message> Receive(int socket, absl::Duration patience) {
  WireReader reader(socket, patience);
  std::istream stream(&reader);
  cereal::BinaryInputArchive archive(stream);
  try {
    uint64_t mark = 0;
    uint64_t size = 0;
    reader.Expect(sizeof mark + sizeof size);
    archive(mark, size);
    if (mark == kMessageMark) {
      reader.Expect(size);
      Message message;
      archive(message);
      return message;
    }
  } catch (const std::exception&) {
    // The socket failed, or a field is longer than its message or than memory.
    if (!reader.status().ok()) return reader.status();
  }
  return absl::DataLossError("the GPU worker sent something that is no message");
}

template absl::Status Send(int, const Greeting&);
template absl::Status Send(int, const RequestView&);
template absl::Status Send(int, const Reply&);
template absl::Status Send(int, const GuideMessage&);
template absl::StatusOr<GuideMessage> Receive(int, absl::Duration);
template absl::StatusOr<Greeting> Receive(int, absl::Duration);
template absl::StatusOr<Request> Receive(int, absl::Duration);
template absl::StatusOr<Reply> Receive(int, absl::Duration);

}  // namespace warpsmith::runtime
