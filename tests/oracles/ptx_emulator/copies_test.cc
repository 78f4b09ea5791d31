#include "oracles/judge/compare.h"
#include "oracles/judge/subject.h"
#include "tests/testing/recorded_copies.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

TEST(EmulatedCopies, GiveWhatAnH100Gave) {
  const std::vector<RecordedCopy> copies = RecordedCopies();
  EXPECT_GT(copies.size(), 200);
  for (const RecordedCopy& copy : copies) {
    const Cells emulated = Must(ExpectedResults(copy.ptx, {&copy.launch, 1}))[0][copy.buffer];
    ASSERT_EQ(emulated.size(), copy.answer.size()) << copy.question;
    EXPECT_EQ(MaskedHex(emulated, BitsOf(emulated)), MaskedHex(emulated, copy.answer))
        << copy.question;
    EXPECT_TRUE(WrongBytes({emulated}, {copy.answer}).empty()) << copy.question;
  }
}

}  // namespace
}  // namespace warpsmith::oracles
