#include "triage/reduce/ptx_case.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "ir/launch/launch_text.h"
#include "oracles/judge/first_wrong.h"
#include "oracles/judge/reference.h"
#include "oracles/ptx_emulator/samples.h"
#include "ptx/rewrite/edit.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

using Edits = std::vector<std::function<ptx::Edit()>>;
using Orphans = ptx::PtxText::Orphans;

// From the end, so that a value's readers go before it does.
Edits CutRuns(const ptx::PtxText& ptx, size_t length) {
  Edits edits;
  for (size_t end = ptx.lines().size(); end > 0; end -= std::min(length, end)) {
    for (const Orphans orphans : {Orphans::kTakeASource, Orphans::kZero, Orphans::kOne}) {
      if (orphans != Orphans::kOne || length == 1)
        edits.emplace_back(
            [=, &ptx] { return ptx.Cut(end - std::min(length, end), end, orphans); });
    }
  }
  return edits;
}

// Runs between labels and branches, alone and with the branch before them.
Edits CutBlocks(const ptx::PtxText& ptx) {
  const std::vector<ptx::PtxText::Line>& lines = ptx.lines();
  Edits edits;
  for (size_t first = 0, end = 1; end <= lines.size(); ++end) {
    const ptx::Instruction& last = *lines[end - 1].instruction;
    const bool labelled =
        end < lines.size() &&
        ptx.TextOf({last.text.end, lines[end].instruction->text.begin}).find(':') !=
            std::string::npos;
    if (end < lines.size() && !labelled && last.mnemonic() != "bra") continue;
    for (const size_t from : {first, first - std::min<size_t>(first, 1)})
      edits.emplace_back([=, &ptx] { return ptx.Cut(from, end, Orphans::kZero); });
    first = end;
  }
  return edits;
}

// A store is often all that keeps a long chain alive.
Edits CutStores(const ptx::PtxText& ptx) {
  ptx::Edit stores;
  for (const auto& [function, instruction] : ptx.lines()) {
    if (instruction->mnemonic() == "st" && instruction->opcode.find(".param") == std::string::npos)
      stores.push_back({instruction->text});
  }
  Edits edits;
  for (size_t length = stores.size() / 2; length > 0; length /= 2) {
    for (size_t first = 0; first < stores.size(); first += length) {
      const auto part = std::span(stores).subspan(first, std::min(length, stores.size() - first));
      edits.emplace_back([edit = ptx::Edit(part.begin(), part.end())] { return edit; });
    }
  }
  return edits;
}

// Guards go, and a source becomes a constant or one of the instruction's other sources.
Edits PlainerOperands(const ptx::PtxText& ptx) {
  Edits edits;
  const auto add = [&](const ptx::Span& span, const std::string& text) {
    edits.emplace_back([=] { return ptx::Edit{{span, text}}; });
  };
  for (const auto& [function, instruction] : ptx.lines()) {
    for (const ptx::Operand& guard : instruction->guard)
      add({instruction->text.begin, ptx.text().find_first_not_of(" \t", guard.text.end)}, "");
    const auto sources =
        std::span(instruction->operands).subspan(WritesRegisters(*instruction) ? 1 : 0);
    for (const ptx::Operand& operand : sources) {
      for (const ptx::Operand& source : operand.kind == ptx::Operand::kList
                                            ? std::span(operand.items)
                                            : std::span(&operand, 1)) {
        if (source.kind != ptx::Operand::kRegister) continue;
        const bool is_float =
            instruction->opcode.ends_with(".f32") || instruction->opcode.ends_with(".f64");
        add(source.text, is_float ? "0.0" : "0");
        add(source.text, is_float ? "1.0" : "1");
        if (&operand != sources.data() && sources[0].kind == ptx::Operand::kRegister)
          add(source.text, ptx.TextOf(sources[0].text));
      }
    }
  }
  return edits;
}

