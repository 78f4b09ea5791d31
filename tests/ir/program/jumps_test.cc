#include "generators/lower/lower.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/verdict.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

// Each place that control passes appends its digit to x. The input is the count of both loops.
Case Traced(const std::string& jump, const std::string& count, const std::string& options = "") {
  return CaseOf(Cat("var n: u32 var i: u32 var x: u32 var p: pred load n, in[0] loop n%8 ", options,
                    " { mad.lo.u32 x, x, 16, 1 loop n%8, i { setp.eq.u32 p, i, 1 ", jump,
                    " mad.lo.u32 x, x, 16, 2 } mad.lo.u32 x, x, 16, 3 } store out[0], x"),
                count);
}

uint64_t TraceOf(const Case& test) {
  const Bytes out = oracles::BitsOf(Must(oracles::ExpectedResults(test))[0][0]);
  return ReadLittleEndian(std::span(out).first(4));
}

void ExpectTraceByEveryRoute(Case test, uint64_t trace) {
  EXPECT_EQ(TraceOf(test), trace);
  const routes::ToolchainCompiler compiler = RealCompiler();
  EXPECT_EQ(
      Must(Examine({&compiler}, Must(oracles::MakeSubject(test)), {.level = Level::kDebug})).name(),
      "pass");
  generators::RemoveJumps(test.program);
  EXPECT_EQ(TraceOf(test), trace);
}

TEST(Jumps, AnOuterJumpIsForTheLoopAroundItsOwn) {
  ExpectTraceByEveryRoute(Traced("@p break", "02"), 0x123123);
  ExpectTraceByEveryRoute(Traced("@p break outer", "02"), 0x12);
  ExpectTraceByEveryRoute(Traced("@p continue outer", "03"), 0x121212);
  EXPECT_THAT(ErrorOf(routes::ParseCase(CaseText("loop 2 { break outer }"))),
              HasSubstr("no outer loop"));
}

TEST(Jumps, ASideEntryPrintsNoCallTwice) {
  ExpectTraceByEveryRoute(CaseOf("var n: u32 var x: u32 load n, in[0] loop n%8 side_entry { call { "
                                 "add.u32 x, x, 2 } } store out[0], x",
                                 "03"),
                          6);
}

TEST(Jumps, ASideEntryChangesOnlyTheShapeOfALoop) {
  for (const auto& [count, trace] : {std::pair("00", 0), std::pair("01", 0x123),
                                     std::pair("02", 0x1212), std::pair("03", 0x121212)}) {
    const Case test = Traced("@p continue outer", count, "side_entry");
    ExpectTraceByEveryRoute(test, trace);
    EXPECT_THAT(Must(oracles::MakeSubject(test)).source, HasSubstr("goto loop0_middle;"));
  }
}

}  // namespace
}  // namespace warpsmith::ir
