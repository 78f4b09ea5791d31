#include "oracles/ptx_emulator/emulator.h"
#include "tests/testing/support.h"

namespace warpsmith::oracles {
namespace {

std::string MaybeUndefined(const std::string& body) {
  const Kernel kernel = Must(DecodeKernel(Must(ptx::ReadModule(PtxKernel(body))), "k",
                                          {.is_cpp = true, .local_objects = {{"frame", 0, 16}}}));
  Rehearsal rehearsal{1000};
  Must(Emulate(
      kernel, {.arguments = {{ir::Argument::kBuffer, Bytes(4)}, {ir::Argument::kBuffer, Bytes(4)}}},
      Strictness::kReference, &rehearsal));
  return rehearsal.maybe_undefined;
}

TEST(CppRules, SeeEachThingFromItsFirstUndefinedValueOn) {
  const auto index = [](const char* bytes) {
    return std::string(".local .b8 frame[64]; cvta.local.u64 %q0, frame; mov.b64 %q1, ") + bytes +
           "; add.s64 %q2, %q0, %q1;";
  };
  const std::vector<std::array<std::string, 3>> rules = {
      {"add.s32 %r0, 0x7ffffffe, 1;", "add.s32 %r0, 0x7fffffff, 1;", "overflow"},
      {"sub.s64 %q0, -1, 0x7fffffffffffffff;", "sub.s64 %q0, -2, 0x7fffffffffffffff;", "overflow"},
      {"mul.lo.s32 %r0, -32768, 65536;", "mul.lo.s32 %r0, 32768, 65536;", "overflow"},
      {"mul.wide.s32 %q0, 32768, 65536;", "mad.lo.s32 %r0, 32767, 65536, 65536;", "overflow"},
      {"neg.s32 %r0, 0x80000001;", "abs.s32 %r0, 0x80000000;", "overflow"},
      {"shl.b32 %r0, -1, 31;", "shl.b32 %r0, 1, 31;", "overflow"},
      {"shr.u32 %r0, 1, 31;", "shr.u32 %r0, 1, 32;", "a shift"},
      {"shr.s64 %q0, 1, 63;", "shl.b64 %q0, 0, 64;", "a shift"},
      {"rem.u32 %r0, 1, 1;", "rem.u32 %r0, 1, 0;", "by zero"},
      {"cvt.rzi.u32.f32 %r0, -0.5;", "cvt.rzi.u32.f32 %r0, -1.0;", "a float"},
      {"cvt.rzi.u32.f32 %r0, 256.0;", "cvt.rzi.u32.f32 %r0, 256.0; and.b32 %r1, %r0, 255;",
       "a float"},
      {"cvt.rzi.s16.f32 %h0, 127.0;", "cvt.rzi.s16.f32 %h0, -1.0;", "a float"},
      {"mov.b32 %r0, %r1;", "add.s32 %r0, %r1, 1;", "never set"},
      {index("12"), index("16"), "an index"}};
  for (const auto& [defined, undefined, what] : rules) {
    EXPECT_EQ(MaybeUndefined(defined), "") << defined;
    EXPECT_THAT(MaybeUndefined(undefined),
                ::testing::AllOf(HasSubstr("line 10: "), HasSubstr(what)))
        << undefined;
  }
}

}  // namespace
}  // namespace warpsmith::oracles