// An instruction becomes a load of a value that it gave, so that all which led to it can go.
Edits LoadValues(const ptx::PtxText& ptx, const oracles::LineValues& values) {
  constexpr size_t kValuesOfALine = 3;
  Edits edits;
  for (const auto& [function, instruction] : std::views::reverse(ptx.lines())) {
    if (!OnlyWritesRegisters(*instruction) || !instruction->guard.empty() ||
        instruction->operands[0].kind != ptx::Operand::kRegister)
      continue;
    const int bits = function->register_bits[instruction->operands[0].index];
    std::set<uint64_t> seen;
    for (auto one = values.lower_bound({instruction->line, 0});
         one != values.end() && one->first.first == instruction->line &&
         seen.size() < kValuesOfALine;
         ++one)
      seen.insert(one->second.back().bits & LowMask(bits));
    if (!IsOneOf(bits, {16, 32, 64})) continue;
    for (const uint64_t value : seen) {
      const std::string text =
          absl::Substitute("{ .global .b$0 value_$1 = 0x$1; ld.global.b$0 $2, [value_$1]; }", bits,
                           absl::Hex(value), ptx.TextOf(instruction->operands[0].text));
      edits.emplace_back([span = instruction->text, text] { return ptx::Edit{{span, text}}; });
    }
  }
  return edits;
}

// Buffers over this are only cut and zeroed whole, as each candidate is a copy of all.
constexpr size_t kMostBytesInParts = 1 << 16;
constexpr size_t kMostParts = 32;

void SetBytes(ir::Argument& argument, Bytes bytes) {
  const bool zero = std::ranges::count(bytes, 0) == std::ssize(bytes);
  argument.recipe = zero ? Cat("zeros:", bytes.size()) : "";
  argument.bytes = std::move(bytes);
}

void AddZeroed(const ir::Launch& launch, size_t position, size_t length,
               std::vector<ir::Launch>& simpler) {
  const Bytes& bytes = launch.arguments[position].bytes;
  for (size_t first = 0; first < bytes.size(); first += length) {
    Bytes zeroed = bytes;
    std::ranges::fill(std::span(zeroed).subspan(first, std::min(length, bytes.size() - first)), 0);
    if (zeroed != bytes)
      SetBytes(simpler.emplace_back(launch).arguments[position], std::move(zeroed));
  }
}

// Fewer threads, buffers cut to `reach`, and inputs zeroed: whole, and with `finely` also in parts.
std::vector<ir::Launch> SimplerLaunches(const ir::Launch& launch, std::span<const size_t> reach,
                                        bool finely) {
  std::vector<ir::Launch> simpler;
  if (ir::Volume(launch.grid) > ir::Volume(launch.cluster))
    simpler.emplace_back(launch).grid = launch.cluster;
  for (const uint32_t threads : {1U, 2U, 32U, launch.block[0] / 2}) {
    if (threads > 0 && threads < ir::Volume(launch.block))
      simpler.emplace_back(launch).block = {threads, 1, 1};
  }
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Bytes& bytes = launch.arguments[i].bytes;
    const size_t used = (std::max<size_t>(reach[i], 1) + 15) / 16 * 16;
    if (launch.arguments[i].kind == ir::Argument::kBuffer && launch.arguments[i].rows == 0 &&
        used < bytes.size())
      SetBytes(simpler.emplace_back(launch).arguments[i],
               {bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(used)});
    AddZeroed(launch, i, std::max<size_t>(bytes.size(), 1), simpler);
  }
  for (size_t i = 0; i < launch.arguments.size() && finely; ++i) {
    const size_t size = launch.arguments[i].bytes.size();
    for (size_t length = size / 2;
         length > 0 && length * kMostParts >= size && size <= kMostBytesInParts; length /= 2)
      AddZeroed(launch, i, length, simpler);
  }
  return simpler;
}

bool UsesUnwritten(const oracles::Rehearsal& rehearsal) {
  return rehearsal.computed_with_unwritten || rehearsal.stores_unwritten_at != 0;
}

// What all candidates have from the original.
struct PtxRules {
  PtxCaseOptions options;
  bool is_run = true;  // If it is the compiler that fails, only the emulator launches them.
  bool is_beyond_emulator = false;
  int64_t steps = oracles::kMostSteps;  // A cut may leave a loop with no end.
  bool may_use_unwritten = false;       // Only if the original does, as it makes a poor reproducer.
};

// Its buffers may be large, so candidates share it and what is known of it.
struct MeasuredLaunch {
  explicit MeasuredLaunch(ir::Launch given)
      : launch(std::move(given)), hash(StableHash(absl::StrJoin(LaunchFlags(launch), " "))) {
    cost = {static_cast<int64_t>(ir::Volume(launch.grid) * ir::Volume(launch.block)), 0, 0};
    for (const ir::Argument& argument : launch.arguments) {
      cost[1] += std::ssize(argument.bytes);
      cost[2] += std::ssize(argument.bytes) - std::ranges::count(argument.bytes, 0);
    }
  }

