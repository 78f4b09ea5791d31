#include "ir/program/style.h"

#include <gtest/gtest.h>

#include <string>

#include "support/text.h"

namespace warpsmith::ir {
namespace {

// One choice of styles 0 to 13, and then of 1000 to 1002. Stored cases depend on all of these.
template <typename Style, typename Choice>
std::string Choices(Choice Style::* choice) {
  std::string text;
  for (const int number : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 1000, 1001, 1002})
    Append(text, number == 1000 ? " " : "", static_cast<int>(Style{number}.*choice));
  return text;
}

constexpr const char* kOdd = "01010101010101 010";
constexpr const char* kEven = "10101010101010 101";
constexpr const char* kThirds = "01201201201201 120";
constexpr const char* kEveryThird = "00100100100100 010";
constexpr const char* kEveryFourth = "00010001000100 000";
constexpr const char* kEverySixth = "00000100000100 010";

TEST(Style, OfStatementsOnData) {
  EXPECT_EQ(Choices(&ApplyStyle::has_pragma), "00001111111111 111");
  EXPECT_EQ(Choices(&ApplyStyle::rolled), "00000000000100 000");
  EXPECT_EQ(Choices(&ApplyStyle::as_vector), "11101110111011 111");
  EXPECT_EQ(Choices(&RecastStyle::by_memcpy), kOdd);
  EXPECT_EQ(Choices(&RecastStyle::adds_bytes), kEveryFourth);
  EXPECT_EQ(Choices(&AccessStyle::keeps_elements), kEven);
  EXPECT_EQ(Choices(&AccessStyle::word_bits), "3264323232643232326432323264 326432");
  EXPECT_EQ(Choices(&AccessStyle::read_only), kEveryThird);
  EXPECT_EQ(Choices(&AccessStyle::by_memcpy), kEverySixth);
  EXPECT_EQ(Choices(&AccessStyle::built_in_vector), kEven);
  EXPECT_EQ(Choices(&AccessStyle::by_ldg), "00000000000011 000");
  EXPECT_EQ(Choices(&AccessStyle::order), "00000000000000 000");
  EXPECT_EQ(AccessStyle{60}.order, AccessStyle::kSynchronising);
  EXPECT_EQ(AccessStyle{72}.order, AccessStyle::kVolatile);
  EXPECT_EQ(AccessStyle{95}.order, AccessStyle::kRelaxed);
  EXPECT_EQ(Choices(&AccessStyle::vector_copy), "01234012340123 444");
  EXPECT_EQ(Choices(&AccessStyle::scalar_copy), "41234012340123 444");
  EXPECT_EQ(Choices(&AtomicStyle::returns), kOdd);
  EXPECT_EQ(Choices(&AtomicStyle::generic_address), kEveryThird);
  EXPECT_EQ(Choices(&AtomicStyle::inline_ptx), "00100010001000 001");
  EXPECT_EQ(Choices(&CollectiveStyle::inline_ptx), kEveryFourth);
}

TEST(Style, OfControlFlow) {
  EXPECT_EQ(Choices(&IfStyle::else_first), kEveryThird);
  EXPECT_EQ(Choices(&IfStyle::jumps_both_ways), "00000000000011 000");
  EXPECT_EQ(Choices(&IfStyle::arms_in_turn), kEverySixth);
  EXPECT_EQ(Choices(&SwitchStyle::by_table), kOdd);
  EXPECT_EQ(Choices(&SwitchStyle::has_default), kEven);
  EXPECT_EQ(Choices(&LoopStyle::tests_last), "01101101101101 110");
  EXPECT_EQ(Choices(&LoopStyle::counts_down), kEveryThird);
  EXPECT_EQ(Choices(&LoopStyle::rolled), kEveryFourth);
  EXPECT_EQ(Choices(&LoopStyle::as_while), "00001000001000 100");
  EXPECT_EQ(Choices(&LoopStyle::unrolled), kOdd);
  EXPECT_EQ(Choices(&LoopStyle::unroll_factor), kThirds);
  EXPECT_EQ(Choices(&ExitStyle::by_ret), kEven);
}

TEST(Style, OfCalls) {
  EXPECT_EQ(Choices(&CallStyle::constants_by_pointer), kEveryFourth);
  EXPECT_EQ(Choices(&CallStyle::operands), kThirds);
  const auto ways = [](Type type) {
    std::string text;
    for (int number = 0; number < kCommonStyles; ++number)
      Append(text, static_cast<int>(CallStyle{number}.PassingOf(type)));
    return text;
  };
  EXPECT_EQ(ways(Type::kU32), "012345505105");
  EXPECT_EQ(ways(Type::kF16), "012345220550");
}

TEST(Style, OfCopies) {
  EXPECT_EQ(Choices(&CopyStyle::arrival), "00120012001200 001");
  EXPECT_EQ(Choices(&CopyStyle::shuffles_warp), kOdd);
  EXPECT_EQ(Choices(&CopyStyle::warps_hand_back), "10110110110110 011");
  EXPECT_EQ(Choices(&CopyStyle::waits_for_read), "01101101101101 110");
  EXPECT_EQ(Choices(&CopyStyle::prefetches_map), kEveryFourth);
  EXPECT_EQ(Choices(&CopyStyle::global_override), "01001001001001 100");
  EXPECT_EQ(Choices(&CopyStyle::literal_policy), kThirds);
  EXPECT_EQ(Choices(&CopyStyle::policy_in_register), kOdd);
  EXPECT_EQ(Choices(&CopyStyle::created_policy), "01230123012301 012");
  EXPECT_EQ(Choices(&CopyStyle::waits_for_all), kOdd);
  EXPECT_EQ(Choices(&CopyStyle::kept_by_predicate), kOdd);
  EXPECT_EQ(Choices(&CopyStyle::bypasses_l1), "01101101101101 110");
  EXPECT_EQ(Choices(&CopyStyle::prefetches_l2), "00100010001000 001");
  EXPECT_EQ(Choices(&MapStyle::edits_in_shared), kOdd);
  EXPECT_EQ(Choices(&MapStyle::edits_generic), kEveryThird);
  EXPECT_EQ(Choices(&MapStyle::edits_by_register), "00011000110001 000");
  EXPECT_EQ(Choices(&MapStyle::prefetches_generic), "00010000000100 000");
}

TEST(Style, OfBarriersAndWaits) {
  EXPECT_EQ(Choices(&SyncStyle::block_barrier), "00012300012300 230");
  EXPECT_EQ(Choices(&SyncStyle::wait), "00012340001234 400");
  EXPECT_EQ(Choices(&SyncStyle::library_waits), kOdd);
  EXPECT_EQ(Choices(&SyncStyle::aligned_cluster), kOdd);
  EXPECT_EQ(Choices(&SyncStyle::fences_all), kOdd);
  EXPECT_EQ(Choices(&SyncStyle::by_guards), "00001000010000 000");
}

}  // namespace
}  // namespace warpsmith::ir
