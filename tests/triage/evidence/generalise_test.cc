#include "triage/evidence/generalise.h"

#include "ir/ops/op_table.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"
#include "triage/evidence/study.h"

namespace warpsmith::triage {
namespace {

// Every level of ptxas inverts what it should reverse, if that is a count of bits or a converted
// integer. Only the front end of -Ofc=min leads there.
class QuickBuildsMeetAFault : public runtime::Compiler {
 public:
  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    absl::StatusOr<runtime::Compiled> compiled = RealCompiler().CompileSource(source, build);
    if (compiled.ok() && build.level == ir::Level::kFastMin) compiled->output += kMark;
    return compiled;
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& /*build*/) const override {
    return runtime::Compiled{.output = ptx.ends_with(kMark) ? fault_(ptx) : ptx};
  }

 private:
  static constexpr const char* kMark = "// quick\n";
  PtxEdit fault_ = Replacing(R"(((popc|cvt\.r\S*f32\.[su])([^;]*;){1,2}[^;]*)brev)", "$1not");
};

TEST(Generalise, AFaultOfEveryLevelIsFollowedUnderTheFrontEndThatLeadsToIt) {
  const QuickBuildsMeetAFault compiler;
  EmulatedGpu gpu;
  const oracles::Testbed testbed{&compiler, {&gpu}};
  ir::Case test =
      CaseOf("var x: u32\nload x, in[0]\npopc.b32 x, x\nbrev.b32 x, x\nstore out[0], x", "07");
  test.build.level = ir::Level::kFastMin;
  const Failure failure{test, Must(ExamineCase(testbed, test))};
  ASSERT_EQ(failure.verdict.name(), "ptxas wrong code");
  const Study study = Must(StudyFailure(testbed, {}, failure, {}));
  EXPECT_EQ(ToString(study.levels), "-O0 -O1 -O2 -O3");
  // By this route only a sample of each family is tried, and the rest is presumed.
  const auto& forms = study.cause.patterns.at(0).nodes.at(0).forms;
  for (const std::string& name : ir::ExpandBraces("cvt.{rn,rz,rm,rp}.f32.{s,u}{8,16,32,64}"))
    EXPECT_TRUE(forms.contains(name)) << name;
  EXPECT_FALSE(forms.contains("not.b32"));
}

TEST(Generalise, OtherOpsTakeTheKindsOfConstantThatTheExampleFailsWith) {
  const FakePtxas ptxas =
      FakePtxas::Miscompiling(Replacing(R"(min(\.[su]32 %\w+, %\w+, [-\d]))", "max$1"));
  EmulatedGpu gpu;
  const oracles::Testbed testbed{&ptxas, {&gpu}};
  ir::Case test = CaseOf("var x: u32\nload x, in[0]\nmin.u32 x, x, 5\nstore out[0], x", "07");
  test.build.language = &ir::kPtxLanguage;
  const Study study = Must(StudyFailure(testbed, {}, {test, Must(ExamineCase(testbed, test))}, {}));
  const auto matches = [&](const std::string& statement) {
    const ir::Case other = CaseOf("var x: s32\nload x, in[0]\n" + statement + "\nstore out[0], x");
    return !MatchesOf(study.cause.patterns.at(0), FlowOf(other.program)).empty();
  };
  EXPECT_TRUE(matches("min.s32 x, x, 0x12345"));
  EXPECT_FALSE(matches("min.s32 x, x, x"));
}

}  // namespace
}  // namespace warpsmith::triage
