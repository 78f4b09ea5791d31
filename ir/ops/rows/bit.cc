// Logic, shifts and bit fields.

#include <algorithm>
#include <bit>

#include "ir/ops/rows/lifting.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {
namespace {

// Each result bit is looked up in `table` by one bit of each operand. It stays known when every
// choice for the open operand bits gives the same.
Value LookUp(const Op& op, const Value* in, int operands, uint64_t table) {
  uint64_t bits = 0;
  uint64_t may_be_one = 0;
  uint64_t may_be_zero = 0;
  for (int entry = 0; entry < (1 << operands); ++entry) {
    uint64_t chosen = LowMask(Bits(op.type));
    uint64_t possible = chosen;
    for (int i = 0; i < operands; ++i) {
      const uint64_t matches = ((entry >> (operands - 1 - i)) & 1) != 0 ? in[i].bits : ~in[i].bits;
      chosen &= matches;
      possible &= matches | in[i].open;
    }
    const bool one = ((table >> entry) & 1) != 0;
    if (one) bits |= chosen;
    (one ? may_be_one : may_be_zero) |= possible;
  }
  return {bits, may_be_one & may_be_zero};
}

template <uint64_t Table, int Operands = 2>
Value Logic(const Op& op, const Value* in) {
  // An xor with zero leaves a NaN a NaN.
  if (in[0].open != 0 && op.mnemonic == "xor" && (in[1].bits | in[1].open) == 0) return in[0];
  return LookUp(op, in, Operands, Table);
}

Value Logic3(const Op& op, const Value* in) { return LookUp(op, in, 3, in[3].bits); }

uint64_t LogicalNot(const Op& /*op*/, const Words& in) { return in[0] == 0 ? 1 : 0; }
uint64_t ShiftLeft(const Op& /*op*/, const Words& in) { return in[1] >= 64 ? 0 : in[0] << in[1]; }

uint64_t ShiftRight(const Op& op, const Words& in) {
  return static_cast<uint64_t>(IntegerValue(op.type, in[0]) >> std::min<uint64_t>(in[1], 64));
}

uint64_t Amount(const Op& op, uint64_t operand) {
  return op.Has(Flag::kClamp) ? std::min<uint64_t>(operand, 32) : operand & 31;
}

uint64_t Funnel(const Op& op, const Words& in) {
  const uint64_t both = (in[1] << 32) | in[0];
  return op.Has(Flag::kLeft) ? (both << Amount(op, in[2])) >> 32 : both >> Amount(op, in[2]);
}

uint64_t Permute(const Op& /*op*/, const Words& in) {
  const uint64_t both = (in[1] << 32) | in[0];
  uint64_t result = 0;
  for (int i = 0; i < 4; ++i) {
    const uint64_t selector = in[2] >> (4 * i);
    uint64_t byte = (both >> (8 * (selector & 7))) & 0xff;
    if ((selector & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << (8 * i);
  }
  return result;
}

// A mode stands for four selectors, of which the low bits of the last operand choose one.
uint64_t PermuteByMode(const Op& op, const Words& in) {
  constexpr auto kModes =
      std::to_array<std::pair<std::string_view, uint64_t>>({{"f4e", 0x6543'5432'4321'3210},
                                                            {"b4e", 0x0123'7012'6701'5670},
                                                            {"rc8", 0x3333'2222'1111'0000},
                                                            {"ecl", 0x3333'3222'3211'3210},
                                                            {"ecr", 0x3210'2210'1110'0000},
                                                            {"rc16", 0x3232'1010'3232'1010}});
  const auto* mode =
      std::ranges::find_if(kModes, [&](const auto& one) { return op.Says(one.first); });
  return Permute(op, {in[0], in[1], mode->second >> (16 * (in[2] & 3))});
}

uint64_t CountOnes(const Op& /*op*/, const Words& in) { return std::popcount(in[0]); }
uint64_t LeadingZeros(const Op& op, const Words& in) {
  return std::countl_zero(in[0]) - (64 - Bits(op.type));
}

uint64_t Reverse(const Op& op, const Words& in) {
  uint64_t result = 0;
  for (int i = 0; i < Bits(op.type); ++i) result = (result << 1) | ((in[0] >> i) & 1);
  return result;
}

uint64_t FindHighest(const Op& op, const Words& in) {
  const Int128 value = IntegerValue(op.type, in[0]);
  const int position = 63 - std::countl_zero(static_cast<uint64_t>(value < 0 ? ~value : value));
  return position >= 0 && op.Has(Flag::kShiftAmount) ? Bits(op.type) - 1 - position : position;
}

uint64_t Field(const Op& op, uint64_t bits, uint64_t position, uint64_t length) {
  if (length == 0) return 0;
  const auto shifted =
      static_cast<uint64_t>(IntegerValue(op.type, bits) >> std::min<uint64_t>(position, 64));
  const int width = static_cast<int>(std::min<uint64_t>(length, 64));
  return IsSigned(op.type) ? static_cast<uint64_t>(SignExtend(shifted, width))
                           : shifted & LowMask(width);
}

uint64_t Extract(const Op& op, const Words& in) {
  return Field(op, in[0], in[1] & 0xff, in[2] & 0xff);
}
uint64_t ExtendField(const Op& op, const Words& in) {
  return Field(op, in[0], 0, Amount(op, in[1]));
}

uint64_t Insert(const Op& /*op*/, const Words& in) {
  const uint64_t position = in[2] & 0xff;
  if (position >= 64) return in[1];
  const uint64_t mask = LowMask(static_cast<int>(in[3] & 0xff)) << position;
  return (in[1] & ~mask) | ((in[0] << position) & mask);
}

uint64_t Mask(const Op& op, const Words& in) {
  return LowMask(static_cast<int>(Amount(op, in[1]))) << Amount(op, in[0]);
}

// The place of the nth set bit from `base`, upwards or downwards. `base` itself counts.
Value FindNthSet(const Op& /*op*/, const Value* in) {
  const uint64_t base = in[1].bits;
  const int64_t nth = SignExtend(in[2].bits, 32);
  const uint64_t open = (in[0].open | in[1].open | in[2].open) != 0 || base > 31 ? LowMask(32) : 0;
  int64_t left = std::max<int64_t>(std::abs(nth), 1);
  for (uint64_t place = base; place < 32; place += nth < 0 ? -1 : 1) {
    left -= static_cast<int64_t>((in[0].bits >> place) & 1);
    if (left == 0) return {place, open};
    if (nth == 0) break;
  }
  return {LowMask(32), open};
}

}  // namespace

// clang-format off
std::vector<Row> BitRows() {
  return {
      {"and.b{16,32,64}", "T=T,T", kInlined<Logic<0b1000>>, {{"*", "$T($0 & $1)"}}},
      {"or.b{16,32,64}", "T=T,T", kInlined<Logic<0b1110>>, {{"*", "$T($0 | $1)"}}},
      {"xor.b{16,32,64}", "T=T,T", kInlined<Logic<0b0110>>, {{"*", "$T($0 ^ $1)"}}},
      {"not.b{16,32,64}", "T=T", kInlined<Logic<0b01, 1>>, {{"*", "$T(~$0)"}}},
      {"and.pred", "T=T,T", kInlined<Logic<0b1000>>, {{"*", "($0 && $1)"}, {"*", "bool($0 & $1)"}}},
      {"or.pred", "T=T,T", kInlined<Logic<0b1110>>, {{"*", "($0 || $1)"}, {"*", "bool($0 | $1)"}}},
      {"xor.pred", "T=T,T", kInlined<Logic<0b0110>>, {{"*", "($0 != $1)"}}},
      {"not.pred", "T=T", kInlined<Logic<0b01, 1>>, {{"*", "!$0"}}},
      {"cnot.b{16,32,64}", "T=T", kWhole<LogicalNot>, {{"*", "$T($0 == 0)"}}},
      {"lop3.b32", "T=T,T,T,#", Logic3},
      {"shl.b{16,32,64}", "T=T,u32", kMoving<ShiftLeft>, {{"*", "($1 < $N ? $T($U($0) << $1) : $T(0))"}}},
      {"shr.{s,u,b}{16,32,64}", "T=T,u32", kMoving<ShiftRight>,
       {{"shr.{u,b}*", "($1 < $N ? $T($0 >> $1) : $T(0))"}, {"shr.s*", "$T($0 >> min($1, $Nu - 1))"}}},
      {"shf.{l,r}.{wrap,clamp}.b32", "T=T,T,u32", kMoving<Funnel, 2>,
       {{"*.l.wrap.*", "__funnelshift_l($0, $1, $2)"}, {"*.l.clamp.*", "__funnelshift_lc($0, $1, $2)"},
        {"*.r.wrap.*", "__funnelshift_r($0, $1, $2)"}, {"*.r.clamp.*", "__funnelshift_rc($0, $1, $2)"},
        {"*.r.wrap.*", "$T((uint64_t($1) << 32 | $0) >> ($2 & 31))"}}},
      {"prmt.b32", "T=T,T,T", kMoving<Permute, 2>},
      {"prmt.b32.{f4e,b4e,rc8,ecl,ecr,rc16}", "T=T,T,T", kMoving<PermuteByMode, 2>},
      // __byte_perm reads three bits of each selector, so it cannot replicate a sign.
      {"byteperm.b32", "T=T,T,T", nullptr, {{"*", "__byte_perm($0, $1, $2)"}},
       "and.b32 $r0, $2, 0x7777; prmt.b32 $d, $0, $1, $r0"},
      {"popc.b{32,64}", "u32=T", kWhole<CountOnes>, {{"*32", "$D(__popc($0))"}, {"*64", "$D(__popcll($0))"}}},
      {"clz.b{32,64}", "u32=T", kWhole<LeadingZeros>,
       {{"*32", "$D(__clz(int32_t($0)))"}, {"*64", "$D(__clzll(int64_t($0)))"}}},
      {"brev.b{32,64}", "T=T", kMoving<Reverse>, {{"*32", "__brev($0)"}, {"*64", "__brevll($0)"}}},
      {"bfind{,.shiftamt}.{s,u}{32,64}", "u32=T", kWhole<FindHighest>,
       {{"bfind.u32", "$D(31 - __clz(int32_t($0)))"}, {"bfind.u64", "$D(63 - __clzll(int64_t($0)))"}}},
      // The ISA restricts the base to 0..31, so the generator masks it.
      {.forms = "fns.b32", .signature = "T=T,T,s32", .meaning = FindNthSet, .generated = false},
      {"nthset.b32", "T=T,T,s32", nullptr, {{"*", "__fns($0, $1 & 31, $2 % 8)"}},
       "and.b32 $r0, $1, 31; rem.s32 $r1, $2, 8; fns.b32 $d, $0, $r0, $r1"},
      // The ISA restricts a field's position and length to 0..255, so the generator masks them.
      {.forms = "bfe.{s,u}{32,64}", .signature = "T=T,u32,u32", .meaning = kMoving<Extract>, .generated = false},
      {.forms = "bfi.b{32,64}", .signature = "T=T,T,u32,u32", .meaning = kMoving<Insert, 2>, .generated = false},
      {"extract.{s,u}{32,64}", "T=T,u32,u32", nullptr,
       {{"extract.u*", "$T($0 >> ($1 & ($N - 1)) & (($T(1) << ($2 & ($N - 1))) - 1))"}, {"*", ""}},
       "and.b32 $r0, $1, $N-1; and.b32 $r1, $2, $N-1; bfe.$G $d, $0, $r0, $r1"},
      {"insert.b{32,64}", "T=T,T,u32,u32", nullptr,
       {{"*", "insert_bits($0, $1, $2 & ($N - 1), $3 & ($N - 1))"}, {"*", ""}},
       "and.b32 $r0, $2, $N-1; and.b32 $r1, $3, $N-1; bfi.$G $d, $0, $1, $r0, $r1"},
      {"szext.{clamp,wrap}.{s,u}32", "T=T,u32", kMoving<ExtendField>,
       {{"*.wrap.u32", "($0 & ((1u << ($1 & 31)) - 1))"}}},
      {"bmsk.{clamp,wrap}.b32", "T=T,T", kWhole<Mask>, {{"*.wrap.*", "(((1u << ($1 & 31)) - 1) << ($0 & 31))"}}},
  };
}
// clang-format on

}  // namespace warpsmith::ir
