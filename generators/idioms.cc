#include "generators/idioms.h"

#include <array>

#include "absl/strings/str_replace.h"
#include "generators/arithmetic.h"
#include "generators/edge_values.h"
#include "generators/operands.h"
#include "ir/op_table.h"
#include "ir/text.h"

namespace warpsmith {
namespace {

// In an op's name, # is the width, ? is s or u, and ~ is an ordering. Each letter after the name
// is an operand: a, b, c are values; k, l constants; z is 0 and o is 1; n is a bit count, r the
// width less n, w the width less 1, and m a mask of n bits. A digit is that step's result.
constexpr std::array kIdioms = {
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
};

// Another op with the same operand and result widths: a sibling, or one from the swarm.
const Op* NearMiss(Builder& builder, const Op& op) {
  Random& random = builder.random();
  const int row = random.Percent(50) ? op.row : random.Pick(builder.swarm().rows);
  const Op& other = random.Pick(OpTable::Get().InRow(row));
  const bool fits = builder.swarm().Allows(other) && other.literal_operand < 0 &&
                    Accepts(op.result, other.result) &&
                    std::ranges::equal(op.operands, other.operands, Accepts);
  return fits ? &other : &op;
}

}  // namespace

void AddIdiom(Builder& builder) {
  Random& random = builder.random();
  const Type liked = random.Pick(builder.swarm().types);
  const int bits = IsInteger(liked) && Bits(liked) >= 16 ? Bits(liked) : 32;
  const Type type = UnsignedType(bits);
  const int count =
      random.Percent(50) ? random.Between(1, bits - 1) : random.Pick({8, bits / 2, bits - 8});
  const char* sign = random.Pick({"s", "u"});

  std::array<std::optional<Operand>, 128> operands;
  operands['k'] = Operand::Constant(EdgeValue(type, random));
  operands['l'] = Operand::Constant(EdgeValue(type, random));
  operands['z'] = Operand::Constant(0);
  operands['o'] = Operand::Constant(1);
  operands['n'] = Operand::Constant(count);
  operands['r'] = Operand::Constant(bits - count + (random.Percent(15) ? 1 : 0));
  operands['w'] = Operand::Constant(bits - 1);
  operands['m'] = Operand::Constant(LowMask(count));

  const std::vector<std::string> steps = Split(random.Pick(kIdioms), ';');
  for (size_t step = 0; step < steps.size(); ++step) {
    const std::vector<std::string> words = Split(steps[step], ' ');
    const char* ordering = random.Pick({"lt", "le", "gt", "ge"});
    Statement apply{.op = OpTable::Get().Find(absl::StrReplaceAll(
                        words[0], {{"#", Cat(bits)}, {"?", sign}, {"~", ordering}}))};
    if (random.Percent(20)) apply.op = NearMiss(builder, *apply.op);
    for (const char letter : words[1]) {
      std::optional<Operand>& operand = operands[static_cast<uint8_t>(letter)];
      if (!operand) operand = ScalarOperand(builder, type);
      apply.sources.push_back(*operand);
    }
    if (step + 1 == steps.size()) {
      AddWithTarget(builder, std::move(apply));
    } else {
      apply.target = {builder.NewVariable(apply.op->result, 1, ResultIsTainted(builder, apply))};
      operands['0' + step] = apply.target;
      builder.Add(std::move(apply));
    }
  }
}

}  // namespace warpsmith
