// The ops that CuTe DSL has operators for. routes/cute/prelude.cc has the helpers.
//
// What the DSL leaves undefined is kept out of reach: a shift past the width, a division by zero,
// and a float that its new type does not hold.

#include "ir/ops/rows/row.h"

namespace warpsmith {

// clang-format off
std::vector<Spelling> CuteSpellings() {
  return {
      {"add.{s,u}{16,32,64} add.rn.{f16,bf16,f32,f64}", "$0 + $1"},
      {"sub.{s,u}{16,32,64} sub.rn.{f16,bf16,f32,f64}", "$0 - $1"},
      {"mul.lo.{s,u}{16,32,64} mul.rn.{f16,bf16,f32,f64}", "$0 * $1"},
      {"mad.lo.*", "$0 * $1 + $2"},
      {"mul.wide.*", "$0.to($D) * $1.to($D)"},
      {"div.rn.f{32,64}", "$0 / $1"},
      // Signed, these two round one way in Python and another on the device.
      {"div.u{16,32,64}", "$0 // choose($1 == like($1, 0), like($1, 1), $1)"},
      {"rem.u{16,32,64}", "$0 % choose($1 == like($1, 0), like($1, 1), $1)"},
      {"neg.s{16,32,64}", "like($0, 0) - $0"},
      {"abs.s{16,32,64}", "choose($0 < like($0, 0), like($0, 0) - $0, $0)"},
      {"min.{s,u}{16,32,64}", "choose($0 < $1, $0, $1)"},
      {"max.{s,u}{16,32,64}", "choose($0 > $1, $0, $1)"},
      {"and.{pred,b16,b32,b64}", "$0 & $1"},
      {"or.{pred,b16,b32,b64}", "$0 | $1"},
      {"xor.{pred,b16,b32,b64}", "$0 ^ $1"},
      {"not.b{16,32,64}", "$0 ^ like($0, -1)"},
      {"not.pred", "$0 ^ like($0, 1)"},
      {"shl.b{16,32,64}", "choose($1 < like($1, $N), $0 << $1.to($T), like($0, 0))"},
      {"shr.{u,b}{16,32,64}", "choose($1 < like($1, $N), $0 >> $1.to($T), like($0, 0))"},
      {"shr.s{16,32,64}", "$0 >> choose($1 < like($1, $N), $1, like($1, $N - 1)).to($T)"},
      {"setp.{eq,ne,lt,le,gt,ge}.{s,u}{16,32,64} setp.{eq,neu,lt,le,gt,ge}.{f16,bf16,f32,f64}", "$0 $C $1"},
      {"mov.*", "$0"},
      {"selp.*", "choose($2, $0, $1)"},

      // To a wider unsigned type the DSL extends a signed value with zeros, unlike C++ and numpy.
      {"cvt.{s,u}{8,16,32,64}.u{8,16,32,64} cvt.s{8,16,32,64}.s{8,16,32,64}", "$0.to($D)"},
      {"cvt.u{8,16,32,64}.s{8,16,32,64}", "$0.to($S).to($D)"},
      // To bf16 it goes by way of f32, which would round a wider integer twice.
      {"cvt.rn.{f16,f32,f64}.{s,u}{8,16,32,64} cvt.rn.bf16.{s,u}{8,16} cast.bf16.{s,u}8", "$0.to($D)"},
      {"cvt.rzi{,.sat}.{s,u}{8,16,32,64}.{f16,bf16,f32,f64} cast.{s,u}8.bf16", "to_integer($0, $D)"},
      {"cvt.{f32.f16,f64.f16,f64.f32,f32.bf16,f64.bf16} "
       "cvt.rn.{f16.f32,f32.f64,f16.f64,bf16.f32,bf16.f64,f16.bf16,bf16.f16}", "$0.to($D)"},
      {"cast.{f16,bf16,f32}.{e4m3,e5m2}", "$0.to($D)"},
      // It saturates at run time, but not when it folds a constant, and promises neither.
      {"cast.{e4m3,e5m2}.{f16,bf16,f32}", "saturated($0.to($D), $0)"},
  };
}
// clang-format on

}  // namespace warpsmith
