#include "generators/mutate/ptx_mutator.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "generators/program/swarm.h"
#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ptx/rewrite/hide.h"
#include "support/text.h"

namespace warpsmith::generators {
namespace {

struct Value {
  ir::Type type;
  std::string text;
};

// An instruction that is an op of the table.
struct Site {
  const ir::Op* op;
  ptx::Span span;
  std::string guard;
  Value result;
  std::vector<Value> sources = {};
};

std::vector<Site> SitesOf(const ptx::PtxText& ptx) {
  const std::vector<bool> carries_value = CarryValues(ptx);
  std::vector<Site> sites;
  for (size_t line = 0; line < carries_value.size(); ++line) {
    const ptx::Instruction& instruction = *ptx.lines()[line].instruction;
    const std::span<const ptx::Operand> operands = instruction.operands;
    const ir::Op* op = ir::OpTable::Get().Find(instruction.opcode);
    const auto is_plain = [](const ptx::Operand& one) {
      return IsOneOf(one.kind, {ptx::Operand::kRegister, ptx::Operand::kInteger,
                                ptx::Operand::kFloat32, ptx::Operand::kFloat64});
    };
    if (!carries_value[line] || op == nullptr || std::ssize(operands) != op->arity() + 1 ||
        !std::ranges::all_of(operands, is_plain))
      continue;
    const std::string guard =
        instruction.guard.empty()
            ? ""
            : ptx.TextOf({instruction.text.begin, instruction.guard[0].text.end}) + " ";
    Site site{op, instruction.text, guard, {op->result, ptx.TextOf(operands[0].text)}};
    for (int i = 0; i < op->arity(); ++i)
      site.sources.push_back({op->operands[i], ptx.TextOf(operands[i + 1].text)});
    sites.push_back(std::move(site));
  }
  return sites;
}

// Empty for a type that has no literals.
std::string AnyLiteral(ir::Type type, Random& random) {
  const uint64_t bits = EdgeValue(type, random);
  if (type == ir::Type::kF32) return absl::StrFormat("0f%08X", bits);
  if (type == ir::Type::kF64) return absl::StrFormat("0d%016X", bits);
  return IsInteger(type) && Lanes(type) == 1 && Bits(type) >= 16 ? Cat("0x", absl::Hex(bits)) : "";
}

// The op writes the site's register, and mostly reads `values`, each in its own place. Empty if an
// operand cannot be had.
std::string InstructionText(const Site& site, const ir::Op& op, const std::vector<Value>& values,
                            int change_percent, Random& random) {
  std::string text = Cat(site.guard, op.name, " ", site.result.text);
  for (int i = 0; i < op.arity(); ++i) {
    const ir::Type type = op.operands[i];
    const bool keeps = i < std::ssize(values) && !random.Percent(change_percent);
    const Value& value = keeps ? values[i] : random.Pick(values);
    std::string operand = Accepts(type, value.type) ? value.text : "";
    if (operand.empty() || (!keeps && random.Percent(60))) operand = AnyLiteral(type, random);
    if (i == op.literal_operand) operand = Cat(random.Below(256));
    if (operand.empty()) return "";
    Append(text, ", ", operand);
  }
  return text + ";";
}

// One instruction from a `source` to the site's type. Half of them are of the site's own row.
const ir::Op& AnotherOp(const Site& site, ir::Type source, const ir::Build& build, Random& random) {
  const ir::OpTable& table = ir::OpTable::Get();
  const bool is_sibling = random.Percent(50);
  for (int attempt = 0; attempt < 300; ++attempt) {
    const ir::Op& op =
        random.Pick(table.InRow(is_sibling ? site.op->row : random.Below(table.usual_rows())));
    if (op.generated && op.is_one_instruction() && op.BuildsWith(build) &&
        Accepts(op.result, site.result.type) && Accepts(op.operands[0], source))
      return op;
  }
  return *site.op;
}

std::string Changed(const ptx::PtxText& ptx, const Site& site, const ir::Build& build,
                    Random& random) {
  switch (random.Below(3)) {
    case 0: return InstructionText(site, *site.op, site.sources, 50, random);
    case 1:
      return InstructionText(site, AnotherOp(site, site.sources[0].type, build, random),
                             site.sources, 10, random);
    default:
      std::vector<Value> values = {site.result};
      values.insert(values.end(), site.sources.begin(), site.sources.end());
      return Cat(ptx.TextOf(site.span), " ",
                 InstructionText(site, AnotherOp(site, site.result.type, build, random), values, 25,
                                 random));
  }
}

}  // namespace

std::optional<std::string> MutatePtx(const ptx::PtxText& ptx, const ir::Build& build,
                                     Random& random) {
  const std::vector<Site> sites = SitesOf(ptx);
  if (sites.empty()) return std::nullopt;
  // A bug mostly needs several ops that feed each other, and one compile tests many such places.
  constexpr int kNeighbours = 6;
  ptx::Edit edit;
  std::vector<bool> is_changed(sites.size());
  for (int places = 1 + random.Below(1 + std::min<int64_t>(std::ssize(sites) / 40, 8)); places > 0;
       --places) {
    const int first = random.Below(std::ssize(sites));
    for (int changes = random.Between(1, 4); changes > 0; --changes) {
      const size_t at = (first + random.Below(kNeighbours)) % sites.size();
      std::string text = Changed(ptx, sites[at], build, random);
      if (text.empty() || is_changed[at]) continue;
      is_changed[at] = true;
      edit.push_back({sites[at].span, std::move(text)});
    }
  }
  return ptx.With(std::move(edit));
}

}  // namespace warpsmith::generators
