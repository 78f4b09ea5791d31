#include "ir/ops/collectives.h"

#include <algorithm>

#include "ir/ops/op_table.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

using Table = std::vector<Collective>;

constexpr Fragment kWord = {Type::kU32};
constexpr Fragment kPredicate = {Type::kPred};

// One that every target has.
Collective Basic(Collective::Kind kind, std::string name, std::string ptx, std::string cuda,
                 Fragment result, std::vector<Fragment> operands) {
  return {std::move(name), kind, {std::move(ptx), std::move(cuda), result, std::move(operands)}};
}

void AddShuffles(Table& table) {
  for (const auto& [mode, function] : {std::pair("idx", "__shfl_sync"),
                                       {"up", "__shfl_up_sync"},
                                       {"down", "__shfl_down_sync"},
                                       {"bfly", "__shfl_xor_sync"}}) {
    for (const int width : {32, 16, 8, 2}) {
      const int bounds = ((32 - width) << 8) | (mode == std::string_view("up") ? 0 : 31);
      const std::string name = Cat("shfl.", mode, width < 32 ? Cat(".w", width) : "");
      const std::string opcode = Cat("shfl.sync.", mode, ".b32 ");
      const std::string rest = Cat(", $0, $1, ", bounds, ", $2");
      table.push_back(Basic(Collective::kShuffle, name + ".b32", Cat(opcode, "$d", rest),
                            Cat(function, "($2, $0, $1 & 31, ", width, ")"), kWord,
                            {kWord, kWord}));
      // Whether the source lane was in range.
      table.push_back(Basic(Collective::kShuffle, name + ".pred", Cat(opcode, "$r0|$d", rest), "",
                            kPredicate, {kWord, kWord}));
    }
  }
}

void AddVotes(Table& table) {
  for (const char* mode : {"all", "any", "uni"}) {
    table.push_back(Basic(Collective::kVote, Cat("vote.", mode),
                          Cat("vote.sync.", mode, ".pred $d, $0, $1"),
                          Cat("__", mode, "_sync($1, $0)"), kPredicate, {kPredicate}));
  }
  table.push_back(Basic(Collective::kVote, "vote.ballot", "vote.sync.ballot.b32 $d, $0, $1",
                        "__ballot_sync($1, $0)", kWord, {kPredicate}));
  table.push_back(Basic(Collective::kBlockVote, "bar.red.popc", "bar.red.popc.u32 $d, 0, $0",
                        "__syncthreads_count($0)", kWord, {kPredicate}));
  for (const char* mode : {"and", "or"}) {
    table.push_back(Basic(Collective::kBlockVote, Cat("bar.red.", mode),
                          Cat("bar.red.", mode, ".pred $d, 0, $0"),
                          Cat("__syncthreads_", mode, "($0)"), kPredicate, {kPredicate}));
  }
}

void AddMatchesAndReductions(Table& table) {
  for (const int bits : {32, 64}) {
    const Fragment value = {UnsignedType(bits)};
    table.push_back(Basic(Collective::kMatch, Cat("match.any.b", bits),
                          Cat("match.any.sync.b", bits, " $d, $0, $1"), "__match_any_sync($1, $0)",
                          kWord, {value}));
    table.push_back(Basic(Collective::kMatch, Cat("match.all.b", bits),
                          Cat("match.all.sync.b", bits, " $d|$p0, $0, $1"), "match_all($1, $0)",
                          kWord, {value}));
  }
  for (const std::string& form : ExpandBraces("{add,min,max}.{u32,s32} {and,or,xor}.b32")) {
    const Fragment value = {form.ends_with("s32") ? Type::kS32 : Type::kU32};
    table.push_back(Basic(Collective::kRedux, "redux." + form,
                          Cat("redux.sync.", form, " $d, $0, $1"),
                          Cat("__reduce_", Split(form, '.')[0], "_sync($1, $0)"), value, {value}));
  }
}

void AddMatrixMoves(Table& table) {
  table.push_back(Basic(Collective::kTranspose, "movmatrix",
                        "movmatrix.sync.aligned.m8n8.trans.b16 $d, $0", "", kWord, {kWord}));
  for (const std::string& form : ExpandBraces("x{1,2,4}{,.trans}")) {
    const Fragment matrices = {Type::kU32, form[1] - '0'};
    const std::string opcode = Cat("matrix.sync.aligned.m8n8.", form, ".shared.b16 ");
    table.push_back(Basic(Collective::kLoadMatrix, "ldmatrix." + form,
                          Cat("ld", opcode, "{$d}, [$0]"), "", matrices, {}));
    table.push_back({"stmatrix." + form,
                     Collective::kStoreMatrix,
                     {Cat("st", opcode, "[$1], {$0}"), "", {Type::kU32, 0}, {matrices}},
                     Capability::kMatrixStores});
  }
}

