#include "runtime/device/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

class WorkerProtocol : public ::testing::Test {
 protected:
  void SetUp() override {
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    ours_ = FileDescriptor(ends[0]);
    theirs_ = FileDescriptor(ends[1]);
  }

  FileDescriptor ours_;
  FileDescriptor theirs_;
};

TEST_F(WorkerProtocol, FieldsOfAnySizeArriveAndMessagesStayApart) {
  GuideMessage sent{.wanted = 5};
  for (const size_t size : {0, 1, 65'500, 65'535, 65'536, 3, 65'537, 300'000, 2})
    sent.units.emplace_back(size, static_cast<char>('a' + sent.units.size()));
  const std::jthread sender([&] {
    for (int i = 0; i < 2; ++i) EXPECT_EQ(Send(theirs_.get(), sent), absl::OkStatus());
  });
  for (int i = 0; i < 2; ++i) {
    const GuideMessage received = Must(Receive<GuideMessage>(ours_.get(), absl::Minutes(1)));
    EXPECT_TRUE(received.units == sent.units);
    EXPECT_EQ(received.wanted, 5);
  }
}

TEST_F(WorkerProtocol, StrayOutputIsNoMessage) {
  const std::string text = "a line that some library printed\n";
  ASSERT_EQ(write(theirs_.get(), text.data(), text.size()), std::ssize(text));
  EXPECT_THAT(ErrorOf(Receive<Reply>(ours_.get(), absl::Minutes(1))), HasSubstr("no message"));
}

TEST_F(WorkerProtocol, ADamagedMessageIsAnError) {
  ASSERT_EQ(Send(theirs_.get(), GuideMessage{{"unit"}}), absl::OkStatus());
  std::string sent(256, 0);
  sent.resize(read(ours_.get(), sent.data(), sent.size()));
  const auto error_of = [&](const std::string& bytes, bool then_dies) {
    EXPECT_EQ(write(theirs_.get(), bytes.data(), bytes.size()), std::ssize(bytes));
    if (then_dies) shutdown(theirs_.get(), SHUT_WR);
    return ErrorOf(Receive<GuideMessage>(ours_.get(), absl::Minutes(1)));
  };
  // The mark and the size are followed by the count of units, and the length of the first.
  for (const size_t at : {23, 24}) {
    std::string damaged = sent;
    damaged[at] = 0x7f;
    EXPECT_THAT(error_of(damaged, false), HasSubstr("no message"));
  }
  EXPECT_THAT(error_of(sent.substr(0, sent.size() - 1), true), HasSubstr("died"));
}

}  // namespace
}  // namespace warpsmith::runtime
