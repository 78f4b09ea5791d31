// Sequences that compilers match and rewrite, near misses of them, and sequences whose
// results compilers partly know.

#include <array>

#include "absl/strings/str_replace.h"
#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/operands.h"
#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

// In an op's name, # is the width, ? is s or u, and ~ is an ordering. Each letter after the name
// is an operand: a, b, c are values; k, l constants; z is 0 and o is 1; n is a bit count, r the
// width less n, w the width less 1, p is 2^n, and m a mask of n bits. A digit is that step's
// result.
constexpr std::array kIntegerIdioms = {
    "neg.s# a;max.s# a0",                 // abs
    "neg.s# a;setp.~.s# az;selp.b# 0a1",  // abs, or its negative
    "shr.s# aw;xor.b# a0;sub.s# 10",      // abs without a branch
    "setp.~.?# ab;selp.b# ab0",           // min or max
    "setp.~.?# ak;selp.b# ak0",
    "max.?# ak;min.?# 0l",                                // clamp
    "shl.b# an;shr.u# ar;or.b# 01",                       // rotate
    "shl.b# an;shr.u# br;add.s# 01",                      // funnel shift
    "shr.?# ar;and.b# 0m",                                // bit field
    "shl.b# an;shr.?# 0n",                                // extension in a register
    "and.b# am;shl.b# bn;or.b# 01",                       // field insertion
    "not.b# c;and.b# ac;and.b# b0;or.b# 12",              // bitwise select
    "mul.lo.?# ab;add.?# 0c",                             // multiply and add
    "shl.b# an;add.?# 0b",                                // scaled index
    "add.?# ab;add.?# 0k;sub.?# 1c",                      // three-input add
    "add.u# ab;setp.lt.u# 0a;selp.b# oz1;add.u# c2",      // carry
    "sub.?# ab;abs.s# 0;add.?# 1c",                       // sum of differences
    "max.?# ab;min.?# ab;sub.?# 01",                      // absolute difference
    "add.?# ab;max.?# 0c",                                // fused add and max
    "min.?# ab;min.?# 0c",                                // three-input min
    "not.b# a;add.s# 0o",                                 // negate
    "and.b# ak;setp.ne.?# 0z;selp.b# bc1",                // bit test
    "setp.~.?# ab;setp.~.?# ck;and.pred 01;selp.b# ac2",  // range test
    "div.?# ak;mul.lo.?# 0k;sub.?# a1",                   // remainder
    "div.?# ab;rem.?# ab;xor.b# 01",                      // quotient and remainder
    "add.?# am;div.?# 0p",                                // division that rounds up
    "rem.?# ap;setp.eq.?# 0z;selp.b# bc1",                // test for a multiple
    "sub.?# ao;and.b# a0",                                // clearing the lowest bit
    "xor.b# ab;shr.?# 0o;and.b# ab;add.?# 12",            // mean
    "and.b# bw;neg.s# b;and.b# 1w;cvt.u32.u# 0;cvt.u32.u# 2;shl.b# a3;shr.u# a4;or.b# "
    "56",                                            // rotate by a variable
    "add.u# ab;setp.lt.u# 0a;not.b# z;selp.b# 201",  // unsigned saturation
    "setp.~.u# ab;sub.u# ab;selp.b# 1z0",
    "add.?# ab;min.?# 0m;max.?# 1z",               // saturation to a few bits
    "shr.?# an;and.b# 0m;sub.s# 1p;mul.lo.s# 2b",  // a packed weight, less its zero
                                                   // point
    "mad.lo.?# abc;mad.lo.?# 0ka",                 // an index of several dimensions
    "div.?# ak;rem.?# ak;mad.lo.?# 0l1",
    "add.?# am;not.b# m;and.b# 01",  // rounding up
};

