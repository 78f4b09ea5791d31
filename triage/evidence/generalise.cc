#include "triage/evidence/generalise.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "ir/numeric/edge_values.h"
#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/neutralise.h"
#include "triage/pattern/ptx_names.h"
#include "triage/pattern/substitute.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kMostNodes = 6;
constexpr size_t kFamiliesOfWideNode = 3;
constexpr size_t kFamiliesOfGenericNode = 7;
constexpr size_t kMostPassing = 4;
constexpr size_t kLeastSample = 6;

using Ops = std::vector<const ir::Op*>;

struct Variant {
  ir::Case test;
  std::string label;
  Constants needed;
};

// Statements that are no ops cannot be substituted, so these go untried: a load is like one of
// another width, and a recast is the packing that it is printed as.
void AddOtherSpellings(PatternNode& node) {
  for (int bits = 8; bits <= 128 && node.label.starts_with("load."); bits *= 2)
    node.AddForm(Cat("load.b", bits), node.needed);
  if (node.needed != Constants{}) return;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (op.mnemonic != "pack" && op.mnemonic != "unpack") continue;
    const std::string recast = Cat("recast.b", Bits(op.result), ".b", Bits(op.type));
    if (node.label == recast) node.AddForm(op.name, {});
    if (node.forms.contains(op.name)) node.AddForm(recast, {});
  }
}

// The same front end, and then ptxas at -O0. Another level in the build would change both.
class UnoptimisedPtxas : public runtime::Compiler {
 public:
  explicit UnoptimisedPtxas(const runtime::Compiler& compiler) : compiler_(compiler) {}

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    return compiler_.CompileSource(
        source, routes::RouteOf(build).traits.has_own_ptxas ? build.At(ir::Level::kO0) : build);
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return compiler_.Assemble(ptx, build.PtxasPart().At(ir::Level::kO0, ir::kPtxLanguage));
  }

 private:
  const runtime::Compiler& compiler_;
};

// How many times as much a variant costs as it does through ptxas.
int ThriftOf(const Failure& reduced) {
  return std::max(routes::RouteOf(reduced.test.build).traits.compile_cost,
                  reduced.verdict.built ? 1 : 4);
}

class Generaliser {
 public:
  Generaliser(const oracles::Testbed& testbed, const Failure& reduced, const Diagnosis& diagnosis,
              const Levels& levels, absl::Time deadline)
      : testbed_(testbed),
        verdict_(reduced.verdict),
        diagnosis_(diagnosis),
        fails_unoptimised_(levels.contains(ir::Level::kO0)),
        deadline_(deadline),
        base_(WithMoreThreads(reduced.test, random_)),
        thrift_(ThriftOf(reduced)),
        statements_(diagnosis.statements),
        result_{diagnosis.pattern} {}

  absl::StatusOr<Generalisation> Run() {
    RETURN_IF_ERROR(LoadFreeLiterals());
    for (node_ = 0; node_ < std::min(diagnosis_.statements.size(), kMostNodes); ++node_) {
      if (statement().op() == nullptr) continue;
      passed_.clear();
      doubted_.clear();
      RETURN_IF_ERROR(TryConstants());
      RETURN_IF_ERROR(TryOps());
      PresumeConstants();
    }
    for (PatternNode& one : result_.pattern.nodes) {
      if (diagnosis_.pattern.workaround) AddOtherSpellings(one);
    }
    return std::move(result_);
  }

 private:
  int number() const { return statements_[node_]; }
  const ir::Statement& statement() const { return *AllStatements(base_.program)[number()]; }
  PatternNode& node() { return result_.pattern.nodes[node_]; }

  // The one value that showed the bug in this op may not show it in another.
  absl::Status LoadFreeLiterals() {
    ir::Case loaded = base_;
    std::vector<int> moved = statements_;
    for (size_t i = 0; i < moved.size(); ++i) {
      const std::vector<const ir::Statement*> all = AllStatements(loaded.program);
      const ir::Op* op = all[moved[i]]->op();
      const PatternNode& one = result_.pattern.nodes[i];
      if (op == nullptr || op->mnemonic == "mov") continue;
      std::optional<Substituted> changed =
          Substitute(loaded, {moved[i], op, one.needed, false}, random_);
      if (changed) loaded = std::move(changed->test);
      for (int& later : std::span(moved).subspan(i))
        later += static_cast<int>(AllStatements(loaded.program).size() - all.size());
    }
    ASSIGN_OR_RETURN(const std::vector<Probed> result,
                     ProbeEach(testbed_, {loaded}, base_.build, verdict_));
    if (result[0] != Probed::kFails) return absl::OkStatus();
    base_ = std::move(loaded);
    statements_ = std::move(moved);
    return absl::OkStatus();
  }

