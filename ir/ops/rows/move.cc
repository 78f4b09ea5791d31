// Copies, selects, and the packing and unpacking of scalars.

#include "ir/ops/hiding.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {
namespace {

Value Copy(const Op& /*op*/, const Value* in) { return in[0]; }

Value Select(const Op& /*op*/, const Value* in) {
  const bool first = in[2].bits != 0;
  const Value& chosen = in[first ? 0 : 1];
  return in[2].open != 0 ? Either(chosen, in[first ? 1 : 0]) : chosen;
}

constexpr Certainty kCopy = Certainty::kCopy;

Row Hiding(std::string_view forms, std::string_view ptx) {
  return {.forms = forms, .signature = "T=T", .ptx = ptx, .certainty = kCopy, .generated = false};
}

}  // namespace

// clang-format off
std::vector<Row> MoveRows() {
  return {
      {"mov.{pred,b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", "T=T", kInlined<Copy>, {{"*", "$0"}}, {}, kCopy},
      {"mov.{u8,s8,e4m3,e5m2,f16,bf16,e4m3x2,e5m2x2,e2m3,e3m2,e2m1,ue8m0,e2m3x2,e3m2x2,e2m1x2,ue8m0x2,e2m1x4}",
       "T=T", nullptr, {{"*", "$0"}}, "mov.b16 $d, $0", kCopy},
      {"mov.{f16x2,bf16x2,e4m3x4,e5m2x4,e2m3x4,e3m2x4,ue8m0x4}", "T=T", nullptr, {{"*", "$0"}}, "mov.b32 $d, $0", kCopy},
      {"selp.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", "T=T,T,pred", kInlined<Select>, {{"*", "($2 ? $0 : $1)"}}, {}, kCopy},
      {"selp.{u8,s8,e4m3,e5m2,f16,bf16,e4m3x2,e5m2x2,e2m3,e3m2,e2m1,ue8m0,e2m3x2,e3m2x2,e2m1x2,ue8m0x2,e2m1x4}",
       "T=T,T,pred", nullptr, {{"*", "($2 ? $0 : $1)"}},
       "selp.b16 $d, $0, $1, $2", kCopy},
      {"selp.{f16x2,bf16x2,e4m3x4,e5m2x4,e2m3x4,e3m2x4,ue8m0x4}", "T=T,T,pred", nullptr, {{"*", "($2 ? $0 : $1)"}},
       "selp.b32 $d, $0, $1, $2", kCopy},

      // The first operand goes to the low end. Compilers match "or", and miss or match "add".
      {"pack.{b32.b16,b64.b32,f16x2.f16,bf16x2.bf16}", "D=T,T", nullptr,
       {{"*.b??.b??", "($D($0) | $D($1) << $N)"}, {"*.f16", "__halves2half2($0, $1)"},
        {"*.bf16", "__halves2bfloat162($0, $1)"}}, "mov.b$B $d, {$0, $1}", kCopy},
      {"pack.or.b32.b16", "D=T,T", nullptr, {{"*", "($D($1) << 16 | $0)"}},
       "cvt.u32.u16 $r0, $0; cvt.u32.u16 $r1, $1; shl.b32 $r2, $r1, 16; or.b32 $d, $r2, $r0", kCopy},
      {"pack.add.b32.b16", "D=T,T", nullptr, {{"*", "($D($1) * 65536 + $0)"}},
       "cvt.u32.u16 $r0, $0; cvt.u32.u16 $r1, $1; shl.b32 $r2, $r1, 16; add.s32 $d, $r2, $r0", kCopy},
      {"pack.b16.b8", "D=T,T", nullptr, {{"*", "$D($0 | $1 << 8)"}},
       "and.b16 $h0, $0, 255; shl.b16 $h1, $1, 8; or.b16 $d, $h0, $h1", kCopy},
      {"pack.b64.b16", "D=T,T,T,T", nullptr, {{"*", "($D($0) | $D($1) << 16 | $D($2) << 32 | $D($3) << 48)"}},
       "mov.b64 $d, {$0, $1, $2, $3}", kCopy},
      {"unpack.lo.{b16.b32,f16.f16x2,bf16.bf16x2}", "D=T", nullptr,
       {{"*.b32", "$D($0)"}, {"*.f16x2", "__low2half($0)"}, {"*.bf16x2", "__low2bfloat16($0)"}, {"*x2", "$0.x"}},
       "mov.b32 {$d, $h0}, $0", kCopy},
      {"unpack.hi.{b16.b32,f16.f16x2,bf16.bf16x2}", "D=T", nullptr,
       {{"*.b32", "$D($0 >> 16)"}, {"*.f16x2", "__high2half($0)"}, {"*.bf16x2", "__high2bfloat16($0)"}, {"*x2", "$0.y"}},
       "mov.b32 {$h0, $d}, $0", kCopy},
      {"unpack.lo.b32.b64", "D=T", nullptr, {{"*", "$D($0)"}}, "mov.b64 {$d, $r0}, $0", kCopy},
      {"unpack.hi.b32.b64", "D=T", nullptr, {{"*", "$D($0 >> 32)"}}, "mov.b64 {$r0, $d}, $0", kCopy},
      {"unpack.hi.b8.b16", "D=T", nullptr, {{"*", "$D($0 >> 8)"}}, "shr.u16 $d, $0, 8", kCopy},

      Hiding("hide.pred", WARPSMITH_HIDDEN_ZERO "setp.ne.u32 $p9, $r9, 0; xor.pred $d, $0, $p9"),
      Hiding("hide.b{8,16}", WARPSMITH_HIDDEN_ZERO "cvt.u16.u32 $h9, $r9; xor.b16 $d, $0, $h9"),
      Hiding("hide.b32", WARPSMITH_HIDDEN_ZERO "xor.b32 $d, $0, $r9"),
      Hiding("hide.b64", WARPSMITH_HIDDEN_ZERO "cvt.u64.u32 $q9, $r9; xor.b64 $d, $0, $q9"),
  };
}
// clang-format on

}  // namespace warpsmith::ir
