#include "ir/program/verify.h"

#include "ir/ws/ws_format.h"
#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

std::string Refusal(const std::string& statements) {
  return ErrorOf(routes::ParseCase(
      CaseText("var x: u32 var h: u16 var t: u32[4] var p: pred tid id: u32\n" + statements)));
}

TEST(Verify, RefusesWhatIsUnsafe) {
  const std::string tile = "tensor u8<16,1> box <16,1> tile 16 slice 16\n";
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"add.u32 x, h, 1", "line 4: a variable of type u16 has the wrong width"},
      {"add.u16 h, h, 0x10000", "wider than 16 bits"},
      {"add.u32 x, x", "takes 2 operands"},
      {"bfe.u32 x, x, x, x", "no exact meaning"},
      {"mov.u32 id, 1", "read-only"},
      {"mov.u32<4> t[1:1], 0", "reaches past its variable"},
      {"mov.u32 t[2+x%3], 0", "reaches past its variable"},
      {"mov.u32<2> t[0:-1], 0", "reaches past its variable"},
      {"load x, in[2]", "misaligned"},
      {"load x, in[64]", "past its record"},
      {"store in[0], x", "read-only"},
      {"store out[0], 5", "a variable is needed"},
      {"recast<3> t[0:1], h[0:1]", "reaches past its variable"},
      {"break", "outside a loop"},
      {"loop 2000 { loop 2000 { } }", "repeat at most"},
      {tile + "load x, tile0[0] rank 1", "a rank needs a cluster"},
      {tile + "store tile0[0], x peer id%2", "so that no two meet"},
      {tile + "tma_store tensor0[-16, 0], tile0", "no negative coordinate"},
      {tile + "tma_load tile0, tensor0[0, 0] multicast", "a multicast needs a cluster"},
      {tile + "tma_load tile0, tensor0[0, 0] passes 2 { store tile0[0], x }", "only read"},
      {tile + "tma_load tile0, tensor0[0, 0] passes 2 { @p exit }", "no thread jumps out of"},
      {tile + "tma_load tile0, tensor0[0, 0]\ntma_store tensor0[0, 0], tile0",
       "one copy or atomic"},
      {"shfl.idx.b32 x, x, 0", "needs whole warps"},
      {tile + "@p exit\ntma_load tile0, tensor0[0, 0]", "every thread must reach"},
      {tile + "tma_load tile0, tensor0[4, 0]", "16-byte boundary"},
  };
  for (const auto& [statements, cause] : refusals)
    EXPECT_THAT(Refusal(statements), HasSubstr(cause)) << statements;
}

TEST(Verify, RefusesInputsThatDoNotFit) {
  Case test = CaseOf("var x: u32");
  test.inputs[0].records[0].pop_back();
  EXPECT_THAT(Verify(test).ToString(),
              HasSubstr("input set 1: it needs 1 thread records of 64 bytes"));
}

}  // namespace
}  // namespace warpsmith::ir