  ir::Launch launch;
  uint64_t hash;
  std::vector<int64_t> cost;  // Threads, bytes, and bytes that are not zero.
};

absl::StatusOr<oracles::Buffers> Rehearse(const PtxRules& rules, const ptx::PtxText& ptx,
                                          const ir::Launch& launch, oracles::Rehearsal& rehearsal) {
  oracles::DecodeOptions options = oracles::LeewayOfFile(rules.options.build);
  if (rules.is_beyond_emulator) options.unknown = oracles::DecodeOptions::kGivesOpenBits;
  ASSIGN_OR_RETURN(const oracles::Kernel kernel,
                   DecodeKernel(ptx.module(), launch.kernel, options));
  // Samples are dear while the kernel is large. Rounding has to differ for long to slip past few.
  constexpr int64_t kStepsOfAllSamples = 2'000'000;
  constexpr int64_t kLeastSamples = 8;
  oracles::Sampler sampler(kernel, launch);
  rehearsal.steps = rules.steps;
  ASSIGN_OR_RETURN(oracles::Buffers outputs, sampler.First(rehearsal));
  const int64_t samples = std::clamp<int64_t>(kStepsOfAllSamples / (rehearsal.steps_taken + 1),
                                              kLeastSamples, oracles::kMostSamples);
  for (int sample = 1; sample < samples && launch.samples > 0 && sampler.varies(); ++sample)
    RETURN_IF_ERROR(sampler.Add(sample, outputs));
  return outputs;
}

class PtxCase : public TestCase {
 public:
  PtxCase(PtxRules rules, std::shared_ptr<const ptx::PtxText> ptx,
          std::shared_ptr<const MeasuredLaunch> measured)
      : rules_(std::move(rules)),
        ptx_(std::move(ptx)),
        launch_(std::move(measured)),
        cost_(ptx_->Cost()) {
    if (launch_) std::ranges::copy(launch_->cost, std::back_inserter(cost_));
  }

  const ir::Build& build() const override { return rules_.options.build; }
  std::vector<int64_t> cost() const override { return cost_; }
  std::string Text() const override { return ptx_->text(); }
  const ir::Launch* launch() const override { return launch_ ? &launch_->launch : nullptr; }
  uint64_t Hash() const override {
    return StableHash(ptx_->text()) ^ (launch_ ? launch_->hash : 0);
  }
  Json Facts() const override {
    return {{"instructions", ptx_->lines().size() + ptx_->module().functions.size()}};
  }

  absl::StatusOr<oracles::Subject> ToSubject(const oracles::Testbed& testbed) const override {
    oracles::Subject subject{.ptx = ptx_->text()};
    if (!launch_) return subject;
    oracles::Rehearsal rehearsal;
    ASSIGN_OR_RETURN(oracles::Buffers expected, Rehearse(rules_, *ptx_, *launch(), rehearsal));
    RETURN_IF_ERROR(Require(rules_.may_use_unwritten || !UsesUnwritten(rehearsal),
                            "it uses a value that nothing wrote"));
    if (!rules_.is_run) return subject;
    subject.launches.push_back(*launch());
    subject.expected.push_back(std::move(expected));
    if (rules_.is_beyond_emulator)
      RETURN_IF_ERROR(SetReference(testbed, build(), subject.ptx, subject));
    return subject;
  }

