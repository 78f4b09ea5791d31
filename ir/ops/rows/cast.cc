// Which conversions exist, and how they are spelled. "cvt" is the PTX instruction. "cast" fills
// the pairs of types that PTX has no instruction for, with a sequence that rounds only once.

#include "ir/ops/rows/convert.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {

// clang-format off
std::vector<Row> CvtRows() {
  return {
      {"cvt.{s,u}{8,16,32,64}.{s,u}{8,16,32,64}", "D=T", Convert, {{"*", "$D($0)"}}},
      // .sat is legal only where the destination cannot hold every source.
      {"cvt.sat.{s,u}8.{s,u}{16,32,64} cvt.sat.{s,u}16.{s,u}{32,64} cvt.sat.{s,u}32.{s,u}64 "
       "cvt.sat.{s8.u8,s16.u16,s32.u32,s64.u64} cvt.sat.u{8,16,32,64}.s8 cvt.sat.u{16,32,64}.s16 "
       "cvt.sat.u{32,64}.s32 cvt.sat.u64.s64", "D=T", Convert, {{"*", "clamp_to<$D>($0)"}, {"*", ""}}},

      {"cvt.{rn,rz,rm,rp}{,.sat}.{f16,f32,f64}.{s,u}{8,16,32,64} cvt.{rn,rz,rm,rp}.ftz{,.sat}.f32.{s,u}{8,16,32,64}",
       "D=T", Convert,
       {{"cvt.rn.f{32,64}.*", "$D($0)"}, {"cvt.r?.f{32,64}.?{8,16}", "$D($0)"}, {"cvt.r?.f64.?32", "$D($0)"},
        {"cvt.r?.f32.?{32,64}", "__$t2$e_$R($0)"}, {"cvt.r?.f64.?64", "__$t2$e_$R($0)"},
        {"cvt.r?.f16.?{16,32,64}", "__$t2$e_$R($0)"}, {"cvt.r?.f16.?8", "__short2half_$R($0)"},
        {"cvt.rn.f16.?{16,32,64}", "$D($0)"}, {"cvt.rn.f16.u8", "twiddled_byte_to_half($0)"},
        {"cvt.rn.f32.s16", "twiddled_short_to_float($0)"}}},
      {"cvt.{rn,rz,rm,rp}.bf16.{s,u}{16,32,64}", "D=T", Convert, {{"*", "__$t2$e_$R($0)"}, {"cvt.rn.*", "$D($0)"}},
       {}, Certainty::kExact, kSm90},

      // C++ casts and the f32 and f64 intrinsics are undefined out of range, so those spellings
      // test the range first. The half intrinsics are documented to clamp.
      {"cvt.{rni,rzi,rmi,rpi}{,.sat}.{s,u}{8,16,32,64}.{f16,f32,f64} cvt.{rni,rzi,rmi,rpi}.ftz{,.sat}.{s,u}{8,16,32,64}.f32",
       "D=T", Convert,
       {{"cvt.rzi{,.sat}.{s,u}*.f{32,64}", "(fits<$D>($0) ? $D($0) : out_of_range<$D>($0))"},
        {"cvt.r?i{,.sat}.?{32,64}.f{32,64}", "(fits<$D>($0) ? __$t2$e_$R($0) : out_of_range<$D>($0))"},
        {"cvt.r?i{,.sat}.?{8,16}.f{32,64}", "(fits<$D>($0) ? $D(__$t2int_$R($0)) : out_of_range<$D>($0))"},
        {"cvt.r?i{,.sat}.?{16,32,64}.f16", "__$t2$e_$R($0)"}, {"cvt.rzi{,.sat}.?8.f16", "__$t2$e_rz($0)"}}},
      {"cvt.{rni,rzi,rmi,rpi}.{s,u}{16,32,64}.bf16", "D=T", Convert, {{"*", "__$t2$e_$R($0)"}}, {},
       Certainty::kExact, kSm90},

      // ptxas takes these only with .b8 registers.
      {"cvt.{rni,rzi,rmi,rpi}.{s,u}8.bf16", "D=T", Convert, {{"cvt.rzi.*", "__$t2$e_rz($0)"}},
       "{ .reg .b8 byte; $O byte, $0; cvt.u16.u8 $h0, byte; } mov.b16 $h1, $h0; mov.b16 $d, $h1", Certainty::kExact, kSm90},
      {"cvt.{rn,rz,rm,rp}.bf16.{s,u}8", "D=T", Convert, {{"*", "__short2bfloat16_$R($0)"}},
       "{ .reg .b8 byte; cvt.u8.u16 byte, $0; $O $h0, byte; } mov.b16 $h1, $h0; mov.b16 $d, $h1", Certainty::kExact, kSm90},
      {"cvt.pack.sat.{s,u}16.s32", "u32=T,T", Convert},
      {"cvt.pack.sat.{s,u}{8,4,2}.s32.b32", "u32=s32,s32,b32", Convert},

      {"cvt{,.sat}.{f32.f16,f64.f16,f64.f32} cvt.ftz{,.sat}.{f32.f16,f64.f32}", "D=T", Convert,
       {{"cvt.f32.f16", "__half2float($0)"}, {"cvt.f32.f16", "twiddled_widen<5, 10, true>(__half_as_ushort($0))"},
        {"cvt.{f32.f16,f64.f32}", "$D($0)"}, {"cvt.f64.f16", "$D(float($0))"},
        {"cvt.sat.f32.f16", "__saturatef(__half2float($0))"}}, {}, kOrNan},
      {"cvt.{rn,rz,rm,rp}{,.ftz}{,.sat}.{f16.f32,f32.f64} cvt.{rn,rz,rm,rp}{,.sat}.f16.f64", "D=T", Convert,
       {{"cvt.r?.{f16.f32,f32.f64}", "__$t2$e_$R($0)"}, {"cvt.rn.f{16,32}.*", "$D($0)"},
        {"cvt.rn.f16.f64", "__double2half($0)"}, {"cvt.rn.f16.f32", "__ushort_as_half(twiddled_narrow<5, 10, 0x7c00>($0))"}}, {}, kOrNan},
      {"cvt.{f32.bf16,ftz.f32.bf16,f64.bf16} "
       "cvt.{rn,rz,rm,rp}.{bf16.f32,ftz.bf16.f32,bf16.f64,f16.bf16,bf16.f16}", "D=T", Convert,
       {{"cvt.f32.bf16", "__bfloat162float($0)"}, {"cvt.f64.bf16", "$D(float($0))"},
        {"cvt.f32.bf16", "twiddled_from_bfloat16($0)"}, {"cvt.rn.bf16.f32", "twiddled_bfloat16($0)"},
        {"cvt.r?.bf16.f32", "__float2bfloat16_$R($0)"}, {"cvt.rn.bf16.f{32,64}", "$D($0)"},
        {"cvt.r?.{f16.bf16,bf16.f16}", "__float2$e_$R(float($0))"}}, {}, kOrNan, kSm90},
      // ptxas takes these, though the ISA wants a rounding modifier exactly where precision is lost.
      {.forms = "cvt.{f16.bf16,bf16.f16} cvt.{rn,rz,rm,rp}.{f32.bf16,ftz.f32.bf16,f64.bf16}", .signature = "D=T",
       .meaning = Convert, .needs = kSm90, .generated = false},
      {"cvt.{rn,rz}.{relu,satfinite,relu.satfinite}.{f16,bf16}.f32", "D=T", Convert, {}, {}, kOrNan},
      {"cvt{,.rni,.rzi,.rmi,.rpi}{,.sat}.{f16.f16,f32.f32,f64.f64} cvt{,.rni,.rzi,.rmi,.rpi}.ftz{,.sat}.f32.f32 "
       "cvt{,.rni,.rzi,.rmi,.rpi}.bf16.bf16", "D=T", Convert,
       {{"cvt.rni.f{32,64}.*", "rint($0)"}, {"cvt.rzi.f{32,64}.*", "trunc($0)"}, {"cvt.rmi.f{32,64}.*", "floor($0)"},
        {"cvt.rpi.f{32,64}.*", "ceil($0)"}, {"cvt.rni.{f16,bf16}.*", "hrint($0)"}, {"cvt.rzi.{f16,bf16}.*", "htrunc($0)"},
        {"cvt.rmi.{f16,bf16}.*", "hfloor($0)"}, {"cvt.rpi.{f16,bf16}.*", "hceil($0)"},
        {"cvt.sat.f32.f32", "__saturatef($0)"}}, {}, kOrNan, kSm90},
      {"cvt.{rn,rz}{,.relu}.tf32.f32 cvt.rna{,.satfinite}.tf32.f32", "D=T", Convert, {}, {}, Certainty::kMayBeOpen, kSm90},

      {"cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", "D=T,T", Convert,
       {{"cvt.rn.f16x2.f32", "__floats2half2_rn($1, $0)"}, {"cvt.rn.f16x2.f32", "__float22half2_rn(make_float2($1, $0))"},
        {"cvt.rn.bf16x2.f32", "__floats2bfloat162_rn($1, $0)"},
        {"cvt.rn.bf16x2.f32", "__float22bfloat162_rn(make_float2($1, $0))"}}, {}, kOrNan},
      {"cvt.rn{,.relu}.satfinite.{e4m3x2,e5m2x2}.f32", "D=T,T", Convert,
       {{"cvt.rn.satfinite.*", "$D(make_float2($1, $0))"},
        {"cvt.rn.satfinite.*", "from_storage<$D>(__nv_cvt_float2_to_fp8x2(make_float2($1, $0), $S, $I))"}}, {}, kOrNan, kSm89},
      {"cvt.rn{,.relu}.satfinite.{e4m3x2,e5m2x2}.f16x2", "D=T", Convert, {{"cvt.rn.satfinite.*", "$D($0)"}}, {},
       kOrNan, kSm89},
      {"cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2}", "D=T", Convert, {{"cvt.rn.f16x2.*", "$D($0)"}}, {}, kOrNan, kSm89},
  };
}

