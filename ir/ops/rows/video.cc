// The video instructions, with no selectors on their operands. Hopper has few of them in hardware,
// so ptxas expands them, and CUDA's SIMD intrinsics are their C++ spellings.
#include "ir/ops/rows/video.h"

#include <algorithm>

#include "ir/ops/rows/lifting.h"
#include "ir/ops/rows/row.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

// One of the lanes of `width` bits, signed if `type` is.
Int128 LaneOf(Type type, uint64_t bits, int width = 32, int lane = 0) {
  return IntegerValue(IsSigned(type) ? SignedType(width) : UnsignedType(width),
                      bits >> (lane * width));
}

Int128 Saturated(const Op& op, Int128 value, bool is_signed, int width = 32) {
  const Type type = is_signed ? SignedType(width) : UnsignedType(width);
  return op.Has(Flag::kSat) ? std::clamp(value, Lowest(type), Highest(type)) : value;
}

// The first step of an op, before anything is cut to size.
Int128 Primary(const Op& op, Int128 a, Int128 b) {
  const auto is = [&](std::string_view stem) { return op.mnemonic.starts_with(stem); };
  if (is("vadd")) return a + b;
  if (is("vsub")) return a - b;
  if (is("vabsdiff")) return std::max(a, b) - std::min(a, b);
  if (is("vmin")) return std::min(a, b);
  if (is("vmax")) return std::max(a, b);
  if (is("vavrg")) return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
  if (is("vset")) return (op.outcomes & (a == b ? kEqual : a < b ? kLess : kGreater)) != 0 ? 1 : 0;
  const int amount = static_cast<int>(op.Has(Flag::kClamp) ? std::min<Int128>(b, 32) : b & 31);
  return is("vshl") ? a << amount : a >> amount;
}

uint64_t Scalar(const Op& op, const Words& in) {
  const Int128 value =
      Saturated(op, Primary(op, LaneOf(op.operands[0], in[0]), LaneOf(op.operands[1], in[1])),
                IsSigned(op.result));
  const Int128 third = LaneOf(op.result, in[2]);  // Zero if there is none.
  if (op.Says("min")) return static_cast<uint64_t>(std::min(value, third));
  return static_cast<uint64_t>(op.Says("max") ? std::max(value, third) : value + third);
}

uint64_t Simd(const Op& op, const Words& in) {
  const int width = op.mnemonic.ends_with('4') ? 8 : 16;
  uint64_t merged = 0;
  uint64_t sum = in[2];
  for (int lane = 0; lane < 32 / width; ++lane) {
    const Int128 exact = Primary(op, LaneOf(op.operands[0], in[0], width, lane),
                                 LaneOf(op.operands[1], in[1], width, lane));
    const auto value = static_cast<uint64_t>(Saturated(op, exact, IsSigned(op.result), width));
    merged |= (value & LowMask(width)) << (lane * width);
    sum += value;
  }
  return op.Says("add") ? sum : merged;
}

// The factors say whether the result is signed.
uint64_t MultiplyAdd(const Op& op, const Words& in) {
  const bool is_signed = IsSigned(op.operands[0]) || IsSigned(op.operands[1]);
  Int128 value = (LaneOf(op.operands[0], in[0]) * LaneOf(op.operands[1], in[1])) +
                 LaneOf(is_signed ? Type::kS32 : Type::kU32, in[2]) + (op.Says("po") ? 1 : 0);
  if (op.Says("shr7")) value >>= 7;
  if (op.Says("shr15")) value >>= 15;
  return static_cast<uint64_t>(Saturated(op, value, is_signed));
}

// Operand `position` in $q0, $q1 or $q2.
std::string Widened(int position, bool is_signed) {
  return Cat(is_signed ? "cvt.s64.s32" : "cvt.u64.u32", " $q", position, ", $", position, "; ");
}

// From $q4 to $r0.
std::string Narrowed(const Op& op, bool from_signed, bool to_signed) {
  if (!op.Has(Flag::kSat)) return "cvt.u32.u64 $r0, $q4; ";
  const char* type = from_signed ? "s64" : "u64";
  return Cat("max.", type, " $q5, $q4, ", to_signed ? "-2147483648" : "0", "; min.", type,
             " $q6, $q5, ", to_signed ? "2147483647" : "4294967295", "; cvt.u32.u64 $r0, $q6; ");
}

// The SIMD forms take no constants.
constexpr std::string_view kInRegisters =
    "mov.b32 $r0, $0; mov.b32 $r1, $1; mov.b32 $r2, $2; $O $d, $r0, $r1, $r2";

}  // namespace

std::string WrittenOut(const Op& op) {
  if (!op.mnemonic.starts_with('v')) return "";
  const bool a_signed = IsSigned(op.operands[0]);
  const bool b_signed = IsSigned(op.operands[1]);
  std::string code = Widened(0, a_signed) + Widened(1, b_signed);
  const int scale = op.Says("shr7") ? 7 : op.Says("shr15") ? 15 : 0;
  if (op.mnemonic == "vmad" && !(a_signed && b_signed) && (scale > 0 || op.Has(Flag::kSat))) {
    const bool is_signed = a_signed || b_signed;
    return Cat(code, Widened(2, is_signed), "mad.lo.s64 $q3, $q0, $q1, $q2; ",
               op.Says("po") ? "add.s64 $q3, $q3, 1; " : "", is_signed ? "shr.s64" : "shr.u64",
               " $q4, $q3, ", scale, "; ", Narrowed(op, is_signed, is_signed), "mov.b32 $d, $r0");
  }
  if (!op.Has(Flag::kSat) || IsSigned(op.result)) return "";
  if (op.mnemonic == "vabsdiff") {
    code += "sub.s64 $q3, $q0, $q1; abs.s64 $q4, $q3; ";
  } else if (op.mnemonic == "vadd" || op.mnemonic == "vsub") {
    Append(code, op.mnemonic.substr(1), ".s64 $q4, $q0, $q1; ");
  } else {
    return "";
  }
  code += Narrowed(op, true, false);
  for (const char* second : {"add", "min", "max"}) {
    if (op.Says(second)) return Cat(code, second, ".u32 $d, $r0, $2");
  }
  return code + "mov.b32 $d, $r0";
}

