#include "runtime/device/device_pool.h"

#include <latch>
#include <thread>

#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::runtime {
namespace {

class CountingDevice : public EmulatedGpu {
 public:
  absl::StatusOr<std::vector<RunResult>> Run(const Job& /*job*/) override {
    ++runs;
    if (meeting != nullptr) meeting->arrive_and_wait();
    if (is_lost) return absl::UnavailableError("lost");
    return std::vector<RunResult>{};
  }

  std::atomic<int> runs = 0;
  bool is_lost = false;
  std::latch* meeting = nullptr;
};

TEST(DevicePool, RunsAtOneTimeGoToDifferentDevices) {
  std::latch meeting(4);
  std::array<CountingDevice, 2> devices;
  for (CountingDevice& device : devices) device.meeting = &meeting;
  DevicePool pool({devices.data(), &devices[1]});
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { Must(pool.Run({"", "", {}})); });
  threads.clear();
  EXPECT_EQ(devices[0].runs, 2);
  EXPECT_EQ(devices[1].runs, 2);
}

TEST(DevicePool, ALostDeviceHandsItsRunOnUntilAllAreLost) {
  std::array<CountingDevice, 2> devices;
  devices[0].is_lost = true;
  DevicePool pool({devices.data(), &devices[1]});
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(pool.Run({"", "", {}}).ok());
  EXPECT_EQ(devices[0].runs, 1);
  devices[1].is_lost = true;
  EXPECT_EQ(ErrorOf(pool.Run({"", "", {}})), "lost");
}

}  // namespace
}  // namespace warpsmith::runtime