// Casts to 8 bits or fewer saturate, unless .nosat; casts to integers truncate and clamp.
std::vector<Row> CastRows() {
  return {
      {"cast.{e4m3,e5m2}.f32", "D=T", Convert,
       {{"*", "$D($0)"}, {"*", "from_storage<$D>(__nv_cvt_float_to_fp8($0, $S, $I))"},
        {"cast.e4m3.*", "from_storage<$D>(twiddled_narrow<4, 3, 0x7e>($0))"},
        {"cast.e5m2.*", "from_storage<$D>(twiddled_narrow<5, 2, 0x7b>($0))"}},
       "mov.b32 $r0, 0; cvt.rn.satfinite.$Fx2.f32 $d, $r0, $0", kOrNan, kSm89},
      {"cast.{e4m3,e5m2}.f16", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.u32.u16 $r0, $0; cvt.rn.satfinite.$Fx2.f16x2 $d, $r0", kOrNan, kSm89},
      {"cast.{e4m3,e5m2}.bf16", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.f32.bf16 $r0, $0; cvt.rn.satfinite.$Fx2.f32 $d, $r0, $r0", kOrNan, kSm89},
      // An integer that f32 would round is far past fp8's range anyway.
      {"cast.{e4m3,e5m2}.{s,u}{8,16,32,64}", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.rn.f32.$G $r0, $0; cvt.rn.satfinite.$Fx2.f32 $d, $r0, $r0", kOrNan, kSm89},
      // Rounding to odd on the way through f32 keeps the second rounding right.
      {"cast.{e4m3,e5m2}.f64", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.rz.f32.f64 $r0, $0; cvt.f64.f32 $q0, $r0; setp.ne.f64 $p0, $q0, $0; or.b32 $r1, $r0, 1; "
       "selp.b32 $r2, $r1, $r0, $p0; cvt.rn.satfinite.$Fx2.f32 $d, $r2, $r2", kOrNan, kSm89},
      {"cast.f16.{e4m3,e5m2}", "D=T", Convert, {{"*", "$D($0)"}, {"*.e5m2", "twiddled_half_of_e5m2($0.__x)"}},
       "cvt.rn.f16x2.$Gx2 $r0, $0; cvt.u16.u32 $d, $r0", kOrNan, kSm89},
      {"cast.bf16.{e4m3,e5m2}", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.rn.f16x2.$Gx2 $r0, $0; mov.b32 {$h0, $h1}, $r0; cvt.rn.bf16.f16 $d, $h0", kOrNan, kSm90},
      {"cast.{f32,f64}.{e4m3,e5m2}", "D=T", Convert,
       {{"*", "$D($0)"}, {"cast.f32.e4m3", "twiddled_widen<4, 3, false>($0.__x)"}, {"cast.f32.e5m2", "twiddled_widen<5, 2, true>($0.__x)"}},
       "cvt.rn.f16x2.$Gx2 $r0, $0; mov.b32 {$h0, $h1}, $r0; cvt.$F.f16 $d, $h0", kOrNan, kSm89},
      {"cast.{s,u}{8,16,32,64}.{e4m3,e5m2}", "D=T", Convert, {{"*", "$D($0)"}},
       "cvt.rn.f16x2.$Gx2 $r0, $0; mov.b32 {$h0, $h1}, $r0; cvt.rzi.$F.f16 $d, $h0", Certainty::kExact, kSm89},
      {"cast.{e4m3.e5m2,e5m2.e4m3}", "D=T", Convert, {{"*", "$D(float($0))"}, {"*", "$D(__half($0))"}},
       "cvt.rn.f16x2.$Gx2 $r0, $0; cvt.rn.satfinite.$Fx2.f16x2 $d, $r0", kOrNan, kSm89},
      {"cast.bf16.{s8,u8}", "D=T", Convert, {{"*", "$D(int16_t($0))"}},
       "cvt.rn.f32.$G $r0, $0; cvt.rn.bf16.f32 $d, $r0"},
      {"cast.{s8,u8}.bf16", "D=T", Convert, {{"*", "__$t2$e_rz($0)"}},
       "cvt.f32.bf16 $r0, $0; cvt.rzi.$F.f32 $d, $r0"},

      // As in cvt, the first operand goes to the highest lane.
      {"cast.{e4m3x4,e5m2x4}.f32", "D=T,T,T,T", Convert, {{"*", "$D(make_float4($3, $2, $1, $0))"}},
       "cvt.rn.satfinite.$Ex2.f32 $h0, $2, $3; cvt.rn.satfinite.$Ex2.f32 $h1, $0, $1; mov.b32 $d, {$h0, $h1}",
       kOrNan, kSm89},
      {"cast.{e4m3x4,e5m2x4}.f16x2", "D=T,T", Convert, {{"*", "$D($1, $0)"}},
       "cvt.rn.satfinite.$Ex2.f16x2 $h0, $1; cvt.rn.satfinite.$Ex2.f16x2 $h1, $0; mov.b32 $d, {$h0, $h1}", kOrNan, kSm89},
      {"cast.{e4m3x2,e5m2x2}.bf16x2", "D=T", Convert, {{"*", "$D($0)"}},
       "mov.b32 {$h0, $h1}, $0; cvt.f32.bf16 $r0, $h0; cvt.f32.bf16 $r1, $h1; cvt.rn.satfinite.$F.f32 $d, $r1, $r0",
       kOrNan, kSm89},
      {"cast.lo.f32.{f16x2,bf16x2}", "D=T", Convert,
       {{"*", "__low2float($0)"}, {"*.f16x2", "__half22float2($0).x"}, {"*.bf16x2", "__bfloat1622float2($0).x"}},
       "mov.b32 {$h0, $h1}, $0; cvt.f32.$H $d, $h0", kOrNan},
      {"cast.hi.f32.{f16x2,bf16x2}", "D=T", Convert,
       {{"*", "__high2float($0)"}, {"*.f16x2", "__half22float2($0).y"}, {"*.bf16x2", "__bfloat1622float2($0).y"}},
       "mov.b32 {$h0, $h1}, $0; cvt.f32.$H $d, $h1", kOrNan},
      // In C++20 NVRTC takes float2(x) for an aggregate's initialiser, and refuses it.
      {"cast.lo.f32.{e4m3x2,e5m2x2}", "D=T", Convert, {{"*", "$0.operator float2().x"}},
       "cvt.rn.f16x2.$G $r0, $0; mov.b32 {$h0, $h1}, $r0; cvt.f32.f16 $d, $h0", kOrNan, kSm89},
      {"cast.hi.f32.{e4m3x2,e5m2x2}", "D=T", Convert, {{"*", "$0.operator float2().y"}},
       "cvt.rn.f16x2.$G $r0, $0; mov.b32 {$h0, $h1}, $r0; cvt.f32.f16 $d, $h1", kOrNan, kSm89},
      {"cast.hi.f32.{e4m3x4,e5m2x4}", "D=T", Convert, {{"*", "$0.operator float4().w"}},
       "mov.b32 {$h0, $h1}, $0; cvt.rn.f16x2.$Hx2 $r0, $h1; mov.b32 {$h2, $h3}, $r0; cvt.f32.f16 $d, $h3", kOrNan, kSm89},
  };
}
// clang-format on

}  // namespace warpsmith::ir
