#include "support/parallel.h"

#include <climits>

#include "tests/testing/support.h"

namespace warpsmith::inline support {
namespace {

TEST(Cores, TheTightestQuotaOfAnyEnclosingGroupCounts) {
  const TemporaryFolder root = Must(TemporaryFolder::Make());
  for (const auto& [file, text] : {std::pair("job/cpu.max", "250000 100000\n"),
                                   {"job/step/cpu.max", "max 100000\n"},
                                   {"cpu,cpuacct/box/cpu.cfs_quota_us", "200000\n"},
                                   {"cpu,cpuacct/box/cpu.cfs_period_us", "100000\n"}}) {
    ASSERT_EQ(MakeFolders((root.path() / file).parent_path()), absl::OkStatus());
    ASSERT_EQ(WriteFile(root.path() / file, text), absl::OkStatus());
  }
  EXPECT_EQ(CoresOfQuota(root.path(), "0::/job/step\n"), 3);
  EXPECT_EQ(CoresOfQuota(root.path(), "5:memory:/box\n4:cpu,cpuacct:/box\n"), 2);
  EXPECT_EQ(CoresOfQuota(root.path(), "0::/\n"), INT_MAX);
}

}  // namespace
}  // namespace warpsmith::inline support
