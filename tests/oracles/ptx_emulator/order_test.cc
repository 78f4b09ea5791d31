#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "tests/testing/protocols.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

// In hex, or the error.
std::string Output(const Protocol& protocol, const std::string& ptx) {
  const auto expected = ExpectedResults(ptx, std::array{protocol.launch()});
  return expected.ok() ? MaskedHex((*expected)[0][0], BitsOf((*expected)[0][0]))
                       : ErrorOf(expected);
}

TEST(EmulatedOrder, AcceptsSoundProtocols) {
  for (const Protocol& protocol : Protocols()) {
    EXPECT_EQ(Output(protocol, protocol.Ptx()), protocol.output) << protocol.name;
    EXPECT_EQ(Must(RealCompiler().Assemble(protocol.Ptx(), {&ir::kPtxLanguage})).log, "");
  }
}

TEST(EmulatedOrder, NamesTheLineWhereOneBreaks) {
  const std::vector<std::array<std::string, 5>> faults = {
      {"bulk load", "W: mbarrier", "// ", "15", "before the asynchronous work of line 13"},
      {"bulk load", "[b], 16", "[b], 32", "14",
       "a deadlock: threads wait here for good, as the mbarrier got 16 fewer bytes"},
      {"bulk load", "[b], 1;", "[b], 2;", "14", "the mbarrier lacks 1 arrivals"},
      {"bulk load", "mbarrier.init", "// ", "12", "before mbarrier.init"},
      {"bulk store", "fence.proxy.async;", "", "13",
       "no fence.proxy.async after the write of line 11"},
      {"bulk store", "cp.async.bulk.wait_group 0;", "", "13", "a block may end before"},
      {"cp.async", "wait_group 1", "wait_group 2", "14", "before the asynchronous work of line 11"},
      {"bar.arrive", "bar.sync 1, 64;", "", "14",
       "a race: a read of shared memory with no barrier after the write of line 12"},
      {"bar.arrive", "bar.sync 1, 64;", "bar.sync 2, 64;", "13", "a deadlock"},
      {"copy between blocks", "END: barrier", "END: // ", "14", "a block may end before"},
      {"warp", "5, 31, -1", "5, 31, 0xffff", "11", "not in its own member mask"},
      {"warp", "@%p0 st", "st", "12", "a race: a write of global memory"},
  };
  for (const auto& [name, from, to, line, cause] : faults) {
    const Protocol protocol = ProtocolNamed(name);
    const std::string error = Output(protocol, protocol.Ptx(from, to));
    EXPECT_THAT(error, ::testing::StartsWith("line " + line + ": undefined behaviour")) << from;
    EXPECT_THAT(error, HasSubstr(cause)) << from;
  }
}

TEST(EmulatedOrder, AtomicsWhoseOrderMattersLeaveTheirResultOpen) {
  const Protocol protocol = ProtocolNamed("counting");
  EXPECT_EQ(Output(protocol, protocol.Ptx("red.global.add.u32 [%out], 1",
                                          "atom.global.exch.b32 %r2, [%out], %r0")),
            "????????");
}

}  // namespace
}  // namespace warpsmith::oracles