  std::vector<ReductionPass> Passes() const override {
    // A crash may need dead code. If this one does not, every candidate loses its own.
    const auto shrinking = [this](auto edits) {
      return ReductionPass{
          [this, edits] { return Propose(edits(*ptx_), ptx_->DeadCode().empty()); }};
    };
    const ReductionPass tidy = {[this] {
      return Propose(
          {[this] { return ptx_->Comments(); }, [this] { return ptx_->DebugDirectives(); },
           [this] { return ptx_->Unused(rules_.options.kernel); }},
          false);
    }};
    const auto launches = [this] { return ProposeLaunches(); };
    std::vector<ReductionPass> passes = {
        tidy,
        {[this] { return Propose({[this] { return ptx_->DeadCode(); }}, false); }},
        shrinking(CutStores),
        shrinking(CutBlocks)};
    for (size_t length = kLongestRun; length > 0; length /= 2)
      passes.push_back(shrinking([length](const ptx::PtxText& ptx) {
        return length == 1 || 2 * length <= ptx.lines().size() ? CutRuns(ptx, length) : Edits();
      }));
    passes.insert(passes.end(), {shrinking(PlainerOperands),
                                 // A cut may make code dead that the failure still needs.
                                 {[this] { return Propose(CutRuns(*ptx_, 1), false); }},
                                 {[this] { return ProposeLoads(); }},
                                 tidy,
                                 {launches, ReductionPass::kAfterRounds}});
    if (!rules_.options.keeps_launch) passes.push_back({launches, ReductionPass::kBeforeRounds});
    return passes;
  }

 private:
  // Halving it ends in 6, 3 and 1, which takes fewer compiles than 4, 2 and 1.
  static constexpr size_t kLongestRun = 3 << 16;

  Proposals Propose(Edits edits, bool remove_dead_code) const {
    Proposals proposals;
    for (std::function<ptx::Edit()>& one : edits) {
      proposals.emplace_back([this, remove_dead_code, edit = std::move(one)]() -> TestCasePtr {
        absl::StatusOr<ptx::PtxText> edited = ptx::PtxText::Read(ptx_->With(edit()));
        if (edited.ok() && remove_dead_code)
          edited = ptx::PtxText::Read(edited->With(edited->DeadCode()));
        if (!edited.ok()) return nullptr;
        return std::make_shared<PtxCase>(rules_, std::make_shared<ptx::PtxText>(*std::move(edited)),
                                         launch_);
      });
    }
    return proposals;
  }

  Proposals ProposeLoads() const {
    if (!launch_ || !rules_.is_run) return {};
    return Propose(LoadValues(*ptx_, oracles::ValuesOfLines(ptx_->text(), *launch())), true);
  }

  Proposals ProposeLaunches() const {
    Proposals proposals;
    oracles::Rehearsal rehearsal;
    if (!launch_ || !Rehearse(rules_, *ptx_, *launch(), rehearsal).ok()) return proposals;
    for (ir::Launch& one : SimplerLaunches(*launch(), rehearsal.reach, rules_.is_run)) {
      proposals.emplace_back([this, simpler = std::move(one)] {
        return std::make_shared<PtxCase>(rules_, ptx_, std::make_shared<MeasuredLaunch>(simpler));
      });
    }
    return proposals;
  }

  PtxRules rules_;
  std::shared_ptr<const ptx::PtxText> ptx_;
  std::shared_ptr<const MeasuredLaunch> launch_;  // Null if it is only compiled.
  std::vector<int64_t> cost_;
};

}  // namespace

absl::StatusOr<FailingCase> FailingPtx(const oracles::Subject& subject, oracles::Verdict verdict,
                                       PtxCaseOptions options) {
  constexpr int64_t kSpareSteps = 100'000;
  if (!subject.seen_to_be_safe && verdict.built)
    return absl::UnimplementedError(
        Cat("no candidate could be shown to be safe to launch: ", subject.doubt.message()));
  ASSIGN_OR_RETURN(ptx::PtxText ptx, ptx::PtxText::Read(subject.ptx));
  if (!subject.launches.empty()) options.kernel = subject.launches[0].kernel;
  PtxRules rules{std::move(options), verdict.built, !subject.doubt.ok()};
  std::shared_ptr<const MeasuredLaunch> measured;
  if (!subject.launches.empty() && (rules.is_run || !rules.is_beyond_emulator)) {
    measured = std::make_shared<MeasuredLaunch>(subject.launches[std::exchange(verdict.launch, 0)]);
    oracles::Rehearsal rehearsal;
    RETURN_IF_ERROR(Rehearse(rules, ptx, measured->launch, rehearsal).status());
    rules.steps = (4 * (oracles::kMostSteps - rehearsal.steps)) + kSpareSteps;
    rules.may_use_unwritten = UsesUnwritten(rehearsal);
  }
  return FailingCase{
      std::make_shared<PtxCase>(std::move(rules), std::make_shared<ptx::PtxText>(std::move(ptx)),
                                std::move(measured)),
      std::move(verdict)};
}

}  // namespace warpsmith::triage
