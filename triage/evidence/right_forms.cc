#include "triage/evidence/right_forms.h"

#include <algorithm>
#include <bit>

#include "ir/ops/op_table.h"
#include "ir/program/edit.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/evidence/probe.h"
#include "triage/pattern/ptx_names.h"
#include "triage/pattern/substitute.h"

namespace warpsmith::triage {
namespace {

constexpr size_t kMostNodes = 3;
constexpr size_t kFormsOfANode = 4;

std::vector<const ir::Op*> NearestOps(const ir::Op& own, const ir::Build& build) {
  std::vector<const ir::Op*> ops;
  for (const ir::Op& op : ir::OpTable::Get().all()) {
    if (&op != &own && op.row == own.row && op.generated && op.BuildsWith(build) &&
        op.operands == own.operands && op.result == own.result)
      ops.push_back(&op);
  }
  std::ranges::sort(ops, {}, [&](const ir::Op* op) {
    return std::pair(std::popcount(op->flags ^ own.flags), op);
  });
  ops.resize(std::min(ops.size(), kFormsOfANode));
  return ops;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindRightForms(const oracles::Testbed& testbed,
                                                        const Failure& reduced,
                                                        const Diagnosis& diagnosis) {
  const oracles::Verdict& verdict = reduced.verdict;
  std::vector<std::string> right;
  if (IsCostlyToRepeat(verdict) || verdict.outcome == runtime::RunResult::kTimeout ||
      !verdict.is_bug() || !reduced.test.neighbours.empty())
    return right;
  Random random(1);
  const ir::Case base = WithMoreThreads(reduced.test, random);
  std::vector<std::optional<ir::Case>> cases;
  std::vector<std::string> names;
  for (size_t node = 0; node < std::min(diagnosis.statements.size(), kMostNodes); ++node) {
    const int statement = diagnosis.statements[node];
    const ir::Op* own = AllStatements(base.program)[statement]->op();
    if (own == nullptr || own->mnemonic == "mov") continue;
    for (const ir::Op* op : NearestOps(*own, base.build)) {
      std::optional<ir::Case> changed =
          Substitute(base, {statement, op, diagnosis.pattern.nodes[node].needed}, random);
      if (!changed) continue;
      cases.emplace_back(*std::move(changed));
      names.push_back(Cat(PtxNameOf(op->name), " for ", PtxNameOf(own->name)));
    }
  }
  ASSIGN_OR_RETURN(const std::vector<Probed> results,
                   ProbeEach(testbed, cases, base.build, verdict));
  for (size_t i = 0; i < names.size(); ++i) {
    if (results[i] == Probed::kPasses) right.push_back(names[i]);
  }
  return right;
}

}  // namespace warpsmith::triage