// clang-format off
// The ISA gives the value between two steps 33 bits in one place and 34 in another, so forms whose
// result would depend on that are left out.
std::vector<Row> VideoRows() {
  const std::vector<Spelling> of_pairs = {
      {"vadd2.u32.u32.u32", "__vadd2($0, $1)"}, {"vsub2.u32.u32.u32", "__vsub2($0, $1)"},
      {"vadd2.s32.s32.s32.sat", "$D(__vaddss2($0, $1))"}, {"vadd2.u32.u32.u32.sat", "__vaddus2($0, $1)"},
      {"vsub2.s32.s32.s32.sat", "$D(__vsubss2($0, $1))"}, {"vsub2.u32.u32.u32.sat", "__vsubus2($0, $1)"},
      {"vavrg2.u32.u32.u32", "__vavgu2($0, $1)"},
      {"vabsdiff2.s32.s32.s32", "$D(__vabsdiffs2($0, $1))"}, {"vabsdiff2.u32.u32.u32", "__vabsdiffu2($0, $1)"},
      {"vabsdiff2.u32.u32.u32.add", "(__vsadu2($0, $1) + $2)"}};
  const std::vector<Spelling> of_quads = {
      {"vadd4.u32.u32.u32", "__vadd4($0, $1)"}, {"vsub4.u32.u32.u32", "__vsub4($0, $1)"},
      {"vadd4.s32.s32.s32.sat", "$D(__vaddss4($0, $1))"}, {"vadd4.u32.u32.u32.sat", "__vaddus4($0, $1)"},
      {"vsub4.s32.s32.s32.sat", "$D(__vsubss4($0, $1))"}, {"vsub4.u32.u32.u32.sat", "__vsubus4($0, $1)"},
      {"vavrg4.u32.u32.u32", "__vavgu4($0, $1)"},
      {"vabsdiff4.s32.s32.s32", "$D(__vabsdiffs4($0, $1))"}, {"vabsdiff4.u32.u32.u32", "__vabsdiffu4($0, $1)"},
      {"vmin4.s32.s32.s32", "$D(__vmins4($0, $1))"}, {"vmin4.u32.u32.u32", "__vminu4($0, $1)"},
      {"vmax4.s32.s32.s32", "$D(__vmaxs4($0, $1))"}, {"vmax4.u32.u32.u32", "__vmaxu4($0, $1)"},
      {"vabsdiff4.u32.u32.u32.add", "(__vsadu4($0, $1) + $2)"}};
  const std::vector<Spelling> of_comparisons = {
      {"vset2.u32.u32.eq", "__vseteq2($0, $1)"}, {"vset2.s32.s32.lt", "__vsetlts2($0, $1)"},
      {"vset2.u32.u32.ge", "__vsetgeu2($0, $1)"}, {"vset2.s32.s32.gt", "(__vcmpgts2($0, $1) & 0x10001)"},
      {"vset4.u32.u32.ne", "__vsetne4($0, $1)"}, {"vset4.s32.s32.le", "__vsetles4($0, $1)"},
      {"vset4.u32.u32.gt", "__vsetgtu4($0, $1)"}, {"vset4.u32.u32.lt", "(__vcmpltu4($0, $1) & 0x1010101)"}};
  return {
      {"v{add,sub,absdiff,min,max}.{s,u}32.{s,u}32.{s,u}32{,.sat} "
       "vsh{l,r}.{s,u}32.{s,u}32.u32.{clamp,wrap} vshr.{s,u}32.{s,u}32.u32.sat.{clamp,wrap}", "D=M,T", kWhole<Scalar>},
      {"v{add,sub,absdiff,min,max}.{s,u}32.{s,u}32.{s,u}32.{add,sat.add,sat.min,sat.max} "
       "vsh{l,r}.{s,u}32.{s,u}32.u32.{clamp,wrap}.add", "D=M,T,D", kWhole<Scalar>},
      {"vset.{s,u}32.{s,u}32.{eq,ne,lt,le,gt,ge}", "u32=D,T", kWhole<Scalar>},
      {"vmad.{s,u}32.{s,u}32.{s,u}32{,.po}{,.sat}{,.shr7,.shr15}", "D=M,T,D", kWhole<MultiplyAdd>},
      {"v{add,sub,avrg,absdiff,min,max}2.{s,u}32.{s,u}32.{s,u}32{,.sat,.add}", "D=M,T,D", kWhole<Simd>,
       of_pairs, kInRegisters},
      {"v{add,sub,avrg,absdiff,min,max}4.{s,u}32.{s,u}32.{s,u}32{,.sat,.add}", "D=M,T,D", kWhole<Simd>,
       of_quads, kInRegisters},
      {"vset{2,4}.{s,u}32.{s,u}32.{eq,ne,lt,le,gt,ge}{,.add}", "u32=D,T,u32", kWhole<Simd>,
       of_comparisons, kInRegisters},
  };
}
// clang-format on

}  // namespace warpsmith::ir
