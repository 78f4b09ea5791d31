#include "triage/lift/lift.h"

#include "ir/ws/ws_format.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/pattern/pattern.h"

namespace warpsmith::triage {
namespace {

TEST(Lift, PutsInputsInPlaceOfConstantsThatTheFrontEndWouldFold) {
  // Hiding a value adds an xor, which works around the fault.
  const FakePtxas ptxas = FakePtxas::Miscompiling([](const std::string& ptx) {
    return ptx.find("xor.b32") == std::string::npos ? Replacing("popc\\.b32", "clz.b32")(ptx) : ptx;
  });
  EmulatedGpu gpu;
  const Configuration config{Must(routes::FindToolchain("")), {&ptxas, {&gpu}}};
  ir::Case test = CaseOf("var x: u32 popc.b32 x, 7 store out[0], x");
  test.build.language = &ir::kPtxLanguage;
  const Failure reduced{test, Must(ExamineCase(config.testbed, test))};
  ASSERT_TRUE(reduced.verdict.is_bug());
  EXPECT_FALSE(Must(LiftToCpp(config, reduced)).has_value());

  const Pattern pattern{.nodes = {{"popc.b32"}}, .workaround = Workaround::kHideResult};
  const Study study{.diagnosis = {pattern, {0}}, .cause = {.patterns = {pattern}}};
  const ir::Case lifted = Must(LiftToCpp(config, reduced, &study)).value_or(test);
  EXPECT_EQ(lifted.build.language, &ir::kCudaLanguage);
  EXPECT_THAT(PrintBody(lifted.program), HasSubstr("load"));
  EXPECT_TRUE(Must(ExamineCase(config.testbed, lifted)).is_bug());
}

}  // namespace
}  // namespace warpsmith::triage
