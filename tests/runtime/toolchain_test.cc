#include "runtime/toolchain.h"

#include "tests/support/support.h"

namespace warpsmith {
namespace {

TEST(Toolchain, IsFoundByVersionOrByItsPtxas) {
  const Toolchain usual = Must(FindToolchain());
  EXPECT_TRUE(usual.compiles_cuda());
  EXPECT_EQ(Must(FindToolchain(usual.version.substr(0, usual.version.rfind('.')))).version,
            usual.version);
  EXPECT_EQ(Must(FindToolchain(usual.ptxas)).version, usual.version);
}

TEST(Toolchain, SaysWhatIsMissing) {
  EXPECT_THAT(ErrorOf(FindToolchain("1.2")), HasSubstr("found no CUDA toolchain of version 1.2"));
  EXPECT_THAT(ErrorOf(FindToolchain("/no/such")), HasSubstr("no toolchain at /no/such"));
  EXPECT_THAT(ErrorOf(FindToolchain("/bin/true")),
              HasSubstr("does not answer --version as ptxas does"));
}

}  // namespace
}  // namespace warpsmith
