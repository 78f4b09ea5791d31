#include "generators/program/swarm.h"

#include <algorithm>
#include <array>

#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

// Ops that join others in real code, and so come up more often than their share of the table.
constexpr std::array kGlue = {"add.s32",      "sub.s32",          "and.b32",     "or.b32",
                              "xor.b32",      "shl.b32",          "shr.u32",     "mul.lo.s32",
                              "selp.b32",     "setp.eq.s32",      "cvt.u32.u16", "cvt.u32.u16",
                              "pack.b32.b16", "unpack.hi.b16.b32"};

// One of each row.
constexpr std::array kIntegerOps = {"add.s32",
                                    "add.s32",
                                    "sub.s32",
                                    "sub.s32",
                                    "mul.lo.s32",
                                    "mad.lo.s32",
                                    "mul.hi.s32",
                                    "mad.hi.s32",
                                    "mul.wide.s32",
                                    "mad.wide.s32",
                                    "mul24.lo.s32",
                                    "mad24.lo.s32",
                                    "sad.s32",
                                    "neg.s32",
                                    "abs.s32",
                                    "min.s32",
                                    "max.s32",
                                    "div.s32",
                                    "rem.s32",
                                    "add.sat.s32",
                                    "sub.sat.s32",
                                    "dp4a.s32.s32",
                                    "dp2a.lo.s32.s32",
                                    "and.b32",
                                    "and.b32",
                                    "or.b32",
                                    "or.b32",
                                    "xor.b32",
                                    "xor.b32",
                                    "not.b32",
                                    "cnot.b32",
                                    "lop3.b32",
                                    "shl.b32",
                                    "shl.b32",
                                    "shr.u32",
                                    "shr.u32",
                                    "shf.l.wrap.b32",
                                    "prmt.b32",
                                    "prmt.b32.f4e",
                                    "byteperm.b32",
                                    "popc.b32",
                                    "clz.b32",
                                    "brev.b32",
                                    "bfind.s32",
                                    "extract.s32",
                                    "insert.b32",
                                    "szext.wrap.s32",
                                    "bmsk.wrap.b32",
                                    "setp.eq.s32",
                                    "setp.eq.and.s32",
                                    "set.eq.u32.s32",
                                    "set.eq.and.u32.s32",
                                    "selp.b32",
                                    "slct.b32.s32",
                                    "cvt.u32.u16",
                                    "cvt.sat.u16.s32",
                                    "carry.add.upper.u32",
                                    "carry.add.third.u32",
                                    "carry.add.alone.u32",
                                    "carry.add.guarded_first.u32",
                                    "carry.add.guarded_second.u32",
                                    "carry.lo.from_product.u32",
                                    "constant.s8"};

constexpr std::array kPalette = {
    ir::Type::kU32,   ir::Type::kS32,    ir::Type::kU32,    ir::Type::kS32,   ir::Type::kU16,
    ir::Type::kS16,   ir::Type::kU16,    ir::Type::kS16,    ir::Type::kU64,   ir::Type::kS64,
    ir::Type::kU8,    ir::Type::kS8,     ir::Type::kF32,    ir::Type::kF32,   ir::Type::kF16,
    ir::Type::kF16,   ir::Type::kBf16,   ir::Type::kF64,    ir::Type::kE4m3,  ir::Type::kE5m2,
    ir::Type::kF16x2, ir::Type::kBf16x2, ir::Type::kE4m3x2, ir::Type::kE5m2x2};

// Each row as often as it is to be drawn. Machine code has modifiers and operand forms for signs,
// bounds, tests, conversions and lanes, so those ops are the ones that compilers merge with others.
const std::vector<int>& BroadRows() {
  static const std::vector<int> rows = [] {
    const ir::OpTable& table = ir::OpTable::Get();
    std::vector<int> all;
    for (int row = 0; row < table.usual_rows(); ++row) {
      const ir::Op& op = table.InRow(row)[0];
      const bool is_short = std::ranges::count(op.ptx, ';') < 2 && !IsSlowToCompile(op) &&
                            !IsOneOf(op.mnemonic, {"cast", "past", "mov", "testp"});
      const bool merges = IsOneOf(op.mnemonic, {"abs", "neg", "min", "max", "shl", "shr", "selp",
                                                "pack", "unpack"}) ||
                          (is_short && IsOneOf(op.mnemonic, {"cvt", "set", "setp"}));
      all.insert(all.end(), merges ? 7 : (is_short ? 4 : 1), row);
    }
    return all;
  }();
  return rows;
}

}  // namespace

