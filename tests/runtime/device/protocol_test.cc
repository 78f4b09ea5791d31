#include "runtime/device/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "tests/testing/support.h"

namespace warpsmith {
namespace {

class ExecutorProtocol : public ::testing::Test {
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

TEST_F(ExecutorProtocol, FieldsOfAnySizeArriveAndMessagesStayApart) {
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

TEST_F(ExecutorProtocol, StrayOutputIsNoMessage) {
  const std::string text = "a line that some library printed\n";
  ASSERT_EQ(write(theirs_.get(), text.data(), text.size()), std::ssize(text));
  EXPECT_THAT(ErrorOf(Receive<Reply>(ours_.get(), absl::Minutes(1))), HasSubstr("no message"));
}

}  // namespace
}  // namespace warpsmith