// Here t is the thread's number, and x and y are a byte and a short from memory.
constexpr std::array kKnownValues = {
    // Constants, some of them only after folding.
    "mov.u# k",
    "mov.u# k",
    "mov.u# k",
    "mov.u# p",
    "sub.u# aa",
    "xor.b# aa;add.u# 0k",
    "not.b# a;or.b# a0",
    "and.b# am;shr.u# 0n;add.u# 1k",
    // Some bits.
    "and.b# am",
    "and.b# ak",
    "and.b# ao",
    "and.b# ap",
    "or.b# ak",
    "or.b# ap",
    "shl.b# an",
    "shr.?# an",
    "shr.?# an",
    "and.b# am;or.b# 0k",
    "and.b# ak;xor.b# 0l",
    "mul.lo.u# ap",
    // A range.
    "min.?# ak",
    "max.?# ak",
    "max.?# ak;min.?# 0l",
    "abs.s# a",
    "and.b# am;add.u# 0k",
    "and.b# am;sub.u# k0",
    "cvt.?#.?8 x",
    "cvt.?#.?8 x",
    "cvt.?#.?16 y",
    "cvt.?#.?16 y",
    "cvt.?8.u# a;cvt.?#.?8 0",
    "popc.b# a;cvt.u#.u32 0",
    "clz.b# a;cvt.u#.u32 0",
    // Two values.
    "shr.?# aw",
    "setp.~.?# ab;selp.b# oz0",
    "setp.~.?# ak;selp.b# kl0",
    "setp.~.?# ab;selp.b# kz0",
    "setp.eq.?# az;selp.b# oz0;neg.s# 1",
    "set.~.u#.?# ak",
    "cnot.b# a",
    // The thread's number.
    "cvt.u#.u32 t",
    "cvt.u#.u32 t;and.b# 0m",
    "cvt.u#.u32 t;add.u# 0k",
    "cvt.u#.u32 t;sub.u# k0",
    "cvt.u#.u32 t;shl.b# 0n",
    "cvt.u#.u32 t;xor.b# 0k",
    "cvt.u#.u32 t;mad.lo.u# 0kl",
};

// The same for a float type, which stands for !. Here h is 1/2 or 2, and g is -1.
constexpr std::array kFloatIdioms = {
    "max.! az;min.! 0o",  // saturation
    "fma.rn.! abc;min.! 0o;max.! 1z",
    "add.rn.! ab;max.! 0z",  // relu
    "fma.rn.! abc;max.! 0z",
    "neg.! a;add.rn.! b0",  // a sign that the next op can take
    "abs.! a;neg.! 0;fma.rn.! 1bc",
    "mul.rn.! ab;neg.! 0",
    "mul.rn.! ag;add.rn.! 0b",
    "mul.rn.! ab;mul.rn.! 0h",             // a scaled product
    "mul.rn.! ab;add.rn.! 0c",             // what must not be fused
    "fma.rn.! aob;fma.rn.! 0cz",           // a sum and a product
    "setp.~.! ab;selp.! ab0",              // min or max
    "setp.~.! az;neg.! a;selp.! 1a0",      // abs
    "setp.~.! ab;selp.! oz0;mul.rn.! 1c",  // a mask
    "abs.! a;abs.! b;max.! 01;max.! 2c",   // the largest magnitude
    "sub.rn.! ab;setp.~.! 0z;selp.! ac1",  // comparison by difference
};

// Another op with the same operand and result widths: a sibling, or one from the swarm.
const ir::Op* NearMiss(Builder& builder, const ir::Op& op) {
  Random& random = builder.random();
  const int row = random.Percent(50) ? op.row : random.Pick(builder.swarm().rows);
  const ir::Op& other = random.Pick(ir::OpTable::Get().InRow(row));
  const bool fits = builder.swarm().Allows(other) && other.literal_operand < 0 &&
                    Accepts(op.result, other.result) &&
                    std::ranges::equal(op.operands, other.operands, Accepts);
  return fits ? &other : &op;
}

using Letters = std::array<std::optional<ir::Operand>, 128>;

Letters IntegerLetters(int bits, Random& random) {
  const int count =
      random.Percent(50) ? random.Between(1, bits - 1) : random.Pick({8, bits / 2, bits - 8});
  Letters operands;
  operands['o'] = ir::Operand::Constant(1);
  operands['n'] = ir::Operand::Constant(count);
  operands['r'] = ir::Operand::Constant(bits - count + (random.Percent(15) ? 1 : 0));
  operands['w'] = ir::Operand::Constant(bits - 1);
  operands['p'] = ir::Operand::Constant(uint64_t{1} << count);
  operands['m'] = ir::Operand::Constant(LowMask(count));
  return operands;
}

