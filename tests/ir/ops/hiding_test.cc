#include "ir/ops/hiding.h"

#include "ir/ops/op_table.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "oracles/sweep/probes.h"
#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

TEST(Hiding, ChangesTheResultOfNoOp) {
  Random random(1);
  for (const Op& op : OpTable::Get().all()) {
    if (!op.generated || !HasSteps(op) || !op.BuildsWith({&kPtxLanguage})) continue;
    oracles::Probe probe{&op, 0, oracles::SampleOperands(op, 64, random)};
    const oracles::Buffers plain =
        Must(oracles::ExpectedResults(oracles::ProbeCase({&probe, 1}, {&kPtxLanguage})))[0];
    probe.style = kHiddenStepsStyle;
    const oracles::Buffers hidden =
        Must(oracles::ExpectedResults(oracles::ProbeCase({&probe, 1}, {&kPtxLanguage})))[0];
    EXPECT_TRUE(oracles::WrongBytes(plain, {oracles::BitsOf(hidden[0]), oracles::BitsOf(hidden[1])})
                    .empty())
        << op.name;
  }
}

}  // namespace
}  // namespace warpsmith::ir
