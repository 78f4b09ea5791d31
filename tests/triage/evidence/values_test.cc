#include "triage/evidence/values.h"

#include "oracles/judge/compare.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::triage {
namespace {

// Of a kernel that should store the 32 bits `right` as `type`, and stores `wrong`.
std::string SymptomOfStoring(const std::string& type, uint32_t right, uint32_t wrong) {
  const ir::Case test = CaseOf(Cat("var x: ", type, "\nmov.b32 x, ", right, "\nstore out[0], x"));
  const oracles::Subject subject = Must(oracles::MakeSubject(test));
  oracles::Verdict verdict{.kind = oracles::Verdict::kWrongCode};
  for (const oracles::Cells& cells : subject.expected[0])
    verdict.actual.push_back(oracles::BitsOf(cells));
  for (int i = 0; i < 4; ++i) verdict.actual[0][i] = static_cast<uint8_t>(wrong >> (8 * i));
  return DecodeWrongValues(subject, test.program, verdict).symptom;
}

TEST(WrongValues, TheSymptomFitsTheTypeThatIsStored) {
  EXPECT_EQ(SymptomOfStoring("u32", 0x3e800000, 0x41100000), "gets the upper half wrong");
  EXPECT_EQ(SymptomOfStoring("f16x2", 0x3e800000, 0x41100000), "gets the upper half wrong");
  EXPECT_EQ(SymptomOfStoring("f32", 0x3e800000, 0x41100000), "");
  EXPECT_EQ(SymptomOfStoring("f32", 0x3e800000, 0x7fffffff), "gives a NaN for a number");
  EXPECT_EQ(SymptomOfStoring("f32", 0xbe800000, 0x3e800000), "loses the sign");
  EXPECT_EQ(SymptomOfStoring("s32", 0xffffff80, 0x80), "loses the sign");
  EXPECT_EQ(SymptomOfStoring("u32", 7, 0xa5a5a5a5), "stores nothing");
}

}  // namespace
}  // namespace warpsmith::triage
