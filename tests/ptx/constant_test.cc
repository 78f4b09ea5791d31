#include "ptx/constant.h"

#include <bit>

#include "ptx/tokens.h"
#include "tests/testing/support.h"

namespace warpsmith::ptx {
namespace {

absl::StatusOr<uint64_t> BitsOfExpression(const std::string& text) {
  Scanner in = Scan(text);
  const uint64_t bits = ReadConstant(in).bits;
  if (!in.AtEnd()) in.FailExpecting("the end");
  if (!in.ok()) return in.status();
  return bits;
}

// The values are those that ptxas 13.0 puts in a cubin.
TEST(PtxConstant, IntegersHaveCsPrecedenceAndPtxsTypes) {
  constexpr int64_t kTop = INT64_MAX;
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, int64_t>>{{"1+2*3<<1", 14},
                                                    {"10-3-2", 5},
                                                    {"1|6^3&5", 7},
                                                    {"2>1==1&&0||3", 1},
                                                    {"0?1:0?2:3", 3},
                                                    {"010+0b11+0X1e+1U", 42},
                                                    {"WARP_SZ*2", 64},
                                                    {"- -3", 3},
                                                    {"!5+!0", 1},
                                                    {"-9/2", -4},
                                                    {"-9 % 4", 3},
                                                    {"-16>>2", -4},
                                                    {"-16>>2U", -4},
                                                    {"~15>>1", kTop - 7},
                                                    {"(.u64)-2>>1", kTop},
                                                    {"(.s64)~1>>1", -1},
                                                    {"0xfffffffffffffffe>>1", kTop},
                                                    {"(5 % 4-3)>>1", kTop},
                                                    {"(-4&-1)>>1", -2},
                                                    {"-1<1", 1},
                                                    {"-1<1U", 0},
                                                    {"1<<66", 4},
                                                    {"(1?-4:1U)>>1", -2},
                                                    {"1.5<2.5", 1}})
    EXPECT_EQ(static_cast<int64_t>(Must(BitsOfExpression(text))), value) << text;
}

TEST(PtxConstant, FloatsAreDoubles) {
  for (const char* text :
       {"2.5", ".25e1", "25E-1", "5./2.", "1.e+1/4.0", "-(.5-1.5*2.0)", "0d4000000000000000+.5"})
    EXPECT_EQ(std::bit_cast<double>(Must(BitsOfExpression(text))), 2.5) << text;
  EXPECT_EQ(NarrowedToFloat32(0xfff8123400000000), 0xffc091a0);
}

TEST(PtxConstant, WhatPtxasRefusesIsBadInput) {
  for (const char* text :
       {"1/0", "1.0/0.0", "1.5+1", "1+1.5", "~1.5", "09", "1.0f", "0f3F80", "(1"})
    EXPECT_TRUE(absl::IsInvalidArgument(BitsOfExpression(text).status())) << text;
}

TEST(PtxConstant, WhatOnlyPtxasTakesIsRefusedByName) {
  for (const std::string& text :
       std::vector<std::string>{"-(0f3F800000)", "0x10000000000000001", std::string(100000, '('),
                                std::string(100000, '-')})
    EXPECT_TRUE(absl::IsUnimplemented(BitsOfExpression(text).status())) << text.substr(0, 20);
}

}  // namespace
}  // namespace warpsmith::ptx
