#include "triage/evidence/dissect.h"

#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

Dissection Dissected(const PtxEdit& fault) {
  const FakePtxas ptxas = FakePtxas::Miscompiling(fault);
  EmulatedGpu gpu;
  FailingSubject failure{{.ptx = PtxKernel("ld.global.b32 %r0, [%in];\n"
                                           "neg.s32 %r1, %r0;\n"
                                           "popc.b32 %r2, %r1;\n"
                                           "shl.b32 %r3, %r2, 3;\n"
                                           "brev.b32 %r4, %r3;\n"
                                           "st.global.b32 [%out], %r3;"),
                          .launches = {{.kernel = "k",
                                        .arguments = {{ir::Argument::kBuffer, Bytes(4)},
                                                      {ir::Argument::kBuffer, Bytes(4, 3)}}}}},
                         {&ir::kPtxLanguage}};
  oracles::Subject& subject = failure.subject;
  subject.expected = Must(oracles::ExpectedResults(subject.ptx, subject.launches));
  failure.verdict = Must(Examine({&ptxas, {&gpu}}, subject, failure.build));
  return Must(Dissect({&ptxas, {&gpu}}, failure, {}));
}

TEST(Dissect, FindsThePairOrTheConstantThatAFaultNeeds) {
  const Dissection pair = Dissected(Replacing(R"(neg(\.s32 %r1[^;]*;\s*popc))", "mov$1"));
  EXPECT_EQ(ToString(pair.signature), "neg.s32+result popc.b32+source");
  EXPECT_THAT(pair.workarounds, ::testing::ElementsAre(HasSubstr("xor %r1 of popc.b32")));
  EXPECT_EQ(Describe(pair.signature), "neg.s32 then popc.b32");
  EXPECT_EQ(ToString(Dissected(Replacing(R"((shl[^;]*), 3;)", "$1, 2;")).signature),
            "shl.b32+constant");
}

TEST(Dissect, FindsAUseWhoseResultIsNeverStored) {
  EXPECT_EQ(ToString(Dissected(Replacing(R"(shl(\.b32 %r3[^;]*;\s*brev))", "shr$1")).signature),
            "shl.b32+result brev.b32+source");
}

TEST(Dissect, IfNoEditHelpsItHasAllThatTheKernelComputes) {
  const Dissection whole = Dissected(Replacing("popc", "clz"));
  EXPECT_EQ(ToString(whole.signature), "ld.global.b32 neg.s32 popc.b32 shl.b32 st.global.b32");
  EXPECT_TRUE(whole.workarounds.empty());
}

}  // namespace
}  // namespace warpsmith::triage
