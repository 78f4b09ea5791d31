#include "triage/reduce/ptx_case.h"

#include "ptx/rewrite/edit.h"
#include "support/text.h"
#include "tests/testing/fakes.h"
#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

// The popc stands in a loop, behind a branch, between two long chains that are all live.
std::string BuriedKernel() {
  std::string body =
      "    .reg .b32 %c<130>;\n    .loc 1 2 3\n    ld.global.b32 %c0, [%in]; // the input\n";
  for (int i = 1; i < 128; ++i) {
    Append(body, "    ", i % 2 == 0 ? "add.s32" : "xor.b32", " %c", i, ", %c", i - 1, ", ", i,
           ";\n");
    if (i % 16 == 0) Append(body, "    st.global.b32 [%out+", i / 4, "], %c", i, ";\n");
    if (i != 60) continue;
    body +=
        "    mov.b32 %r0, 0;\n    setp.eq.s32 %p1, %c60, 77;\n    @%p1 bra SKIP;\nAGAIN:\n    { "
        ".reg .b32 t; popc.b32 t, %c60; add.s32 %c60, %c60, t; }\n"
        "    add.s32 %r0, %r0, 1;\n    setp.lt.s32 %p0, %r0, 3;\n    @%p0 bra AGAIN;\nSKIP:\n";
  }
  return PtxKernel(body + "    st.global.b32 [%out], %c127;") +
         ".visible .entry other() { ret; }\n";
}

FailingCase Reduced(const FakePtxas& ptxas, int jobs) {
  EmulatedGpu gpu;
  const ir::Build build{&ir::kPtxLanguage};
  oracles::Subject subject{.ptx = BuriedKernel(),
                           .launches = {{.kernel = "k",
                                         .block = {4, 1, 1},
                                         .arguments = {{ir::Argument::kBuffer, Bytes(256)},
                                                       {ir::Argument::kBuffer, Bytes(64, 3)}}}}};
  subject.expected = Must(oracles::ExpectedResults(subject.ptx, subject.launches));
  const oracles::Verdict verdict = Must(Examine({&ptxas, {&gpu}}, subject, build));
  EXPECT_TRUE(verdict.is_bug());
  return Must(
      Reduce({&ptxas, {&gpu}}, Must(FailingPtx(subject, verdict, {build})), {.jobs = jobs}));
}

TEST(PtxReducer, LeavesOnlyWhatTheFaultNeedsWithAnyNumberOfJobs) {
  const FakePtxas ptxas = FakePtxas::Miscompiling(Replacing("popc", "clz"));
  const FailingCase reduced = Reduced(ptxas, 1);
  EXPECT_EQ(reduced.verdict.name(), "ptxas wrong code");
  EXPECT_LE(Must(ptx::PtxText::Read(reduced.test->Text())).lines().size(), 4)
      << reduced.test->Text();
  for (const char* gone : {"other", "AGAIN", ".loc", "//", "%h<"})
    EXPECT_THAT(reduced.test->Text(), Not(HasSubstr(gone)));
  const ir::Launch& launch = *reduced.test->launch();
  EXPECT_EQ(launch.block[0], 1);
  EXPECT_EQ(launch.arguments[1].bytes, Bytes(16));
  EXPECT_EQ(Reduced(ptxas, 4).test->Text(), reduced.test->Text());
}

TEST(PtxReducer, ACrashIsNotReducedToUndefinedBehaviour) {
  const FakePtxas ptxas([](const std::string& ptx, const ir::Build&) {
    const bool crashes =
        ptx.find("st.global") != std::string::npos && ptx.find("popc") != std::string::npos;
    return runtime::Compiled{crashes ? runtime::Compiled::kCrash : runtime::Compiled::kOk, ptx, ""};
  });
  const FailingCase reduced = Reduced(ptxas, 2);
  EXPECT_THAT(reduced.test->Text(), HasSubstr("ld.param.u64 %out"));
  EXPECT_EQ(oracles::ExpectedResults(reduced.test->Text(), {reduced.test->launch(), 1}).status(),
            absl::OkStatus());
  EXPECT_EQ(Must(ptx::PtxText::Read(reduced.test->Text())).lines().size(), 3)
      << reduced.test->Text();
}

}  // namespace
}  // namespace warpsmith::triage
