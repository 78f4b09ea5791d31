#include "oracles/cpp_source/source_types.h"

#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

class SourceTypesOf : public ::testing::TestWithParam<const char*> {};

TEST_P(SourceTypesOf, AKernelSayWhatIsPaddingAndWhatIsABool) {
  ir::Build debug{.level = ir::Level::kDebug};
  debug.Set(ir::BuildOption::kLineInfo);
  const std::string ptx = Must(RealCompiler(GetParam())
                                   .CompileSource(R"(
      struct Base { char c; };
      struct Item : Base { bool ok; unsigned low : 3, high : 9; short rest[2][1]; double d; static const int n = 1; };
      typedef struct { int count; bool flag; const Item* items; } View;
      struct Small { char c; short s; };
      __device__ Small table[4];
      extern "C" __global__ void k(View view, void* raw, Item* out) {
        int local[5] = {};
        local[view.count] = view.flag;
        *out = *view.items;
        table[0].s = local[1] + *(int*)raw;
      })",
                                                  debug))
                              .output;
  const ptx::Module module = Must(ptx::ReadModule(ptx));
  const SourceTypes types(ptx, *module.Find("k"));
  ir::Launch launch{
      .arguments = {{ir::Argument::kValue, Bytes(8, 3)},
                    {.kind = ir::Argument::kBuffer, .bytes = Bytes(16, 3), .joined = true},
                    {ir::Argument::kBuffer, Bytes(4, 3)},
                    {ir::Argument::kBuffer, Bytes(16)}},
      .variables = {{"table", 16}}};
  std::vector<std::string> masks;
  for (const TypeLayout& layout : types.OfOutputs(launch))
    masks.push_back(ToHex(layout.value_bits));
  const std::string item = "ffffff0fffffffffffffffffffffffff";
  EXPECT_THAT(masks, ::testing::ElementsAre(item, "", item, "ff00ffff"));
  EXPECT_NE(types.padded_type(), "");

  EXPECT_FALSE(types.MendBools(launch));
  EXPECT_EQ(ToHex(launch.arguments[0].bytes), "0303030301030303");
  EXPECT_EQ(ToHex(launch.arguments[1].bytes).substr(0, 6), "030103");
  EXPECT_TRUE(types.MendBools(launch));
  EXPECT_THAT(types.LocalObjects(), ::testing::Contains(::testing::Field(&LocalObject::bytes, 20)));
}

INSTANTIATE_TEST_SUITE_P(FrontEnd, SourceTypesOf, ::testing::Values("", "clang++-19"));

}  // namespace
}  // namespace warpsmith::oracles
