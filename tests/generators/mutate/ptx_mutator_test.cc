#include "generators/mutate/ptx_mutator.h"

#include <set>

#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::generators {
namespace {

TEST(MutatePtx, ItChangesWhatIsComputedAndLeavesAddressesAndAccesses) {
  const std::vector<std::string> fixed = {"add.s64 %q0, %in, 4;", "ld.global.u32 %r0, [%q0];",
                                          "st.global.u32 [%out], %r1;"};
  const ptx::PtxText kernel = Must(ptx::PtxText::Read(
      PtxKernel(Cat(fixed[0], "\n", fixed[1], "\nsetp.lt.s32 %p0, %r0, 5;\nmov.b32 %r1, 3;\n",
                    "@!%p0 mul.lo.s32 %r1, %r0, %r0;\n", fixed[2]))));
  std::set<std::string> mutants;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const std::string text = MutatePtx(kernel, {}, random).value_or("");
    for (const std::string& line : fixed) ASSERT_THAT(text, HasSubstr(line));
    ASSERT_THAT(text, HasSubstr("@!%p0 "));
    ASSERT_EQ(ptx::ReadModule(text).status(), absl::OkStatus()) << text;
    mutants.insert(text);
  }
  EXPECT_GT(mutants.size(), 200);
}

}  // namespace
}  // namespace warpsmith::generators