// Narrow elements and tf32 are packed in plain words.
Fragment Holding(Type type, int count) {
  return {IsOneOf(type, {Type::kF32, Type::kF64, Type::kS32}) ? type : Type::kU32, count};
}

void AddMmas(Table& table) {
  for (const std::string& name :
       ExpandBraces("mma.m16n8k{8,16}.{f16,f32}.f16.f16 mma.m16n8k{8,16}.f32.bf16.bf16 "
                    "mma.m16n8k{4,8}.f32.tf32.tf32 mma.m16n8k32.f32.{e4m3,e5m2}.{e4m3,e5m2} "
                    "mma.{m8n8k16,m16n8k16,m16n8k32}.s32.{s8,u8}.{s8,u8} "
                    "mma.{m8n8k32,m16n8k32,m16n8k64}.s32.{s4.s4,u4.s4} "
                    "mma.{m8n8k4,m16n8k4,m16n8k8}.f64.f64.f64")) {
    const std::vector<std::string> words = Split(name, '.');
    const std::string opcode = Cat("mma.sync.aligned.", words[1], ".row.col.", words[2], ".",
                                   words[3], ".", words[4], ".", words[2]);
    const MatrixForm form = ParseMatrixForm(opcode).value_or(MatrixForm{});
    const Fragment sums = Holding(form.accumulator, form.c_registers());
    Capability needs = IsFloat(form.a) && Bits(form.a) == 8 ? Capability::kFp8 : Capability::kBase;
    if (form.a == Type::kF64 && form.m == 16) needs = Capability::kHopperArithmetic;
    const Fragment a = Holding(form.a, form.a_registers());
    const Fragment b = Holding(form.b, form.b_registers());
    const Instruction instruction{opcode + " {$d}, {$0}, {$1}, {$2}", "", sums, {a, b, sums}};
    table.push_back({name, Collective::kMma, instruction, needs, form});
  }
}

// In a name, .rs takes a from registers and .ss from the tile.
void AddWgmmas(Table& table) {
  for (const std::string& name :
       ExpandBraces("wgmma.m64n{8,16,24,32,64}k16.{f16.f16.f16,f32.f16.f16,f32.bf16.bf16}.{rs,ss}{,"
                    ".trans,.neg} "
                    "wgmma.m64n{8,16,32}k8.f32.tf32.tf32.{rs,ss}{,.neg} "
                    "wgmma.m64n{8,16,32}k32.{f16,f32}.{e4m3,e5m2}.{e4m3,e5m2}.{rs,ss} "
                    "wgmma.m64n{8,16,32}k32.s32.{s8,u8}.{s8,u8}.{rs,ss}")) {
    const std::vector<std::string> words = Split(name, '.');
    const std::string opcode =
        Cat("wgmma.mma_async.sync.aligned.", words[1], ".", words[2], ".", words[3], ".", words[4]);
    const MatrixForm form = ParseMatrixForm(opcode).value_or(MatrixForm{});
    const Fragment sums = Holding(form.accumulator, form.c_registers());
    const bool a_in_tile = words[5] == "ss";
    Instruction instruction{opcode, "", sums, {sums}};
    if (!a_in_tile) instruction.operands = {Holding(form.a, form.a_registers()), sums};
    table.push_back({name, Collective::kWgmma, instruction, Capability::kWgmma, form, a_in_tile,
                     name.ends_with(".trans"), name.ends_with(".neg")});
  }
}

Table MakeTable() {
  Table table;
  for (const auto add :
       {AddShuffles, AddVotes, AddMatchesAndReductions, AddMatrixMoves, AddMmas, AddWgmmas})
    add(table);
  return table;
}

}  // namespace

std::span<const Collective> AllCollectives() {
  static const Table table = MakeTable();  // Immutable, as the op table is.
  return table;
}

const Collective* FindCollective(std::string_view name) {
  const auto found = std::ranges::find(AllCollectives(), name, &Collective::name);
  return found == AllCollectives().end() ? nullptr : &*found;
}

WgmmaLayout LayoutOf(const Collective& wgmma, int swizzle, bool of_b) {
  const int rows = of_b ? wgmma.matrix.n : 64;
  if (swizzle == 0) return {128, 256, 1, 32 * rows};
  if (of_b && wgmma.b_transposed)
    return {16 * swizzle, 8 * swizzle, 1, 16 * RoundUp(2 * rows, swizzle)};
  return {16, 8 * swizzle, wgmma.b_transposed ? 1 : swizzle / 32, swizzle * rows};
}

}  // namespace warpsmith::ir
