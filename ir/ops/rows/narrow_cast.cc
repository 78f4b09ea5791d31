// Conversions of Blackwell's fp6, fp4 and ue8m0, and those that only CUDA's headers have. The
// headers convert in software where the target has no instruction.

#include "ir/ops/rows/convert.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {
namespace {

// An fp6 or fp4 whose unused high bits are not zero has no meaning.
constexpr Certainty kIfValid = Certainty::kMayBeOpen;

// clang-format off
std::vector<Row> BlackwellRows() {
  return {
      {"cvt.rn{,.relu}.satfinite.{e2m3x2,e3m2x2}.f32", "D=T,T", Convert, {{"cvt.rn.satfinite.*", "$D(make_float2($1, $0))"}}},
      // A pair of fp4 must be in a .b8 register.
      {"cvt.rn{,.relu}.satfinite.e2m1x2.f32", "D=T,T", Convert, {{"cvt.rn.satfinite.*", "$D(make_float2($1, $0))"}},
       "{ .reg .b8 pair; $O pair, $0, $1; cvt.u16.u8 $h0, pair; } mov.b16 $h1, $h0; mov.b16 $d, $h1"},
      {"cvt.rn{,.relu}.f16x2.{e2m3x2,e3m2x2}", "D=T", Convert, {{"cvt.rn.f16x2.*", "$D($0)"}}, {}, kIfValid},
      {"cvt.rn{,.relu}.f16x2.e2m1x2", "D=T", Convert, {{"cvt.rn.f16x2.*", "$D($0)"}},
       "{ .reg .b8 pair; cvt.u8.u16 pair, $0; $O $r0, pair; } mov.b32 $r1, $r0; mov.b32 $d, $r1"},
      {"cvt.{rz,rp}{,.satfinite}.ue8m0x2.f32", "D=T,T", Convert,
       {{"*", "from_storage<$D>(__nv_cvt_float2_to_e8m0x2(make_float2($1, $0), $S, $M))"},
        {"cvt.rp.satfinite.*", "$D(make_float2($1, $0))"}}},
      {"cvt.{rz,rp}{,.satfinite}.ue8m0x2.bf16x2", "D=T", Convert,
       {{"*", "from_storage<$D>(__nv_cvt_bfloat162raw_to_e8m0x2($0, $S, $M))"}, {"cvt.rp.satfinite.*", "$D($0)"}}},
      {"cvt.rn.bf16x2.ue8m0x2", "D=T", Convert, {{"*", "$D($0)"}, {"*", "$D(__nv_cvt_e8m0x2_to_bf162raw($0.__x))"}}, {}, kOrNan},
      {"cvt.{rn,rz}{,.relu}.satfinite.tf32.f32", "D=T", Convert, {}, {}, Certainty::kMayBeOpen},
  };
}

std::vector<Row> HeaderRows() {
  return {
      {"cast.{e2m3,e3m2,e2m1}.{f64,f32,f16,bf16,s16,u16,s32,u32,s64,u64}", "D=T", Convert,
       {{"*", "$D($0)"}, {"cast.e2m1.f32", "twiddled_e2m1($0)"}}},
      {"cast.rz.{e2m3,e3m2,e2m1}.{f64,f32}", "D=T", Convert, {{"*", "from_storage<$D>(__nv_cvt_$t_to_$e($0, $I, $M))"}}},
      {"cast.{f64,f32,f16,bf16,s8,u8,s16,u16,s32,u32,s64,u64}.{e2m3,e3m2,e2m1}", "D=T", Convert, {{"*", "$D($0)"}}, {}, kIfValid},
      {"cast.{e4m3x2,e5m2x2,e2m3x2,e3m2x2,e2m1x2}.f64", "D=T,T", Convert, {{"*", "$D(make_double2($1, $0))"}}, {}, kOrNan},
      {"cast.{e2m3x2,e3m2x2,e2m1x2}.{f16x2,bf16x2}", "D=T", Convert, {{"*", "$D($0)"}}},
      {"cast.{e2m3x4,e3m2x4,e2m1x4}.f32 cast.rp.ue8m0x4.f32", "D=T,T,T,T", Convert, {{"*", "$D(make_float4($3, $2, $1, $0))"}}},
      {"cast.{e4m3x4,e5m2x4,e2m3x4,e3m2x4,e2m1x4}.f64 cast.rp.ue8m0x4.f64", "D=T,T,T,T", Convert,
       {{"*", "$D(make_double4_16a($3, $2, $1, $0))"}}, {}, kOrNan},
      {"cast.{e2m3x4,e3m2x4,e2m1x4}.{f16x2,bf16x2} cast.{e4m3x4,e5m2x4}.bf16x2 cast.rp.ue8m0x4.{f16x2,bf16x2}", "D=T,T", Convert,
       {{"*", "$D($1, $0)"}}, {}, kOrNan},
      {"cast.{lo,hi}.f32.{e2m3x2,e3m2x2,e2m1x2,ue8m0x2}", "D=T", Convert,
       {{"cast.lo.*", "$0.operator float2().x"}, {"cast.hi.*", "$0.operator float2().y"}}, {}, kIfValid},
      {"cast.{lo,y,z,hi}.f32.{e2m3x4,e3m2x4,e2m1x4,ue8m0x4} cast.{lo,y,z}.f32.{e4m3x4,e5m2x4}", "D=T", Convert,
       {{"cast.lo.*", "$0.operator float4().x"}, {"cast.y.*", "$0.operator float4().y"}, {"cast.z.*", "$0.operator float4().z"}, {"cast.hi.*", "$0.operator float4().w"}},
       {}, kIfValid},

      // Overflow gives e5m2's infinity, and e4m3's NaN.
      {"cast.nosat.{e4m3,e5m2}.{f64,f32,f16,bf16}", "D=T", Convert,
       {{"*.f{32,64}", "from_storage<$D>(__nv_cvt_$t_to_fp8($0, $S, $I))"},
        {"*16", "from_storage<$D>(__nv_cvt_$traw_to_fp8($0, $S, $I))"}}, {}, kOrNan},
      {"cast.nosat.{e4m3x2,e5m2x2}.{f64,f32}", "D=T,T", Convert,
       {{"*", "from_storage<$D>(__nv_cvt_$t2_to_fp8x2(make_$t2($1, $0), $S, $I))"}}, {}, kOrNan},
      {"cast.nosat.{e4m3x2,e5m2x2}.{f16x2,bf16x2}", "D=T", Convert,
       {{"*.f16x2", "from_storage<$D>(__nv_cvt_halfraw2_to_fp8x2($0, $S, $I))"},
        {"*.bf16x2", "from_storage<$D>(__nv_cvt_bfloat16raw2_to_fp8x2($0, $S, $I))"}}, {}, kOrNan},

      {"cast.rp.ue8m0.{f64,f32,f16,bf16,s16,u16,s32,u32,s64,u64}", "D=T", Convert, {{"*", "$D($0)"}}},
      {"cast.{rz,rz.nosat,rp.nosat}.ue8m0.{f64,f32,bf16}", "D=T", Convert,
       {{"*.f{32,64}", "from_storage<$D>(__nv_cvt_$t_to_e8m0($0, $S, $M))"},
        {"*.bf16", "from_storage<$D>(__nv_cvt_bfloat16raw_to_e8m0($0, $S, $M))"}}},
      {"cast.{f64,f32,bf16}.ue8m0", "D=T", Convert, {{"*", "$D($0)"}, {"cast.f32.*", "twiddled_scale($0.__x)"}}, {}, kOrNan},
  };
}
// clang-format on

}  // namespace

std::vector<Row> NarrowCastRows() {
  std::vector<Row> rows;
  for (const auto& [needs, some] : {std::pair(Capability::kNarrowFloats, BlackwellRows()),
                                    {Capability::kNoInstruction, HeaderRows()}}) {
    for (Row row : some) {
      row.needs = needs;
      row.in_headers = true;
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace warpsmith::ir
