#include "ir/ops/hiding.h"

#include "ir/ops/op_table.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "oracles/sweep/probes.h"
#include "tests/testing/support.h"

namespace warpsmith {
namespace {

TEST(Hiding, ChangesTheResultOfNoOp) {
  Random random(1);
  for (const Op& op : OpTable::Get().all()) {
    if (!op.generated || !HasSteps(op) || !op.BuildsWith({&kPtxLanguage})) continue;
    Probe probe{&op, 0, SampleOperands(op, 64, random)};
    const Buffers plain = Must(ExpectedResults(ProbeCase({&probe, 1}, {&kPtxLanguage})))[0];
    probe.style = kHiddenStepsStyle;
    const Buffers hidden = Must(ExpectedResults(ProbeCase({&probe, 1}, {&kPtxLanguage})))[0];
    EXPECT_TRUE(WrongBytes(plain, {BitsOf(hidden[0]), BitsOf(hidden[1])}).empty()) << op.name;
  }
}

}  // namespace
}  // namespace warpsmith