bool IsSlowToCompile(const ir::Op& op) {
  return op.mnemonic == "div" || op.mnemonic == "rem" || op.mnemonic == "sqrt" ||
         op.mnemonic == "rcp";
}

bool Accepts(ir::Type wanted, ir::Type held) {
  return wanted == held || (IsInteger(wanted) && IsInteger(held) && Bits(wanted) == Bits(held));
}

bool Swarm::Likes(ir::Type type) const {
  return type == ir::Type::kPred ||
         std::ranges::any_of(types, [&](ir::Type liked) { return Accepts(type, liked); });
}

bool Swarm::Allows(const ir::Op& op) const {
  if (!language->keeps_to_spelled_ops || op.group == ir::Group::kCast)
    return op.generated && CanWrite(op);
  return (op.generated || op.group == ir::Group::kLow) && CanWrite(op) &&
         !op.SpellingsIn(*language).empty();
}

bool Swarm::CanWrite(const ir::Op& op) const {
  const auto is_narrow = [](ir::Type type) {
    return IsFloat(type) && Element(type) >= ir::Type::kE2m3;
  };
  return op.BuildsWith(target) && (language == &ir::kPtxLanguage || !op.declares_table()) &&
         (narrow_types || !(is_narrow(op.result) || std::ranges::any_of(op.operands, is_narrow)));
}

Swarm Swarm::Draw(const ir::Build& target, bool narrow_types, const ir::Language& language,
                  Random& random) {
  const ir::OpTable& table = ir::OpTable::Get();
  Swarm swarm{.target = target, .narrow_types = narrow_types, .language = &language};
  for (int count = random.Between(1, 4); count > 0; --count)
    swarm.types.push_back(random.Pick(kPalette));
  // Starting from a form that takes a chosen type keeps rows and types in step.
  const int rows = random.Between(3, 12);
  const int rows_to_draw = language.keeps_to_spelled_ops ? table.rows() : table.usual_rows();
  for (int attempt = 0; std::ssize(swarm.rows) < rows; ++attempt) {
    const ir::Op& op = random.Pick(table.InRow(random.Below(rows_to_draw)));
    if (language.keeps_to_spelled_ops && op.SpellingsIn(language).empty()) continue;
    const bool fits = swarm.Likes(op.type) || swarm.Likes(op.result) || attempt > 200;
    if (swarm.Allows(op) && fits && (!IsSlowToCompile(op) || random.Percent(30)))
      swarm.rows.push_back(op.row);
  }
  for (const char* name : kGlue) {
    if (random.Percent(20)) swarm.rows.push_back(table.Find(name)->row);
  }
  for (int count = random.Between(1, 3); count > 0; --count) {
    using enum Cooperation;
    swarm.cooperation.push_back(
        random.Pick({kWarp, kWarp, kWarp, kWarp, kBlockVote, kExchange, kExchange, kAtomic, kAtomic,
                     kAsyncLoad, kMatrixMove, kMma, kWgmma, kOwnRow}));
  }
  if (target.Has(ir::Capability::kTensorMemory) && random.Percent(30))
    swarm.cooperation.push_back(Cooperation::kWgmma);
  swarm.constant_percent = random.Pick({10, 25, 40, 55});
  swarm.uniform_percent = random.Pick({0, 0, 5, 5, 15, 15, 50, 100});
  swarm.guard_percent = random.Pick({0, 5, 20});
  swarm.idiom_percent = random.Pick({0, 5, 20});
  swarm.lane_percent = random.Pick({0, 0, 0, 0, 10, 45});
  swarm.plain_percent = random.Pick({0, 15, 50});
  swarm.echo_percent = random.Pick({0, 5, 20});
  swarm.predicate_percent = random.Pick({0, 0, 0, 3, 12});
  swarm.ladder_percent = random.Pick({0, 10, 40});
  swarm.longest_arm = random.Pick({5, 5, 5, 12, 24});
  swarm.known_percent = random.Pick({0, 0, 5, 20});
  swarm.folded_percent = random.Pick({0, 0, 0, 0, 8, 8, 40});
  swarm.ordered_percent = random.Percent(10) ? 25 : 0;
  swarm.pun_percent = random.Pick({6, 6, 6, 35});
  swarm.size = random.Pick({1, 1, 1, 1, 1, 1, 1, 1, 2, 4});
  return swarm;
}

