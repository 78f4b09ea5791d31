#include "ir/launch/tensor_map.h"

#include "tests/testing/support.h"

namespace warpsmith::ir {
namespace {

TEST(TensorMap, FollowsTheDriversRules) {
  const TensorShape good{Type::kF16, {64, 8, 4}, {16, 2, 1}};
  EXPECT_EQ(CheckTensorShape(good), absl::OkStatus());
  const std::vector<std::pair<TensorOption, std::string>> refusals = {
      {{"swizzle", {48}}, "a swizzle is 32, 64 or 128"},
      {{"interleave", {32}}, "needs a swizzle of 32"},
      {{"pitches", {136, 2048}}, "a multiple of 16 bytes"},
      {{"steps", {1, 9, 1}}, "of 1 to 8"},
      {{"ftz", {1}}, "for f32 and tf32"},
      {{"lower", {0, 0}}, "its corners two fewer"},
  };
  for (const auto& [option, rule] : refusals) {
    TensorShape shape = good;
    ASSERT_EQ(SetOption(shape, option), absl::OkStatus());
    EXPECT_THAT(CheckTensorShape(shape).ToString(), HasSubstr(rule));
  }
  const auto error = [](const TensorShape& shape) { return CheckTensorShape(shape).ToString(); };
  EXPECT_THAT(error({Type::kF16, {64}, {4}}), HasSubstr("multiples of 16 bytes"));
  EXPECT_THAT(error({Type::kU8, {512}, {272}}), HasSubstr("1 to 256"));
  EXPECT_THAT(error({.extents = {64}, .box = {64}, .swizzle = 32}), HasSubstr("no wider"));
  EXPECT_THAT(error({.extents = {64}, .box = {64}, .nan_fill = 1}), HasSubstr("nan_fill"));
}

TEST(TensorMap, ASwizzlePadsTheTileButNotTheByteCount) {
  const TensorShape shape{.extents = {16, 4}, .box = {16, 4}, .swizzle = 64};
  EXPECT_EQ(shape.box_bytes(), 64);
  EXPECT_EQ(shape.tile_bytes(), 256);
}

}  // namespace
}  // namespace warpsmith::ir