Letters FloatLetters(ir::Type type, Random& random) {
  const ir::FloatFormat& format = Format(type);
  const uint64_t octave = format.min_normal();
  Letters operands;
  operands['o'] = ir::Operand::Constant(InEveryLane(type, format.one()));
  operands['g'] = ir::Operand::Constant(InEveryLane(type, format.one() | format.sign_bit()));
  operands['h'] = ir::Operand::Constant(
      InEveryLane(type, random.Percent(50) ? format.one() - octave : format.one() + octave));
  return operands;
}

// A sequence, and what its letters stand for.
class Sequence {
 public:
  Sequence(Builder& builder, ir::Type type, bool untainted)
      : builder_(builder),
        type_(type),
        untainted_(untainted),
        sign_(builder.random().Pick({"s", "u"})) {
    Random& random = builder.random();
    operands_ = IsFloat(type) ? FloatLetters(type, random) : IntegerLetters(Bits(type), random);
    operands_['k'] = ConstantOperand(builder, type);
    operands_['l'] = ConstantOperand(builder, type);
    operands_['z'] = ir::Operand::Constant(0);
  }

  // Adds all steps but the last, which it gives with no target. Nothing if the type or the target
  // lacks one.
  std::optional<ir::ApplyStmt> UpToLast(const std::string& text, int near_miss_percent) {
    Random& random = builder_.random();
    const std::vector<std::string> steps = Split(text, ';');
    for (size_t step = 0;; ++step) {
      const std::vector<std::string> words = Split(steps[step], ' ');
      const char* ordering = random.Pick({"lt", "le", "gt", "ge"});
      ir::ApplyStmt apply{
          .op = ir::OpTable::Get().Find(absl::StrReplaceAll(
              words[0],
              {{"#", Cat(Bits(type_))}, {"?", sign_}, {"~", ordering}, {"!", Cat(Name(type_))}}))};
      if (apply.op == nullptr || !builder_.swarm().Allows(*apply.op)) return std::nullopt;
      if (random.Percent(near_miss_percent)) apply.op = NearMiss(builder_, *apply.op);
      for (const char letter : words[1]) apply.sources.push_back(OperandOf(letter));
      if (step + 1 == steps.size()) return apply;
      operands_['0' + step] = AddWithNewTarget(builder_, std::move(apply));
    }
  }

 private:
  ir::Operand OperandOf(char letter) {
    std::optional<ir::Operand>& operand = operands_[static_cast<uint8_t>(letter)];
    if (operand) return *operand;
    switch (letter) {
      case 't':
        operand = {builder_.NewVariable(ir::Type::kU32, 1, false, ir::Variable::kThreadId)};
        break;
      case 'x': operand = FreshOperand(builder_, ir::Type::kU8); break;
      case 'y': operand = FreshOperand(builder_, ir::Type::kU16); break;
      default: operand = ScalarOperand(builder_, type_, untainted_);
    }
    return *operand;
  }

  Builder& builder_;
  ir::Type type_;
  bool untainted_;
  const char* sign_;
  Letters operands_;
};

}  // namespace

void AddIdiom(Builder& builder) {
  Random& random = builder.random();
  const ir::Type liked = random.Pick(builder.swarm().types);
  const bool floats = IsFloat(liked) && LaneBits(liked) >= 16;
  const int bits = IsInteger(liked) && Bits(liked) >= 16 ? Bits(liked) : 32;
  Sequence idiom(builder, floats ? liked : ir::UnsignedType(bits), false);
  if (auto last =
          idiom.UpToLast(floats ? random.Pick(kFloatIdioms) : random.Pick(kIntegerIdioms), 20))
    AddWithTarget(builder, *std::move(last));
}

ir::Operand KnownValue(Builder& builder, int bits) {
  for (;;) {
    Sequence known(builder, ir::UnsignedType(bits), true);
    if (auto last = known.UpToLast(builder.random().Pick(kKnownValues), 0))
      return AddWithNewTarget(builder, *std::move(last));
  }
}

}  // namespace warpsmith::generators
