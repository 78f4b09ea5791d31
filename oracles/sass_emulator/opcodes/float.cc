// Floating-point arithmetic and comparisons, of f32, f64 and pairs of halves.

#include "ir/ops/op.h"
#include "oracles/sass_emulator/execute/floats.h"
#include "oracles/sass_emulator/opcodes/opcode.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {
namespace {

using ir::Real;
using ir::Type;
using Numbers = std::array<uint64_t, 3>;

// An H opcode is on f16x2 unless it says BF16_V2.
template <Type Usual>
Type TypeOf(const Instruction& in) {
  return in.type(0, Usual) == Type::kBf16 ? Type::kBf16x2 : Usual;
}

// Calls `function` with each element of `count` operands from `first` on, and packs what it gives.
template <typename Function>
Pairs InEachElement(Step& step, LaneMask lanes, Type type, int first, int count,
                    const Function& function) {
  std::array<Pairs, 3> read{};
  for (int i = 0; i < count; ++i) read[i] = ReadNumber(step, first + i, type);
  const int bits = LaneBits(type);
  const auto packed = [&](uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result = 0;
    for (int at = 0; at < Bits(type); at += bits) {
      const auto element = [&](uint64_t all) {
        return Flushed(step.in, type, (all >> at) & LowMask(bits));
      };
      result |= function(Numbers{element(a), element(b), element(c)}) << at;
    }
    return result;
  };
  return InLanes(lanes, packed, read[0], read[1], read[2]);
}

enum Operation : uint8_t { kSum, kProduct, kFused };

int ScaleOf(const Instruction& in) {
  const int up = (in.Has("M2") ? 1 : 0) + (in.Has("M4") ? 2 : 0) + (in.Has("M8") ? 3 : 0);
  return up - (in.Has("D2") ? 1 : 0) - (in.Has("D4") ? 2 : 0) - (in.Has("D8") ? 3 : 0);
}

// f64 arithmetic passes a NaN on, made quiet.
void PassNansOn(Step& step, int count, Pairs& results) {
  const LaneMask nans =
      step.active & LanesWhere([&](int lane) { return ir::kDoubleFormat.IsNan(results[lane]); });
  if (nans == 0) return;
  for (const int lane : LanesOf{nans}) results[lane] = kInvalidDouble;
  for (const int number : {1, 3, 2}) {
    if (number > count) continue;
    const Pairs read = ReadNumber(step, number, Type::kF64);
    for (const int lane : LanesOf{nans}) {
      if (ir::kDoubleFormat.IsNan(read[lane])) results[lane] = read[lane] | kQuietBitOfDouble;
    }
  }
}

template <Type Usual, Operation Kind>
void Arithmetic(Step& step) {
  const Instruction& in = step.in;
  const Type type = TypeOf<Usual>(in);
  if (Kind == kFused && type == Type::kBf16x2 && in.Has("FTZ"))
    step.Fault("bf16 cannot be flushed, so .FTZ makes the instruction illegal");
  const ir::FloatFormat& format = Format(type);
  const int scale = ScaleOf(in);
  constexpr int kCount = Kind == kFused ? 3 : 2;
  Pairs results = InEachElement(step, step.active, type, 1, kCount, [&](const Numbers& bits) {
    const Real a = Decode(format, bits[0]);
    const Real b = Decode(format, bits[1]);
    Real exact = Kind == kSum ? ir::Add(a, b, in.rounding) : Multiply(a, b);
    exact.exponent += scale;
    return Round(in, Element(type),
                 Kind == kFused ? ir::Add(exact, Decode(format, bits[2]), in.rounding) : exact);
  });
  if (type == Type::kF64) PassNansOn(step, kCount, results);
  step.WriteBits(0, results, Bits(type));
}

// The last operand and the result are f32, and the others halves.
template <Operation Kind>
void MixedArithmetic(Step& step) {
  const Instruction& in = step.in;
  const Type half = in.type(0, Type::kF16);
  const auto sum = [&](uint64_t a, uint64_t b, uint64_t c) {
    Real term = Decode(Format(half), a);
    if (Kind == kFused) term = Multiply(term, Decode(Format(half), b));
    return Round(in, Type::kF32, ir::Add(term, Decode(Format(Type::kF32), c), in.rounding));
  };
  const Pairs a = ReadNumber(step, 1, half);
  const Pairs b = Kind == kFused ? ReadNumber(step, 2, half) : a;
  const Pairs c = ReadNumber(step, Kind == kFused ? 3 : 2, Type::kF32);
  step.WriteBits(0, InLanes(step.active, sum, a, b, c), 32);
}

// One of the two f32 of an operand. A plain register or an immediate is both.
Words ElementOfPair(Step& step, int number, int element) {
  const Operand& operand = step.operand(number);
  const auto is = [&](Operand::Part one, Operand::Part other) {
    return IsOneOf(operand.part, {one, other});
  };
  int offset = is(Operand::kPair, Operand::kConjugatePair) ? element : 0;
  if (is(Operand::kSwappedPair, Operand::kSwappedConjugatePair)) offset = 1 - element;
  const bool negated = operand.negated != (element == 1 && is(Operand::kConjugatePair,
                                                              Operand::kSwappedConjugatePair));
  const Words read = step.Read(number, offset);
  const uint32_t sign = Format(Type::kF32).sign_bit();
  return InEachLane([&](int lane) {
    const uint32_t bits = (read[lane] & ~(operand.absolute ? sign : 0)) ^ (negated ? sign : 0);
    return Flushed(step.in, Type::kF32, bits);
  });
}

template <Operation Kind>
void PairArithmetic(Step& step) {
  const Instruction& in = step.in;
  const ir::FloatFormat& format = Format(Type::kF32);
  std::array<Words, 2> results{};
  for (const int element : {0, 1}) {
    const Words a = ElementOfPair(step, 1, element);
    const Words b = ElementOfPair(step, 2, element);
    const Words c = Kind == kFused ? ElementOfPair(step, 3, element) : Words{};
    for (const int lane : LanesOf{step.active}) {
      const Real x = Decode(format, a[lane]);
      const Real y = Decode(format, b[lane]);
      const Real exact = Kind == kSum ? ir::Add(x, y, in.rounding) : Multiply(x, y);
      results[element][lane] =
          Round(in, Type::kF32,
                Kind == kFused ? ir::Add(exact, Decode(format, c[lane]), in.rounding) : exact);
    }
  }
  for (const int element : {0, 1}) step.Write(0, results[element], element);
}

// Of the lower halves.
void SumAsF32(Step& step) {
  const auto sum = [&](uint64_t a, uint64_t b) {
    const auto half = [&](uint64_t bits) {
      return Decode(Format(Type::kF16), Flushed(step.in, Type::kF16, bits & 0xffff));
    };
    return Round(step.in, Type::kF32, ir::Add(half(a), half(b), step.in.rounding));
  };
  step.WriteBits(0,
                 InLanes(step.active, sum, ReadNumber(step, 1, Type::kF16x2),
                         ReadNumber(step, 2, Type::kF16x2)),
                 32);
}

// A NaN loses, unless the instruction says .NAN.
uint64_t ExtremeOf(const Instruction& in, const ir::FloatFormat& format, uint64_t a, uint64_t b,
                   bool least) {
  if (format.IsNan(a) || format.IsNan(b)) {
    const uint64_t other = format.IsNan(a) ? b : a;
    return in.Has("NAN") || format.IsNan(other) ? format.nan() : other;
  }
  return (format.Rank(a) < format.Rank(b)) == least ? a : b;
}

// .XORSIGN takes the signs from before the operands' ||.
Pairs ProductOfSigns(Step& step, Type type) {
  const uint64_t signs = Lanes(type) == 2 ? 0x8000'8000 : 0x8000'0000;
  Pairs product{};
  for (const int number : {1, 2}) {
    const Operand& operand = step.operand(number);
    const Words read = step.Read(number);
    for (int lane = 0; lane < ir::kWarpSize; ++lane) {
      const uint64_t half =
          (operand.part == Operand::kBothHigh ? read[lane] >> 16 : read[lane]) & 0xffff;
      product[lane] ^= ((operand.part == Operand::kWhole ? read[lane] : half * 0x10001) ^
                        (operand.negated ? signs : 0)) &
                       signs;
    }
  }
  return product;
}

// The least where the predicate holds, and else the greatest.
template <Type Usual, int Count>
void FloatExtreme(Step& step) {
  const Instruction& in = step.in;
  const Type type = TypeOf<Usual>(in);
  const ir::FloatFormat& format = Format(type);
  const LaneMask chooses_least = step.Predicate(Count + 1);
  const uint64_t kept = in.Has("XORSIGN") ? format.nan() : ~uint64_t{0};
  Pairs results{};
  for (const bool least : {true, false}) {
    const LaneMask lanes = step.active & (least ? chooses_least : ~chooses_least);
    if (lanes == 0) continue;
    const Pairs some = InEachElement(step, lanes, type, 1, Count, [&](const Numbers& bits) {
      const uint64_t of_two = ExtremeOf(in, format, bits[0] & kept, bits[1] & kept, least);
      return Count == 2 ? of_two : ExtremeOf(in, format, of_two, bits[2], least);
    });
    for (const int lane : LanesOf{lanes}) results[lane] = some[lane];
  }
  const Pairs signs = in.Has("XORSIGN") ? ProductOfSigns(step, type) : Pairs{};
  for (int at = 0; at < 32 && in.Has("XORSIGN"); at += LaneBits(type)) {
    for (const int lane : LanesOf{step.active}) {
      if (!format.IsNan(results[lane] >> at))
        results[lane] |= signs[lane] & (format.sign_bit() << at);
    }
  }
  step.WriteBits(0, results, 32);
}

// Where the comparison holds of the operands from `first` on, for each of their elements.
std::array<LaneMask, 2> Comparisons(Step& step, Type type, int first) {
  const ir::FloatFormat& format = Format(type);
  const Pairs holds =
      InEachElement(step, step.active, type, first, 2, [&](const Numbers& bits) -> uint64_t {
        ir::Outcome outcome =
            format.Rank(bits[0]) < format.Rank(bits[1]) ? ir::kLess : ir::kGreater;
        if (bits[0] == bits[1] || ((bits[0] | bits[1]) & format.nan()) == 0) outcome = ir::kEqual;
        if (format.IsNan(bits[0]) || format.IsNan(bits[1])) outcome = ir::kUnordered;
        return (step.in.outcomes & outcome) != 0 ? 1 : 0;
      });
  return {LanesWhere([&](int lane) { return (holds[lane] & 1) != 0; }),
          LanesWhere([&](int lane) { return holds[lane] >> 16 != 0; })};
}

// The second predicate is for the opposite comparison, or for the upper halves.
template <Type Usual>
void CompareFloats(Step& step) {
  auto [first, second] = Comparisons(step, TypeOf<Usual>(step.in), 2);
  if (step.in.Has("H_AND")) first &= second;
  if (Lanes(Usual) == 1 || step.in.Has("H_AND")) second = ~first;
  second = step.Combined(second, 4);
  step.WritePredicate(0, step.Combined(first, 4));
  step.WritePredicate(1, second);
}

// True is 1.0 with .BF, and else all ones.
template <Type Usual>
void SetByComparison(Step& step) {
  const Type type = TypeOf<Usual>(step.in);
  const std::array<LaneMask, 2> holds = Comparisons(step, type, 1);
  const LaneMask low = step.Combined(holds[0], 3);
  const LaneMask high = Lanes(type) == 2 ? step.Combined(holds[1], 3) : 0;
  const uint64_t truth = step.in.Has("BF") ? Format(type).one() : LowMask(LaneBits(type));
  step.Write(0, InEachLane([&](int lane) {
               return (HasLane(low, lane) ? truth : 0) | (HasLane(high, lane) ? truth << 16 : 0);
             }));
}

// Whether the first operand is the extreme, and whether both are NaN.
void FindDoubleExtreme(Step& step) {
  const ir::FloatFormat& format = ir::kDoubleFormat;
  const Pairs a = ReadNumber(step, 2, Type::kF64);
  const Pairs b = ReadNumber(step, 3, Type::kF64);
  const LaneMask a_is_nan = LanesWhere([&](int lane) { return format.IsNan(a[lane]); });
  const LaneMask b_is_nan = LanesWhere([&](int lane) { return format.IsNan(b[lane]); });
  const LaneMask wins = LanesWhere([&](int lane) {
    return step.in.Has("MIN") ? format.Rank(a[lane]) < format.Rank(b[lane])
                              : format.Rank(a[lane]) > format.Rank(b[lane]);
  });
  const LaneMask both_are_nan = step.Combined(a_is_nan & b_is_nan, 4);
  step.WritePredicate(0, step.Combined((wins | b_is_nan) & ~a_is_nan, 4));
  step.WritePredicate(1, both_are_nan);
}

// Whether a division must take its slow path. NVIDIA does not say where the limits lie. The slow
// path is right for all operands, so these are well within them.
void CheckDivision(Step& step) {
  const Words a = step.Read(1);
  const Words b = step.Read(2);
  const auto is_extreme = [](uint32_t bits) {
    return std::abs(static_cast<int>((bits >> 23) & 0xff) - 127) > 40;
  };
  step.WritePredicate(
      0, LanesWhere([&](int lane) { return is_extreme(a[lane]) || is_extreme(b[lane]); }));
}

}  // namespace

