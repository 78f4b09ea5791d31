#include "triage/evidence/title.h"

#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

std::string TitleWith(const oracles::WrongInstruction& wrong,
                      const std::set<std::string>& traits = {}, const std::string& cause = "") {
  const Failure reduced{{},
                        {.kind = oracles::Verdict::kWrongCode,
                         .stage = oracles::Stage::kPtxas,
                         .actual = {{0}},
                         .cause = cause}};
  const Study study{
      .levels = {ir::Level::kO2, ir::Level::kO3},
      .diagnosis = {
          {.nodes = {{"unpack.lo.b16.b32"}, {"cvt.sat.f32.f16", {}, traits}}, .edges = {{0, 1}}}}};
  return TitleOf(reduced, study, "", wrong);
}

TEST(Title, SaysWhatTheMachineCodeShows) {
  EXPECT_EQ(TitleWith({.ptx = "cvt.sat.f32.f16 %r1, %h1;", .code = "HADD2.F32 R7, -RZ, R6"}),
            "ptxas -O2: mov.b32 to parts then cvt.sat.f32.f16 loses .sat");
  EXPECT_THAT(TitleWith({.ptx = "cvt.sat.f32.f16 %r1, %h1;", .code = "HADD2.F32.SAT R7, -RZ, R6"}),
              HasSubstr("gives a wrong result"));
  EXPECT_THAT(TitleWith({.sass = "MOV R5, 0x7"}), HasSubstr("is folded to the wrong constant"));
  EXPECT_THAT(TitleWith({.sass = "MOV R5, 0x7"}, {"in loop"}), HasSubstr("goes wrong in MOV"));
  EXPECT_THAT(TitleWith({.sass = "@P0 STG.E [R2.64], R5",
                         .operands = {{"R2", "LEA R2, R0"}, {"R5", "@P1 LDG.E R5, [R4.64]"}},
                         .fault = "stores the wrong value"}),
              ::testing::EndsWith("stores a wrong value from LDG.E"));
  EXPECT_THAT(TitleWith({}, {}, "it depends on where memory lies"),
              HasSubstr("bits of an address"));
}

}  // namespace
}  // namespace warpsmith::triage
