// Integer arithmetic. The C++ spellings compute in unsigned types wherever signed could overflow.

#include <algorithm>

#include "ir/ops/lifting.h"
#include "ir/ops/row.h"

namespace warpsmith {
namespace {

Int128 ValueOf(const Op& op, uint64_t bits) { return IntegerValue(Element(op.type), bits); }

uint64_t Finish(const Op& op, Int128 value) {
  if (op.Has(Flag::kSat)) value = std::clamp(value, Lowest(op.type), Highest(op.type));
  if (op.Has(Flag::kRelu)) value = std::max<Int128>(value, 0);
  return static_cast<uint64_t>(value);
}

uint64_t Sum(const Op& op, const Words& in) {
  return Finish(op, ValueOf(op, in[0]) + ValueOf(op, in[1]));
}

uint64_t Difference(const Op& op, const Words& in) {
  return Finish(op, ValueOf(op, in[0]) - ValueOf(op, in[1]));
}

// mul and mad alike: an absent addend is zero.
uint64_t Product(const Op& op, const Words& in) {
  Uint128 product =
      static_cast<Uint128>(ValueOf(op, in[0])) * static_cast<Uint128>(ValueOf(op, in[1]));
  if (op.Has(Flag::kHi)) product >>= Bits(op.type);
  return Finish(
      op, IntegerValue(op.result, static_cast<uint64_t>(product)) + IntegerValue(op.result, in[2]));
}

uint64_t Product24(const Op& op, const Words& in) {
  const auto low24 = [&](uint64_t bits) {
    return IsSigned(op.type) ? SignExtend(bits, 24) : static_cast<int64_t>(bits & LowMask(24));
  };
  const int64_t product = (low24(in[0]) * low24(in[1])) >> (op.Has(Flag::kHi) ? 16 : 0);
  return Finish(op, ValueOf(op, product) + ValueOf(op, in[2]));
}

uint64_t AbsoluteDifference(const Op& op, const Words& in) {
  const Int128 difference = ValueOf(op, in[0]) - ValueOf(op, in[1]);
  return static_cast<uint64_t>(difference < 0 ? -difference : difference) + in[2];
}

uint64_t Negative(const Op& /*op*/, const Words& in) { return -in[0]; }
uint64_t Absolute(const Op& op, const Words& in) { return ValueOf(op, in[0]) < 0 ? -in[0] : in[0]; }

uint64_t Minimum(const Op& op, const Words& in) {
  return Finish(op, std::min(ValueOf(op, in[0]), ValueOf(op, in[1])));
}

uint64_t Maximum(const Op& op, const Words& in) {
  return Finish(op, std::max(ValueOf(op, in[0]), ValueOf(op, in[1])));
}

// Division truncates, as NVVM relies on. By zero, or of the lowest integer by -1, it is open.
template <bool Remainder>
Value Division(const Op& op, const Value* in) {
  const uint64_t mask = LowMask(Bits(op.type));
  const Int128 a = ValueOf(op, in[0].bits);
  const Int128 b = ValueOf(op, in[1].bits);
  if (b == 0) return {mask, mask};
  const bool open = (in[0].open | in[1].open) != 0 || a / b > Highest(op.type);
  return {static_cast<uint64_t>(Remainder ? a % b : a / b) & mask, open ? mask : 0};
}

// dp4a multiplies four bytes by four bytes; dp2a, two halves by two bytes.
template <int Terms>
uint64_t DotProduct(const Op& op, const Words& in) {
  constexpr int kWidth = 32 / Terms;
  const Type left = IsSigned(op.operands[0]) ? SignedType(kWidth) : UnsignedType(kWidth);
  const Type right = IsSigned(op.operands[1]) ? Type::kS8 : Type::kU8;
  const uint64_t bytes = op.Has(Flag::kHi) ? in[1] >> 16 : in[1];
  Int128 sum = in[2];
  for (int i = 0; i < Terms; ++i) {
    sum += IntegerValue(left, in[0] >> (i * kWidth)) * IntegerValue(right, bytes >> (i * 8));
  }
  return static_cast<uint64_t>(sum);
}

}  // namespace

// clang-format off
std::vector<Row> IntegerRows() {
  return {
      {"add.{s,u}{16,32,64}", "T=T,T", kWhole<Sum>, {{"*", "$T($U($0) + $U($1))"}}},
      {"sub.{s,u}{16,32,64}", "T=T,T", kWhole<Difference>, {{"*", "$T($U($0) - $U($1))"}}},
      {"add.sat.s32", "T=T,T", kWhole<Sum>, {{"*", "clamp_to<$T>(int64_t($0) + $1)"}, {"*", ""}}},
      {"sub.sat.s32", "T=T,T", kWhole<Difference>, {{"*", "clamp_to<$T>(int64_t($0) - $1)"}, {"*", ""}}},
      {"mul.lo.{s,u}{16,32,64}", "T=T,T", kWhole<Product>, {{"*", "$T($U($0) * $U($1))"}}},
      {"mul.hi.{s,u}{16,32,64}", "T=T,T", kWhole<Product>,
       {{"*.s16", "$T((int32_t($0) * $1) >> 16)"}, {"*.u16", "$T((uint32_t($0) * $1) >> 16)"},
        {"*.s32", "__mulhi($0, $1)"}, {"*.s32", "$T((int64_t($0) * $1) >> 32)"},
        {"*.u32", "__umulhi($0, $1)"}, {"*.u32", "$T((uint64_t($0) * $1) >> 32)"},
        {"*.s64", "__mul64hi($0, $1)"}, {"*.u64", "__umul64hi($0, $1)"}}},
      {"mul.wide.{s,u}{16,32}", "W=T,T", kWhole<Product>, {{"*", "$D($0) * $D($1)"}}},
      {"mad.lo.{s,u}{16,32,64}", "T=T,T,T", kWhole<Product>, {{"*", "$T($U($0) * $U($1) + $U($2))"}}},
      {"mad.hi.{s,u}{16,32,64} mad.hi.sat.s32", "T=T,T,T", kWhole<Product>,
       {{"*.s16", "$T(((int32_t($0) * $1) >> 16) + $2)"}, {"*.u16", "$T(((uint32_t($0) * $1) >> 16) + $2)"},
        {"mad.hi.s32", "$T($U(__mulhi($0, $1)) + $U($2))"}, {"*.u32", "__umulhi($0, $1) + $2"},
        {"*.s64", "$T($U(__mul64hi($0, $1)) + $U($2))"}, {"*.u64", "__umul64hi($0, $1) + $2"}}},
      {"mad.wide.{s,u}{16,32}", "W=T,T,W", kWhole<Product>,
       {{"*16", "$D(uint32_t($D($0) * $D($1)) + uint32_t($2))"},
        {"*32", "$D(uint64_t($D($0) * $D($1)) + uint64_t($2))"}}},
      {"mul24.{lo,hi}.{s,u}32", "T=T,T", kWhole<Product24>,
       {{"*.lo.s32", "__mul24($0, $1)"}, {"*.lo.u32", "__umul24($0, $1)"}}},
      {"mad24.{lo,hi}.{s,u}32 mad24.hi.sat.s32", "T=T,T,T", kWhole<Product24>,
       {{"*.lo.s32", "$T($U(__mul24($0, $1)) + $U($2))"}, {"*.lo.u32", "__umul24($0, $1) + $2"}}},
      {"sad.{s,u}{16,32,64}", "T=T,T,T", kWhole<AbsoluteDifference>,
       {{"*", "$T($U($2) + ($0 < $1 ? $U($1) - $U($0) : $U($0) - $U($1)))"},
        {"*.s32", "$T(__sad($0, $1, $U($2)))"}, {"*.u32", "__usad($0, $1, $2)"}}},
      {"neg.s{16,32,64}", "T=T", kWhole<Negative>, {{"*", "$T(0 - $U($0))"}}},
      {"abs.s{16,32,64}", "T=T", kWhole<Absolute>,
       {{"*", "($0 < 0 ? $T(0 - $U($0)) : $0)"}, {"*.s16", "$T(abs(int32_t($0)))"}}},
      {"min.{s,u}{16,32,64}", "T=T,T", kWhole<Minimum>,
       {{"*", "($0 < $1 ? $0 : $1)"}, {"*{32,64}", "min($0, $1)"}}},
      {"max.{s,u}{16,32,64}", "T=T,T", kWhole<Maximum>,
       {{"*", "($0 > $1 ? $0 : $1)"}, {"*{32,64}", "max($0, $1)"}}},
      {.forms = "div.{s,u}{16,32,64}", .signature = "T=T,T", .meaning = Division<false>,
       .cuda = {{"*", "(can_divide($0, $1) ? $T($0 / $1) : $T(0))"}}, .certainty = Certainty::kMayBeOpen},
      // The ISA lets the remainder of a negative number depend on how division rounds.
      {.forms = "rem.{s,u}{16,32,64}", .signature = "T=T,T", .meaning = Division<true>,
       .cuda = {{"*", "(can_divide($0, $1) ? $T($0 % $1) : $T(0))"}}, .certainty = Certainty::kMayBeOpen},
      {"dp4a.{s,u}32.{s,u}32", "u32=D,T,u32", kWhole<DotProduct<4>>,
       {{"*.s32.s32", "$D(__dp4a($0, $1, int32_t($2)))"}, {"*.u32.u32", "__dp4a($0, $1, $2)"}}},
      {"dp2a.{lo,hi}.{s,u}32.{s,u}32", "u32=D,T,u32", kWhole<DotProduct<2>>,
       {{"*.lo.s32.s32", "$D(__dp2a_lo($0, $1, int32_t($2)))"}, {"*.lo.u32.u32", "__dp2a_lo($0, $1, $2)"},
        {"*.hi.s32.s32", "$D(__dp2a_hi($0, $1, int32_t($2)))"}, {"*.hi.u32.u32", "__dp2a_hi($0, $1, $2)"}}},
      {.forms = "add.{s,u}16x2", .signature = "T=T,T", .meaning = PerLane<WholeValue<Sum>>,
       .cuda = {{"*", "__vadd2($0, $1)"}}, .min_arch = 90},
      {.forms = "min.{s,u}16x2 min.relu.{s16x2,s32}", .signature = "T=T,T", .meaning = PerLane<WholeValue<Minimum>>,
       .cuda = {{"min.s16x2", "__vmins2($0, $1)"}, {"min.u16x2", "__vminu2($0, $1)"},
                {"*.relu.s16x2", "__vimin_s16x2_relu($0, $1)"}, {"*.relu.s32", "__vimin_s32_relu($0, $1)"}},
       .min_arch = 90},
      {.forms = "max.{s,u}16x2 max.relu.{s16x2,s32}", .signature = "T=T,T", .meaning = PerLane<WholeValue<Maximum>>,
       .cuda = {{"max.s16x2", "__vmaxs2($0, $1)"}, {"max.u16x2", "__vmaxu2($0, $1)"},
                {"*.relu.s16x2", "__vimax_s16x2_relu($0, $1)"}, {"*.relu.s32", "__vimax_s32_relu($0, $1)"}},
       .min_arch = 90},
      // Hopper has one instruction for each of these pairs.
      {.forms = "addthen.{min,max}.{s,u}{32,16x2}", .signature = "T=T,T,T",
       .cuda = {{"*.min.u32", "__viaddmin_u32($0, $1, $2)"}, {"*.max.u32", "__viaddmax_u32($0, $1, $2)"},
                {"*.min.u16x2", "__viaddmin_u16x2($0, $1, $2)"}, {"*.max.s16x2", "__viaddmax_s16x2($0, $1, $2)"}},
       .ptx = "add.$G $r0, $0, $1; $X.$G $d, $r0, $2", .min_arch = 90},
      {.forms = "thenrelu.{add.min,add.max,min.min,max.max}.s{32,16x2}", .signature = "T=T,T,T",
       .cuda = {{"*.max.max.s32", "__vimax3_s32_relu($0, $1, $2)"}, {"*.min.min.s32", "__vimin3_s32_relu($0, $1, $2)"},
                {"*.max.max.s16x2", "__vimax3_s16x2_relu($0, $1, $2)"},
                {"*.add.min.s16x2", "__viaddmin_s16x2_relu($0, $1, $2)"}},
       .ptx = "$X.$G $r0, $0, $1; $Y.relu.$G $d, $r0, $2", .min_arch = 90},
  };
}
// clang-format on

}  // namespace warpsmith