// clang-format off
std::vector<Opcode> FloatOpcodes() {
  using enum ir::Type;
  const std::string of_f32 = Cat(kRoundings, "FTZ SAT ");
  const std::string comparisons = Cat(kFloatComparisons, "FTZ ");
  return {
      {"FADD UFADD", "rff", of_f32, Arithmetic<kF32, kSum>},
      {"FMUL UFMUL", "rff", of_f32 + "M2 M4 M8 D2 D4 D8", Arithmetic<kF32, kProduct>},
      {"FFMA UFFMA", "rfff", of_f32, Arithmetic<kF32, kFused>},
      {"FHADD", "rcf", Cat(kRoundings, "SAT BF16"), MixedArithmetic<kSum>},
      {"FHFMA", "rccf", Cat(kRoundings, "SAT BF16"), MixedArithmetic<kFused>},
      {"FADD2", "rww", Cat(kRoundings, "FTZ"), PairArithmetic<kSum>},
      {"FMUL2", "rww", Cat(kRoundings, "FTZ"), PairArithmetic<kProduct>},
      {"FFMA2", "rwww", Cat(kRoundings, "FTZ"), PairArithmetic<kFused>},
      {"DADD", "rff", kRoundings, Arithmetic<kF64, kSum>},
      {"DMUL", "rff", kRoundings, Arithmetic<kF64, kProduct>},
      {"DFMA", "rfff", kRoundings, Arithmetic<kF64, kFused>},
      {"HADD2", "rhh", "BF16_V2 FTZ SAT", Arithmetic<kF16x2, kSum>},
      {"HADD2.F32", "rhh", "FTZ SAT", SumAsF32},
      {"HMUL2", "rhh", "BF16_V2 FTZ SAT", Arithmetic<kF16x2, kProduct>},
      // MMA only says which unit does the work.
      {"HFMA2", "rhhh", "BF16_V2 FTZ SAT RELU MMA", Arithmetic<kF16x2, kFused>},
      {"FMNMX ?UFMNMX", "rffp", "FTZ NAN XORSIGN", FloatExtreme<kF32, 2>},
      {"FMNMX3", "rfffp", "FTZ NAN", FloatExtreme<kF32, 3>},
      {"HMNMX2", "rhhp", "BF16_V2 FTZ NAN XORSIGN", FloatExtreme<kF16x2, 2>},
      {"VHMNMX", "rhhhp", "BF16_V2 FTZ NAN", FloatExtreme<kF16x2, 3>},
      {"FSETP UFSETP", "ppffp", comparisons, CompareFloats<kF32>},
      {"DSETP", "ppffp", kFloatComparisons, CompareFloats<kF64>},
      {"DSETP.MIN DSETP.MAX", "ppffp", "AND", FindDoubleExtreme},
      {"HSETP2", "pphhp", comparisons + "BF16_V2 ?H_AND", CompareFloats<kF16x2>},
      {"FSET UFSET", "rffp", comparisons + "BF", SetByComparison<kF32>},
      {"HSET2", "rhhp", comparisons + "BF BF16_V2", SetByComparison<kF16x2>},
      {"FCHK", "pff", "", CheckDivision},
  };
}
// clang-format on

}  // namespace warpsmith::oracles::sass