  absl::Status TryConstants() {
    constexpr int kDraws = 24;
    std::vector<Variant> variants;
    const Constants needed = node().needed;
    for (int i = 0; i < statement().op()->arity(); ++i) {
      const ir::Type type = statement().op()->operands[i];
      for (int draw = 0; draw < kDraws && needed[i] != 0 && statement().sources()[i].is_constant();
           ++draw) {
        ir::Statement changed = statement();
        const uint64_t bits = (draw < 2 ? draw : EdgeValue(type, random_)) & LowMask(Bits(type));
        changed.sources()[i] = ir::Operand::Constant(bits);
        variants.push_back({Replaced(base_, number(), {changed}), node().label, needed});
        variants.back().needed[i] = KindOfConstant(bits, Bits(type));
      }
    }
    return Try(variants);
  }

  // A few of each family are tried, and then more of those in which one fails. With no workaround
  // to show that a failure is the same one, only the op's own row is.
  absl::Status TryOps() {
    const ir::Op& own = *statement().op();
    const std::string own_family = FamilyOf(own.name);
    std::map<std::string, Ops> families;
    for (const ir::Op& op : ir::OpTable::Get().all()) {
      if (&op == &own || !op.generated || !op.BuildsWith(base_.build) ||
          (op.in_headers && !own.in_headers) || (op.mnemonic == "mov") != (own.mnemonic == "mov") ||
          (!diagnosis_.pattern.workaround && op.row != own.row) || VariantsWith({&op}).empty())
        continue;
      families[op.row == own.row ? own_family : FamilyOf(op.name)].push_back(&op);
    }
    const std::map<std::string, Ops> whole_families = families;
    Ops chosen = Draw(families[own_family], 256 / thrift_);
    chosen.push_back(&own);  // For its operands the other way round.
    const Ops nearest = chosen;
    for (auto& [family, ops] : families)
      std::ranges::copy(Draw(ops, 4 / thrift_), std::back_inserter(chosen));
    RETURN_IF_ERROR(Try(VariantsWith(chosen)));

    const std::set<std::string> failing = FailingFamilies();
    // Where several families fail, a few draws may well have missed the ops of another that do.
    const bool is_wide = failing.size() >= kFamiliesOfWideNode;
    chosen.clear();
    for (auto& [family, ops] : families) {
      if (is_wide || failing.contains(family))
        std::ranges::copy(Draw(ops, 256 / (thrift_ * thrift_)), std::back_inserter(chosen));
    }
    RETURN_IF_ERROR(Try(VariantsWith(chosen)));
    for (const auto& [family, ops] : whole_families) PresumeUntried(ops);
    node().generic = FailingFamilies().size() >= kFamiliesOfGenericNode;
    NotePassing(own, nearest);
    return absl::OkStatus();
  }

  // Where most of a sample fails, so will most of the rest. Attribution still proves each hit.
  void PresumeUntried(const Ops& family) {
    size_t failing = 0;
    size_t tried = 0;
    for (const ir::Op* op : family) {
      failing += node().forms.contains(op->name) ? 1 : 0;
      tried += WasTried(*op) ? 1 : 0;
    }
    if (!diagnosis_.pattern.workaround || failing < kLeastSample || 3 * failing < 2 * tried) return;
    for (const ir::Op* op : family) {
      if (!WasTried(*op)) node().AddForm(op->name, node().needed);
    }
  }

  // Other ops were tried only with the example's constants, and will fail with the kinds that it
  // does.
  void PresumeConstants() {
    if (!diagnosis_.pattern.workaround) return;
    // Of the forms of one label, the example's is the first.
    const Constants kinds = node().forms.lower_bound(node().label)->second;
    for (auto& [label, needed] : node().forms) {
      if (needed == node().needed) needed = kinds;
    }
  }

  bool WasTried(const ir::Op& op) const {
    return passed_.contains(op.name) || doubted_.contains(op.name);
  }

  std::set<std::string> FailingFamilies() {
    std::set<std::string> families;
    for (const auto& [label, needed] : node().forms) {
      if (needed == Constants{} || node().needed != Constants{}) families.insert(FamilyOf(label));
    }
    return families;
  }

  void NotePassing(const ir::Op& own, Ops ops) {
    std::erase_if(ops, [&](const ir::Op* op) {
      return node().forms.contains(op->name) || op == &own || !passed_.contains(op->name) ||
             doubted_.contains(op->name);
    });
    const auto distance = [&](const ir::Op* op) {
      return std::tuple(op->operands != own.operands, op->result != own.result,
                        std::popcount(op->flags ^ own.flags), op);
    };
    std::ranges::sort(ops, {}, distance);
    for (const ir::Op* op : std::span(ops).first(std::min(ops.size(), kMostPassing)))
      result_.passing.push_back(Cat(PtxNameOf(op->name), " for ", PtxNameOf(own.name)));
  }

  // Takes them out of `ops`.
  Ops Draw(Ops& ops, size_t count) {
    Ops drawn;
    while (!ops.empty() && drawn.size() < count) {
      std::swap(ops[random_.Below(std::ssize(ops))], ops.back());
      drawn.push_back(ops.back());
      ops.pop_back();
    }
    return drawn;
  }

