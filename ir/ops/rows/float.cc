// Floating-point arithmetic. With --fmad=true, ptxas may fuse the forms that name no rounding.

#include <algorithm>

#include "ir/ops/rows/lifting.h"
#include "ir/ops/rows/row.h"

namespace warpsmith::ir {
namespace {

using Reals = std::array<Real, kMaxOperands>;

// Rounds `real` to the scalar float `type`, with the op's .sat and .relu.
Value RoundResult(const Op& op, Type type, const Real& real) {
  const FloatFormat& format = Format(type);
  if (real.kind == Real::kNan) return op.Has(Flag::kSat) ? Value{} : SomeNan(type);
  uint64_t bits = Encode(format, real, op.rounding);
  if (real.negative && (op.Has(Flag::kSat) || op.Has(Flag::kRelu))) bits = 0;
  if (op.Has(Flag::kSat)) bits = std::min(bits, format.one());
  return {bits};
}

template <Real (*Function)(const Op&, const Reals&)>
Value Scalar(const Op& op, const Value* in) {
  const Type type = Element(op.type);
  const FloatFormat& format = Format(type);
  Reals reals;
  bool uncertain = false;
  for (int i = 0; i < op.arity(); ++i) {
    reals[i] = Decode(format, op.Has(Flag::kFtz) ? format.Flush(in[i].bits) : in[i].bits);
    uncertain = uncertain || IsUncertain(in[i], type);
  }
  const Real exact = Function(op, reals);
  Value result = RoundResult(op, type, exact);
  if (op.Has(Flag::kFtz) && exact.kind == Real::kFinite) {
    result.bits = format.Flush(result.bits);
    // The ISA does not say whether a result that rounds up to the least normal is flushed.
    if ((result.bits & format.nan()) == format.min_normal() &&
        (Encode(format, exact, Rounding::kTowardZero) & format.nan()) < format.min_normal()) {
      result.open = format.min_normal();
    }
  }
  return uncertain ? Value{result.bits, LowMask(Bits(type))} : result;
}

template <Real (*Function)(const Op&, const Reals&)>
constexpr Meaning kRounded = PerLane<Scalar<Function>>;

Real Sum(const Op& op, const Reals& in) { return Add(in[0], in[1], op.rounding); }
Real Difference(const Op& op, const Reals& in) { return Add(in[0], Negate(in[1]), op.rounding); }
Real Product(const Op& /*op*/, const Reals& in) { return Multiply(in[0], in[1]); }
Real Fused(const Op& op, const Reals& in) {
  return Add(Multiply(in[0], in[1]), in[2], op.rounding);
}
Real Quotient(const Op& /*op*/, const Reals& in) { return Divide(in[0], in[1]); }
Real Reciprocal(const Op& /*op*/, const Reals& in) { return Divide(FromInteger(1), in[0]); }
Real Root(const Op& /*op*/, const Reals& in) { return SquareRoot(in[0]); }
Real Negative(const Op& /*op*/, const Reals& in) { return Negate(in[0]); }
Real Absolute(const Op& /*op*/, const Reals& in) { return in[0].negative ? Negate(in[0]) : in[0]; }

template <bool Larger>
Real Extreme(const Op& op, const Reals& in) {
  Real a = in[0];
  Real b = in[1];
  if (op.Has(Flag::kXorSign)) a.negative = b.negative = false;
  Real result;
  if (a.kind == Real::kNan || b.kind == Real::kNan) {
    result = (a.kind == Real::kNan) == op.Has(Flag::kNan) ? a : b;
  } else {
    const FloatFormat& format = Format(op.type);
    const bool less =
        format.Rank(Encode(format, a, op.rounding)) < format.Rank(Encode(format, b, op.rounding));
    result = less == Larger ? b : a;
  }
  if (op.Has(Flag::kXorSign)) result.negative = in[0].negative != in[1].negative;
  return result;
}

template <bool Larger>
Value ScalarExtreme(const Op& op, const Value* in) {
  Value result = Scalar<Extreme<Larger>>(op, in);
  // .xorsign reads the sign of a NaN operand too, and that may be open.
  if (op.Has(Flag::kXorSign)) result.open |= (in[0].open | in[1].open) & Format(op.type).sign_bit();
  return result;
}

// The sign comes from the first operand.
Value CopySign(const Op& op, const Value* in) {
  const uint64_t sign = Format(op.type).sign_bit();
  if (IsSurelyNan(in[1], op.type)) return SomeNan(op.type);
  const uint64_t bits = (in[0].bits & sign) | (in[1].bits & ~sign);
  return {bits, in[1].open != 0 ? LowMask(Bits(op.type)) : in[0].open & sign};
}

}  // namespace

// clang-format off
std::vector<Row> FloatRows() {
  return {
      {"add{.rn,.rz,.rm,.rp,}{,.ftz}{,.sat}.f32 add{.rn,.rz,.rm,.rp,}.f64", "T=T,T", kRounded<Sum>,
       {{"add{.rn,}.f{32,64}", "($0 + $1)"}, {"add.r?.f32", "__fadd_$R($0, $1)"}, {"*.r?.f64", "__dadd_$R($0, $1)"},
        {"add.r?.sat.f32", "__saturatef(__fadd_$R($0, $1))"}}, {}, kOrNan},
      {"sub{.rn,.rz,.rm,.rp,}{,.ftz}{,.sat}.f32 sub{.rn,.rz,.rm,.rp,}.f64", "T=T,T", kRounded<Difference>,
       {{"sub{.rn,}.f{32,64}", "($0 - $1)"}, {"sub.r?.f32", "__fsub_$R($0, $1)"}, {"*.r?.f64", "__dsub_$R($0, $1)"},
        {"sub.r?.sat.f32", "__saturatef(__fsub_$R($0, $1))"}}, {}, kOrNan},
      {"mul{.rn,.rz,.rm,.rp,}{,.ftz}{,.sat}.f32 mul{.rn,.rz,.rm,.rp,}.f64", "T=T,T", kRounded<Product>,
       {{"mul{.rn,}.f{32,64}", "($0 * $1)"}, {"mul.r?.f32", "__fmul_$R($0, $1)"}, {"*.r?.f64", "__dmul_$R($0, $1)"},
        {"mul.r?.sat.f32", "__saturatef(__fmul_$R($0, $1))"}}, {}, kOrNan},
      {"fma.{rn,rz,rm,rp}{,.ftz}{,.sat}.f32 fma.{rn,rz,rm,rp}.f64", "T=T,T,T", kRounded<Fused>,
       {{"fma.rn.f32", "fmaf($0, $1, $2)"}, {"fma.r?.f32", "__fmaf_$R($0, $1, $2)"},
        {"fma.rn.f64", "fma($0, $1, $2)"}, {"*.f64", "__fma_$R($0, $1, $2)"},
        {"fma.r?.sat.f32", "__saturatef(__fmaf_$R($0, $1, $2))"}}, {}, kOrNan},
      {"div.{rn,rz,rm,rp}{,.ftz}.f32 div.{rn,rz,rm,rp}.f64", "T=T,T", kRounded<Quotient>,
       {{"div.rn.f{32,64}", "($0 / $1)"}, {"div.r?.f32", "__fdiv_$R($0, $1)"}, {"*.f64", "__ddiv_$R($0, $1)"}},
       {}, kOrNan},
      {"rcp.{rn,rz,rm,rp}{,.ftz}.f32 rcp.{rn,rz,rm,rp}.f64", "T=T", kRounded<Reciprocal>,
       {{"rcp.rn.f{32,64}", "($T(1) / $0)"}, {"rcp.r?.f32", "__frcp_$R($0)"}, {"*.f64", "__drcp_$R($0)"}},
       {}, kOrNan},
      {"sqrt.{rn,rz,rm,rp}{,.ftz}.f32 sqrt.{rn,rz,rm,rp}.f64", "T=T", kRounded<Root>,
       {{"sqrt.rn.f32", "sqrtf($0)"}, {"sqrt.r?.f32", "__fsqrt_$R($0)"}, {"*.f64", "__dsqrt_$R($0)"}}, {}, kOrNan},
      {"neg{,.ftz}.f32 neg.f64", "T=T", kRounded<Negative>, {{"neg.f{32,64}", "(-$0)"}}, {}, kOrNan},
      {"abs{,.ftz}.f32 abs.f64", "T=T", kRounded<Absolute>, {{"abs.f32", "fabsf($0)"}, {"abs.f64", "fabs($0)"}},
       {}, kOrNan},
      {"min{,.ftz}{,.NaN}.f32 min.f64", "T=T,T", ScalarExtreme<false>, {{"min.f{32,64}", "minimum($0, $1)"}},
       {}, kOrNan},
      {"max{,.ftz}{,.NaN}.f32 max.f64", "T=T,T", ScalarExtreme<true>, {{"max.f{32,64}", "maximum($0, $1)"}},
       {}, kOrNan},
      {"min{,.NaN}.xorsign.abs.{f32,f16,f16x2,bf16,bf16x2}", "T=T,T", PerLane<ScalarExtreme<false>>, {}, {},
       Certainty::kMayBeOpen, Capability::kXorSign},
      {"max{,.NaN}.xorsign.abs.{f32,f16,f16x2,bf16,bf16x2}", "T=T,T", PerLane<ScalarExtreme<true>>, {}, {},
       Certainty::kMayBeOpen, Capability::kXorSign},
      {"copysign.f{32,64}", "T=T,T", CopySign, {{"*32", "copysignf($1, $0)"}, {"*64", "copysign($1, $0)"}}, {},
       Certainty::kMayBeOpen},
      {"mad.{rn,rz,rm,rp}{,.ftz}{,.sat}.f32 mad.{rn,rz,rm,rp}.f64", "T=T,T,T", kRounded<Fused>, {}, {}, kOrNan},
  };
}

// The first word of each name says how the instruction after it gets its operands.
std::vector<Row> BlackwellFloatRows() {
  const auto row = [](std::string_view forms, std::string_view signature, std::string_view ptx,
                      Capability needs = Capability::kBlackwell) {
    return Row{.forms = forms, .signature = signature, .ptx = ptx, .certainty = Certainty::kMayBeOpen, .needs = needs};
  };
  return {
      row("pair.{add,sub,mul}.{rn,rz,rm,rp}{,.ftz}.f32", "u64=T,T,T,T",
          "mov.b64 $q0, {$0, $1}; mov.b64 $q1, {$2, $3}; $Ix2 $d, $q0, $q1"),
      row("upper.{add,sub,mul}.{rn,rz,rm,rp}{,.ftz}.f32", "T=T,T,T",
          "mov.b64 $q0, {$0, $1}; mov.b64 $q1, {$2, $2}; $Ix2 $q2, $q0, $q1; mov.b64 {$r0, $r1}, $q2; mov.b32 $d, $r1"),
      row("pair.fma.{rn,rz,rm,rp}{,.ftz}.f32", "u64=T,T,T,T",
          "mov.b64 $q0, {$0, $1}; mov.b64 $q1, {$2, $3}; mov.b64 $q2, {$3, $0}; $Ix2 $d, $q0, $q1, $q2"),
      row("mixed.{add,sub}.{rn,rz,rm,rp}{,.sat}.f32.{f16,bf16}", "D=T,D", "mov.b16 $h0, $0; $I $d, $h0, $1"),
      row("mixed.fma.{rn,rz,rm,rp}{,.sat}.f32.{f16,bf16}", "D=T,T,D", "mov.b16 $h0, $0; mov.b16 $h1, $1; $I $d, $h0, $h1, $2"),
      row("three.{min,max}{,.ftz}{,.NaN}{,.abs}.f32", "T=T,T,T", "$I $d, $0, $1, $2", Capability::kWideForms),
  };
}

std::vector<Row> HalfRows() {
  return {
      {"add{.rn,}{,.ftz}{,.sat}.f16{,x2} add{.rn,}.bf16{,x2}", "T=T,T", kRounded<Sum>,
       {{"add{.rn,}.{f16,bf16}{,x2}", "($0 + $1)"}, {"add.rn.{f16,bf16}", "__hadd_rn($0, $1)"},
        {"add.rn.{f16,bf16}x2", "__hadd2_rn($0, $1)"}, {"add.rn.sat.f16", "__hadd_sat($0, $1)"},
        {"add.rn.sat.f16x2", "__hadd2_sat($0, $1)"}}, {}, kOrNan, kSm90},
      {"sub{.rn,}{,.ftz}{,.sat}.f16{,x2} sub{.rn,}.bf16{,x2}", "T=T,T", kRounded<Difference>,
       {{"sub{.rn,}.{f16,bf16}{,x2}", "($0 - $1)"}, {"sub.rn.{f16,bf16}", "__hsub_rn($0, $1)"},
        {"sub.rn.{f16,bf16}x2", "__hsub2_rn($0, $1)"}, {"sub.rn.sat.f16", "__hsub_sat($0, $1)"},
        {"sub.rn.sat.f16x2", "__hsub2_sat($0, $1)"}}, {}, kOrNan, kSm90},
      {"mul{.rn,}{,.ftz}{,.sat}.f16{,x2} mul{.rn,}.bf16{,x2}", "T=T,T", kRounded<Product>,
       {{"mul{.rn,}.{f16,bf16}{,x2}", "($0 * $1)"}, {"mul.rn.{f16,bf16}", "__hmul_rn($0, $1)"},
        {"mul.rn.{f16,bf16}x2", "__hmul2_rn($0, $1)"}, {"mul.rn.sat.f16", "__hmul_sat($0, $1)"},
        {"mul.rn.sat.f16x2", "__hmul2_sat($0, $1)"}}, {}, kOrNan, kSm90},
      {"fma.rn{,.ftz}{,.sat,.relu}.f16{,x2} fma.rn{,.relu}.bf16{,x2}", "T=T,T,T", kRounded<Fused>,
       {{"fma.rn.{f16,bf16}", "__hfma($0, $1, $2)"}, {"fma.rn.{f16,bf16}x2", "__hfma2($0, $1, $2)"},
        {"fma.rn.sat.f16", "__hfma_sat($0, $1, $2)"}, {"fma.rn.sat.f16x2", "__hfma2_sat($0, $1, $2)"},
        {"fma.rn.relu.*16", "__hfma_relu($0, $1, $2)"}, {"fma.rn.relu.*x2", "__hfma2_relu($0, $1, $2)"}},
       {}, kOrNan},
      {"neg{,.ftz}.f16{,x2} neg.bf16{,x2}", "T=T", kRounded<Negative>,
       {{"neg.{f16,bf16}", "__hneg($0)"}, {"neg.{f16,bf16}x2", "__hneg2($0)"}}, {}, kOrNan},
      {"abs{,.ftz}.f16{,x2} abs.bf16{,x2}", "T=T", kRounded<Absolute>,
       {{"abs.{f16,bf16}", "__habs($0)"}, {"abs.{f16,bf16}x2", "__habs2($0)"}}, {}, kOrNan},
      {"min{,.ftz}{,.NaN}.f16{,x2} min{,.NaN}.bf16{,x2}", "T=T,T", PerLane<ScalarExtreme<false>>,
       {{"min.{f16,bf16}", "__hmin($0, $1)"}, {"min.{f16,bf16}x2", "__hmin2($0, $1)"},
        {"min.NaN.*16", "__hmin_nan($0, $1)"}, {"min.NaN.*x2", "__hmin2_nan($0, $1)"}}, {}, kOrNan},
      {"max{,.ftz}{,.NaN}.f16{,x2} max{,.NaN}.bf16{,x2}", "T=T,T", PerLane<ScalarExtreme<true>>,
       {{"max.{f16,bf16}", "__hmax($0, $1)"}, {"max.{f16,bf16}x2", "__hmax2($0, $1)"},
        {"max.NaN.*16", "__hmax_nan($0, $1)"}, {"max.NaN.*x2", "__hmax2_nan($0, $1)"}}, {}, kOrNan},
  };
}
// clang-format on

}  // namespace warpsmith::ir
