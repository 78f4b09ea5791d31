#include "ir/ws/ws_format.h"

#include "absl/strings/str_replace.h"
#include "generators/program/generate.h"
#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

TEST(WsFormat, ReadsAFileAsPeopleSaveIt) {
  const Case test = generators::GenerateCase(1, {}, {&kPtxLanguage, Level::kO1, 32});
  const std::string clean = PrintCase(test);
  for (const char* line_end : {"\r\n", "\r", "  \n\t", " // a remark\n", "\n\xc2\xa0"}) {
    EXPECT_TRUE(Must(routes::ParseCase("\xef\xbb\xbf" +
                                       absl::StrReplaceAll(clean, {{"\n", line_end}}))) == test);
  }
}

TEST(WsFormat, KeepsNeighboursInTheirPlaces) {
  Case test = generators::GenerateCase(1, {}, {});
  test.neighbours = {generators::GenerateCase(2, {}, {}).program,
                     generators::GenerateCase(3, {}, {}).program};
  test.position = 1;
  EXPECT_TRUE(Must(routes::ParseCase(PrintCase(test))) == test);
}

// This text must open in every later release.
TEST(WsFormat, OpensVersion1) {
  const std::string body = R"(tma_load tile0, tensor0[-8+8*v0%2, 0]
load<4> v2[3:-1], tile0[0] by 4 style 1
load v3, uniform[4*v1%2]
setp.lt.s32 v4, v0, 0xfffffffe
loop 1+v3%3, v5 {
  @!v4 add.rn.f16<2,2> v2[0:1,0], v2[0:1,0], v2[0:2,1]
  @v4 break
}
switch v5%2 case {
  recast<1> v3[0:1], v2[2:1]
} case {
}
tma_store tensor1[0, 0], tile0
if v4 {
  exit
} else {
  store out[4], v3
}
)";
  const std::string tensor = "tensor " + std::string(32, 'a') + "\n";
  const Case test = Must(routes::ParseCase(
      "warpsmith 1\nbuild ptx sm_90a -Ofc=mid -maxrregcount=24\nkernel threads 1 in 16 out 16 {\n"
      "tensor f16<8,1> box <8,1> tensor f16<8,1> box <8,1> tile 16 slice 8\n"
      "param v0: s32 tid v1: u32 local v2: f16[4] var v3: u32 var v4: pred var v5: s32\n" +
      body + "}\ninputs { param 0x7 thread " + std::string(32, '1') + "\n" + tensor + tensor +
      "}"));
  EXPECT_EQ(PrintBody(test.program), body);
  EXPECT_EQ(ToString(test.build), "ptx sm_90a -Ofc=mid -maxrregcount=24");
  EXPECT_EQ(test.inputs[0].parameters, std::vector<uint64_t>{7});
}

// So must this.
TEST(WsFormat, OpensVersion2) {
  const std::string body = R"(tma_prefetch tensor0[0, 0] created_policy
tma_load tile0, tensor0[0, v0%2] passes 3 elect producer {
  load v1, tile0[0] peer 1
}
async_load tile1, tensor1[0] by 4 kept 2 mbarrier
atomic tile1[0], v1 rank 1 reduce max absolute
shfl.idx.b32 v1, v1, 3
tma_store tensor2[0], tile1 reduce add late
)";
  std::string text = R"(warpsmith 2
      kernel threads 64 blocks 2 cluster 2 in 16 out 16 {
        tensor u8<16,1> box <32,8> pitches 32 steps <1,1> swizzle 32 promotion 64 in const
        buffer u32<64> box <64>
        tensor f32<4> box <4> nan_fill 1 ftz 1 from u8<16> box <16>
        tile 256 slice 4 swizzle 32 stages 2 tile 256 slice 4
        bid v0: u32 var v1: u32
      )" + body + "} inputs {";
  for (int thread = 0; thread < 128; ++thread) text += " thread " + std::string(32, '1');
  for (const int bytes : {16, 256, 16}) text += " tensor " + std::string(size_t{2} * bytes, '2');
  const Program program = Must(routes::ParseCase(text + "}")).program;
  EXPECT_EQ(PrintBody(program), body);
  EXPECT_EQ(program.tensors[0].home, Tensor::kConstant);
  EXPECT_EQ(program.tensors[2].original.element, Type::kU8);
  EXPECT_EQ(program.tiles[0].stages, 2);
}

TEST(WsFormat, AnErrorNamesItsLineAndCause) {
  EXPECT_THAT(ErrorOf(routes::ParseCase("")),
              HasSubstr("expected 'warpsmith', found the end of the file"));
  EXPECT_THAT(ErrorOf(routes::ParseCase("warpsmith 4\n")), HasSubstr("format version 4"));
  EXPECT_THAT(ErrorOf(routes::ParseCase("warpsmith 1\nbuild -O7\n")),
              HasSubstr("line 2: unknown build option '-O7'"));
  EXPECT_THAT(ErrorOf(routes::ParseCase(CaseText("var x: u32\nfrob.u32 x, x"))),
              HasSubstr("line 4: expected an op"));
  EXPECT_THAT(ErrorOf(routes::ParseCase(CaseText("var x: u32\nadd.u32 x, y, 1"))),
              HasSubstr("line 4: expected a declared variable, found 'y'"));
  EXPECT_THAT(ErrorOf(routes::ParseCase(CaseText("var x: u32\nvar x: u32"))),
              HasSubstr("line 4: 'x' is declared twice"));
}

TEST(WsFormat, RefusesWhatAStatementHasNoRoomFor) {
  const auto error = [](const std::string& statement) {
    return ErrorOf(routes::ParseCase(CaseText("var x: u32 var y: u32 var p: pred\n" + statement)));
  };
  EXPECT_THAT(error("mov.u32 x, y late"), HasSubstr("line 4: 'late' does not fit"));
  EXPECT_THAT(error("mov.u32 x, y peer 1"), HasSubstr("line 4: only an access of a tile"));
  EXPECT_THAT(error("load x, in[0] kept 2"), HasSubstr("line 4: only an async_load"));
  EXPECT_THAT(error("store out[0], x reduce add"), HasSubstr("line 4: only a tma_store"));
  EXPECT_THAT(error("recast<1> x, y, y"), HasSubstr("line 4: a recast has one dimension"));
  EXPECT_THAT(error("tma_prefetch tensor0[0] passes 2 { }"), HasSubstr("line 4: a pipeline is"));
  EXPECT_THAT(error("@p if p { }"), HasSubstr("line 4: an if takes no guard"));
}

TEST(WsFormat, RefusesDeepNesting) {
  std::string body = "var p: pred\n";
  for (int i = 0; i < 100000; ++i) body += "if p {\n";
  EXPECT_THAT(ErrorOf(routes::ParseCase(CaseText(body))), HasSubstr("nest at most 32 deep"));
}

TEST(WsFormat, NoPartOfAFileIsAWholeOne) {
  const std::string text = CaseText(
      "var t: f16[4]\nvar i: u32\nload<4> t[0:1], in[8*i%2]\nloop 2 { store<2> out[0], t[1:2] }");
  for (size_t length = 0; length + 2 < text.size(); ++length)
    EXPECT_FALSE(routes::ParseCase(text.substr(0, length)).ok()) << length;
}

}  // namespace
}  // namespace warpsmith::ir