void Swarm::Deepen(Random& random) {
  shape = kDeep;
  types = {ir::Type::kU32};
  if (random.Percent(35))
    types.push_back(random.Pick({ir::Type::kU64, ir::Type::kS64, ir::Type::kU16, ir::Type::kS16}));
  rows.clear();
  for (const int count = random.Between(3, 16); std::ssize(rows) < count;) {
    const ir::Op& op = *ir::OpTable::Get().Find(random.Pick(kIntegerOps));
    if (Allows(op) && (!IsSlowToCompile(op) || random.Percent(30))) rows.push_back(op.row);
  }
  constant_percent = random.Pick({25, 40, 55, 70});
  lane_percent = 0;
  known_percent = random.Pick({5, 15, 30, 45});
  folded_percent = random.Pick({0, 4, 15});
  repeat_percent = random.Pick({7, 7, 25});
  far_percent = random.Pick({0, 10, 40});
  control_percent = random.Pick({4, 16, 30});
  literal_loop_percent = random.Pick({35, 90});
  deepest = random.Pick({3, 5});
  size = random.Percent(3) ? random.Between(16, 64) : random.Pick({1, 2, 2, 3, 4, 8});
}

void Swarm::Broaden(Random& random) {
  shape = kBroad;
  rows = BroadRows();
  constant_percent = random.Pick({30, 50});
  plain_percent = random.Pick({15, 50, 70});
  uniform_percent = random.Pick({0, 10, 10, 40});
  guard_percent = random.Pick({0, 0, 8});
  known_percent = random.Pick({0, 5, 15});
  folded_percent = random.Pick({10, 25, 50});
  pun_percent = random.Pick({6, 20, 40});
  repeat_percent = 25;
  lane_percent = 0;
  control_percent = random.Pick({3, 15});
  deepest = 2;
  size = random.Pick({3, 4});
}

std::vector<std::string> Swarm::Traits() const {
  constexpr std::array kSizes = {"size=small", "size=medium", "size=large"};
  constexpr std::array kShapes = {"shape=mixed", "shape=deep", "shape=broad"};
  std::vector<std::string> traits = {kShapes[shape]};
  // Those all have much the same, and would only repeat what their shape says.
  if (shape == kBroad) return traits;
  traits.emplace_back(kSizes[(size > 1 ? 1 : 0) + (size > 4 ? 1 : 0)]);
  for (const auto& [name, has] : {std::pair("many_ops", rows.size() > 10),
                                  {"many_constants", constant_percent >= 40},
                                  {"uniform", uniform_percent >= 50},
                                  {"guards", guard_percent > 0},
                                  {"idioms", idiom_percent > 0},
                                  {"echoes", echo_percent > 0},
                                  {"lanes", lane_percent > 0},
                                  {"predicates", predicate_percent > 0},
                                  {"ladders", ladder_percent > 0},
                                  {"known_values", known_percent > 0},
                                  {"folding", folded_percent > 0},
                                  {"puns", pun_percent > Swarm{}.pun_percent}})
    traits.push_back(Cat(name, has ? "=yes" : "=no"));
  return traits;
}

}  // namespace warpsmith::generators
