#include "triage/evidence/dissect.h"

#include <algorithm>

#include "oracles/judge/first_wrong.h"
#include "ptx/rewrite/hide.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/pattern/family.h"

namespace warpsmith::triage {
namespace {

// Each takes a run of ptxas. A reduced case has about ten.
constexpr size_t kMostHidings = 160;

bool Computes(const Need& need) { return FamilyOfOpcode(need.opcode).kind != Family::kCarrier; }

// With nothing needed of it yet.
Need NeedOf(const ptx::Instruction& instruction) {
  const auto& operands = instruction.operands;
  return {.opcode = std::string(instruction.opcode),
          .unpacks = instruction.mnemonic() == "mov" && WritesRegisters(instruction) &&
                     operands[0].kind == ptx::Operand::kList,
          .negates = instruction.mnemonic() == "sub" && operands.size() == 3 &&
                     operands[1].kind == ptx::Operand::kInteger && operands[1].bits == 0};
}

// Those of the instructions that compute come first, in case there are too many.
std::vector<ptx::Hiding> HidingsToTry(const ptx::PtxText& ptx, const std::vector<bool>& carries) {
  std::vector<ptx::Hiding> all;
  for (const bool of_carriers : {false, true}) {
    for (size_t line = 0; line < carries.size() && all.size() < kMostHidings; ++line) {
      const Family family = FamilyOfOpcode(ptx.lines()[line].instruction->opcode);
      if (carries[line] && (family.kind == Family::kCarrier) == of_carriers)
        std::ranges::move(HidingsOf(ptx, line), std::back_inserter(all));
    }
  }
  return all;
}

// Of what uses a computed value and stores nothing. A reduction leaves that only if the bug needs
// it.
std::vector<ptx::Hiding> HidingsOfIdleUses(const ptx::PtxText& ptx,
                                           const std::vector<bool>& carries) {
  const auto computes = [&](size_t line) {
    return Computes(NeedOf(*ptx.lines()[line].instruction));
  };
  const auto is_of_a_computed_value = [&](const ptx::Hiding& hiding) {
    return std::ranges::any_of(hiding.producers,
                               [&](size_t line) { return carries[line] && computes(line); });
  };
  std::vector<ptx::Hiding> all;
  for (size_t line = 0; line < carries.size() && all.size() < kMostHidings; ++line) {
    if (carries[line] || !computes(line)) continue;
    std::vector<ptx::Hiding> hidings = HidingsOf(ptx, line);
    if (std::ranges::any_of(hidings, is_of_a_computed_value))
      std::ranges::move(hidings, std::back_inserter(all));
  }
  return all;
}

absl::StatusOr<bool> PassesWith(oracles::Testbed testbed, const FailingSubject& failure,
                                const std::string& ptx) {
  const auto& [subject, build, verdict] = failure;
  const runtime::HastyPtxas hasty(*testbed.compiler);
  testbed.compiler = &hasty;
  // A result that changes between runs may be right by luck.
  for (int run = 0; run < (verdict.kind == oracles::Verdict::kFlaky ? 3 : 1); ++run) {
    ASSIGN_OR_RETURN(
        const oracles::Observation seen,
        testbed.Observe(
            ptx, build.PtxasPart(),
            std::span(subject.launches).first(verdict.built ? subject.launches.size() : 0)));
    if (ProbedOf(seen, subject, verdict) != Probed::kPasses) return false;
  }
  return true;
}

// With a source of each instruction hidden, so that none is folded or fused with another.
absl::StatusOr<std::string> WithEachApart(std::string text, const std::vector<bool>& carries) {
  // Later lines go first, so that the rest keep their numbers.
  for (size_t line = carries.size(); line-- > 0;) {
    ASSIGN_OR_RETURN(const ptx::PtxText ptx, ptx::PtxText::Read(text));
    if (!carries[line] || !Computes(NeedOf(*ptx.lines()[line].instruction))) continue;
    const std::vector<ptx::Hiding> hidings = HidingsOf(ptx, line);
    const auto of_a_source = std::ranges::find_if(
        hidings, [](const ptx::Hiding& one) { return one.kind != ptx::Hiding::kGuard; });
    if (of_a_source == hidings.end()) continue;
    // Each edit declares the same names, so each needs a scope.
    const ptx::Replacement& one = of_a_source->edit[0];
    text = ptx.With({{one.span, Cat("{ ", one.text, " }")}});
  }
  return text;
}

// Of several instructions that no edit tells apart, the one whose own result is wrong, if any.
absl::StatusOr<Signature> Narrowed(Signature all, const oracles::Testbed& testbed,
                                   const FailingSubject& failure, const std::vector<bool>& carries,
                                   const Path& nvdisasm) {
  const auto& [subject, build, verdict] = failure;
  const auto does_work = [](const Need& need) {
    return Computes(need) && !ServesPredicates(need.opcode);
  };
  if (nvdisasm.empty() || std::ranges::count_if(all, does_work) < 2 || verdict.actual.empty() ||
      verdict.stage != oracles::Stage::kPtxas || verdict.hazard() != oracles::Hazard::kNone ||
      carries.size() > kMostHidings)
    return all;
  const std::string apart = WithEachApart(verdict.ptx, carries).value_or(verdict.ptx);
  ASSIGN_OR_RETURN(
      const std::optional<oracles::WrongInstruction> wrong,
      oracles::FindFirstWrong({*testbed.compiler, apart, build.PtxasPart(),
                               subject.launches[verdict.launch], subject.expected[verdict.launch]},
                              nvdisasm));
  ASSIGN_OR_RETURN(const ptx::PtxText ptx, ptx::PtxText::Read(apart));
  for (const auto& [function, instruction] : ptx.lines()) {
    const Need need = NeedOf(*instruction);
    if (wrong && instruction->line == wrong->line && Computes(need) &&
        std::ranges::count(all, need.opcode, &Need::opcode) > 0)
      return Signature{need};
  }
  return all;
}

}  // namespace

absl::StatusOr<Dissection> Dissect(const oracles::Testbed& testbed, const FailingSubject& failure,
                                   const Path& nvdisasm) {
  const oracles::Verdict& verdict = failure.verdict;
  const absl::StatusOr<ptx::PtxText> ptx = ptx::PtxText::Read(verdict.ptx);
  Dissection found;
  if (!ptx.ok()) return found;
  const std::vector<bool> carries = CarryValues(*ptx);
  const bool edits = verdict.stage != oracles::Stage::kFrontEnd && !IsCostlyToRepeat(verdict) &&
                     !routes::RouteOf(failure.build).MayWaitForEver(failure.subject.source);
  Signature needs;
  for (const auto& [function, instruction] : ptx->lines()) needs.push_back(NeedOf(*instruction));
  const auto try_each = [&](const std::vector<ptx::Hiding>& hidings) -> absl::Status {
    for (const ptx::Hiding& hiding : hidings) {
      const std::string edited = ptx->With(hiding.edit);
      ASSIGN_OR_RETURN(const bool passes, PassesWith(testbed, failure, edited));
      if (!passes) continue;
      Need& need = needs[hiding.line];
      need.source |= hiding.kind == ptx::Hiding::kRegister;
      need.constant |= hiding.kind == ptx::Hiding::kConstant;
      need.guard |= hiding.kind == ptx::Hiding::kGuard;
      for (const size_t producer : hiding.producers) needs[producer].result = true;
      found.workarounds.push_back(hiding.advice);
      if (found.worked_around.empty()) found.worked_around = edited;
    }
    return absl::OkStatus();
  };
  if (edits) RETURN_IF_ERROR(try_each(HidingsToTry(*ptx, carries)));
  if (edits && found.workarounds.empty())
    RETURN_IF_ERROR(try_each(HidingsOfIdleUses(*ptx, carries)));
  // Edits of moves alone say too little, as any kernel has those.
  const bool is_told = std::ranges::any_of(
      needs, [](const Need& need) { return need.has_workaround() && Computes(need); });
  for (size_t line = 0; line < needs.size(); ++line) {
    const Need& need = needs[line];
    if (need.has_workaround() ||
        (!is_told && carries[line] && (Computes(need) || found.workarounds.empty())))
      found.signature.push_back(need);
  }
  if (!found.workarounds.empty()) return found;
  ASSIGN_OR_RETURN(found.signature,
                   Narrowed(std::move(found.signature), testbed, failure, carries, nvdisasm));
  return found;
}

}  // namespace warpsmith::triage