  // The pattern, with this variant in place of the present node.
  Pattern PatternOf(const Variant& variant) const {
    Pattern pattern = diagnosis_.pattern;
    pattern.nodes[node_].forms = {{variant.label, variant.needed}};
    return pattern;
  }

  std::vector<Variant> VariantsWith(const Ops& ops) {
    const bool is_last = std::ranges::none_of(diagnosis_.pattern.edges, [&](const auto& edge) {
      return std::cmp_equal(edge.first, node_);
    });
    const Constants needed = node().needed;
    std::vector<Variant> variants;
    const auto add = [&](const Substitution& change) {
      std::optional<Substituted> changed = Substitute(base_, change, random_);
      if (!changed) return;
      Variant variant{std::move(changed->test), change.op->name, changed->needed};
      if (!MatchesOf(PatternOf(variant), FlowOf(variant.test.program)).empty())
        variants.push_back(std::move(variant));
    };
    const ir::Op& own = *statement().op();
    for (const ir::Op* op : ops) {
      add({number(), op, needed, true, is_last});
      const bool is_even = op->arity() == 2 && op->operands[0] == op->operands[1];
      if (is_even && needed[0] != needed[1]) add({number(), op, needed, true, is_last, true});
      // With such a constant, a compiler may turn an op of two operands into one of one.
      for (const uint64_t filler : {uint64_t{0}, uint64_t{1}, ~uint64_t{0}}) {
        if (!is_even || own.arity() != 1 || op->group > ir::Group::kBit ||
            own.group > ir::Group::kBit)
          break;
        for (const bool swaps : {false, true})
          add({number(), op, needed, true, is_last, swaps, filler});
      }
    }
    return variants;
  }

  // Keeps those of `cases` that give `wanted`.
  absl::StatusOr<std::vector<Probed>> Sift(std::vector<std::optional<ir::Case>>& cases,
                                           const oracles::Testbed& testbed, Probed wanted) const {
    ASSIGN_OR_RETURN(std::vector<Probed> results, ProbeEach(testbed, cases, base_.build, verdict_));
    for (size_t i = 0; i < cases.size(); ++i) {
      if (results[i] != wanted) cases[i].reset();
    }
    return results;
  }

  absl::Status Try(std::span<const Variant> variants) {
    const size_t together = 512 / (thrift_ * thrift_);
    for (size_t at = 0; at < variants.size() && absl::Now() < deadline_; at += together)
      RETURN_IF_ERROR(TryTogether(variants.subspan(at, std::min(together, variants.size() - at))));
    return absl::OkStatus();
  }

  absl::Status TryTogether(std::span<const Variant> variants) {
    std::vector<std::optional<ir::Case>> cases;
    for (const Variant& variant : variants) cases.emplace_back(variant.test);
    ASSIGN_OR_RETURN(const std::vector<Probed> results, Sift(cases, testbed_, Probed::kFails));
    for (size_t i = 0; i < variants.size(); ++i)
      (results[i] == Probed::kPasses ? passed_ : doubted_).insert(variants[i].label);
    if (verdict_.stage != oracles::Stage::kFrontEnd && base_.build.level != ir::Level::kO0) {
      const UnoptimisedPtxas unoptimised(*testbed_.compiler);
      RETURN_IF_ERROR(Sift(cases, {&unoptimised, testbed_.executors},
                           fails_unoptimised_ ? Probed::kFails : Probed::kPasses)
                          .status());
    }
    if (diagnosis_.pattern.workaround) {
      for (size_t i = 0; i < variants.size(); ++i) {
        const ir::Case& test = variants[i].test;
        if (cases[i])
          cases[i] = Neutralised(test, SitesOf(PatternOf(variants[i]), FlowOf(test.program)));
      }
      RETURN_IF_ERROR(Sift(cases, testbed_, Probed::kPasses).status());
    }
    for (size_t i = 0; i < variants.size(); ++i) {
      if (cases[i]) node().AddForm(variants[i].label, variants[i].needed);
    }
    return absl::OkStatus();
  }

  const oracles::Testbed& testbed_;
  const oracles::Verdict& verdict_;
  const Diagnosis& diagnosis_;
  bool fails_unoptimised_;
  absl::Time deadline_;
  Random random_{1};
  ir::Case base_;
  size_t thrift_;
  std::vector<int> statements_;  // Of `base_`, one for each node.
  Generalisation result_;
  size_t node_ = 0;
  std::set<std::string> passed_;
  std::set<std::string> doubted_;
};

}  // namespace

absl::StatusOr<Generalisation> Generalise(const oracles::Testbed& testbed, const Failure& reduced,
                                          const Diagnosis& diagnosis, const Levels& levels,
                                          absl::Time deadline) {
  const oracles::Verdict& verdict = reduced.verdict;
  if (IsCostlyToRepeat(verdict) || verdict.outcome == runtime::RunResult::kTimeout ||
      !verdict.is_bug() || !reduced.test.neighbours.empty())
    return Generalisation{diagnosis.pattern};
  return Generaliser(testbed, reduced, diagnosis, levels, deadline).Run();
}

}  // namespace warpsmith::triage
