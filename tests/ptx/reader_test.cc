#include "ptx/module.h"
#include "tests/testing/support.h"

namespace warpsmith::ptx {
namespace {

TEST(PtxReader, ReadsEveryFormOfLiteral) {
  const Module module = Must(ReadModule(
      PtxKernel("x -1, 0x1fU, 017, 0b11, 0f3F800000, 0d4000000000000000, 5e-1, [%q0+-4];")));
  const std::span<const Operand> operands = module.functions[0].instructions[2].operands;
  const std::array<uint64_t, 7> values = {
      ~uint64_t{0}, 31, 15, 3, 0x3f800000, 0x4000000000000000, 0x3fe0000000000000};
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(operands[i].bits, values[i]) << i;
  EXPECT_EQ(static_cast<int64_t>(operands[7].items[0].bits), -4);
}

TEST(PtxReader, RefusesMalformedTextWithItsLine) {
  EXPECT_THAT(ErrorOf(ReadModule("")), HasSubstr("expected .version"));
  EXPECT_THAT(ErrorOf(ReadModule(PtxKernel("mov.b32 %r0 1;"))), HasSubstr("line 10: expected ','"));
  EXPECT_THAT(ErrorOf(ReadModule(PtxKernel("A: A:"))),
              HasSubstr("line 10: the label 'A' is defined twice"));
  EXPECT_THAT(ErrorOf(ReadModule(PtxKernel(std::string(100000, '{')))), HasSubstr("nest at most"));
  EXPECT_THAT(ErrorOf(ReadModule(PtxKernel("x " + std::string(100000, '[')))),
              HasSubstr("nest too deep"));
}

TEST(PtxReader, AKernelThatIsCutShortIsAnError) {
  const std::string text = PtxKernel(
      ".local .b8 a[4]; @!%p0 st.global.v2.b32 [%out+4], {%r0, 1}; /* remark */ T: .branchtargets "
      "T;");
  for (size_t length = text.find(".entry") + 1; length + 2 < text.size(); ++length) {
    EXPECT_FALSE(ReadModule(text.substr(0, length)).ok()) << length;
  }
}

}  // namespace
}  // namespace warpsmith::ptx
