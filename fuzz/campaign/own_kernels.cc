#include "fuzz/campaign/own_kernels.h"

#include "fuzz/inputs/folders.h"
#include "fuzz/suite/suite.h"
#include "generators/mutate/ptx_mutator.h"
#include "oracles/ptx_emulator/samples.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// How many steps the emulator takes, if the kernel is well defined and ends within `most`.
absl::StatusOr<int64_t> StepsOf(const ptx::PtxText& ptx, const ir::Launch& launch,
                                const ir::Build& build, int64_t most) {
  ASSIGN_OR_RETURN(const oracles::Kernel kernel,
                   DecodeKernel(ptx.module(), launch.kernel, oracles::LeewayOfFile(build)));
  oracles::Rehearsal rehearsal{.steps = most};
  RETURN_IF_ERROR(oracles::Sampler(kernel, launch).First(rehearsal).status());
  return rehearsal.steps_taken;
}

// Nothing if the emulator cannot vouch for it. It launches nothing.
std::optional<oracles::Subject> SubjectOf(const ptx::PtxText& ptx, const ir::Launch& launch,
                                          const ir::Build& build, int64_t most_steps) {
  oracles::Subject subject{.ptx = ptx.text(), .launches = {launch}};
  const bool is_defined =
      StepsOf(ptx, launch, build, most_steps).ok() &&
      SetReference({}, build, subject.ptx, subject, {.module = &ptx.module()}).ok() &&
      subject.doubt.ok() && !subject.launches.empty();
  return is_defined ? std::optional(std::move(subject)) : std::nullopt;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OwnKernels>> OwnKernels::Load(const std::vector<std::string>& paths,
                                                             const Toolset& toolset,
                                                             const Notify& notify) {
  ASSIGN_OR_RETURN(const std::vector<InputFile> files, FindInputFiles(paths));
  auto kernels = std::make_unique<OwnKernels>();
  ToolsetOptions options = toolset.options;
  options.on = "cpu";
  for (const InputFile& file : files) {
    const auto skip = [&](const absl::Status& status) {
      if (!status.ok())
        notify(Cat("skipped a kernel of ", file.path.string(), ": ", status.message()));
      return absl::OkStatus();
    };
    const absl::Status read =
        ForEachKernel(file, {}, options, [&](const KernelOptions& one, const std::string& /*key*/) {
          return skip(kernels->Add(one, options));
        });
    RETURN_IF_ERROR(file.was_named ? WithContext(read, file.path.string()) : skip(read));
  }
  if (kernels->families_.empty()) return BadInput("--kernels: none of them can be mutated");
  notify(Cat("half of the time goes to mutants of your kernels, of which there are ",
             kernels->families_.size()));
  return kernels;
}

absl::Status OwnKernels::Add(const KernelOptions& options, const ToolsetOptions& toolset_options) {
  ASSIGN_OR_RETURN(KernelFile file, KernelFile::Load(options, toolset_options));
  RETURN_IF_ERROR(file.toolset.AddCompilers());
  const ir::Build build = routes::Fitted(file.toolset.toolchains[0], file.build);
  ASSIGN_OR_RETURN(const auto subject, file.SubjectFor(0, build));
  RETURN_IF_ERROR(subject->doubt);
  RETURN_IF_ERROR(Require(!subject->launches.empty(), "it has no launch"));
  std::string text = subject->ptx;
  if (build.has_front_end()) {
    ASSIGN_OR_RETURN(const runtime::Compiled compiled,
                     file.toolset.compilers[0].CompileSource(subject->source, build));
    RETURN_IF_ERROR(Require(compiled.ok(), "it does not compile"));
    text = compiled.output;
  }
  ASSIGN_OR_RETURN(ptx::PtxText ptx, ptx::PtxText::Read(std::move(text)));
  Family family{options.file, build.PtxasPart(), subject->launches};
  for (const ir::Launch& launch : family.launches) {
    ASSIGN_OR_RETURN(const int64_t steps, StepsOf(ptx, launch, family.build, oracles::kMostSteps));
    // A mutant may have a loop that never ends.
    family.most_steps = std::max(family.most_steps, 100'000 + (2 * steps));
  }
  Random random(0);
  RETURN_IF_ERROR(
      Require(generators::MutatePtx(ptx, family.build, random).has_value(), "it computes nothing"));
  family.members = {std::make_shared<const ptx::PtxText>(std::move(ptx))};
  families_.push_back(std::move(family));
  return absl::OkStatus();
}

bool OwnKernels::has_any() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(families_,
                             [](const Family& one) { return !one.was_tried || one.passes; });
}

void OwnKernels::Keep(Family& family, std::shared_ptr<const ptx::PtxText> mutant, Random& random) {
  constexpr size_t kMostMembers = 8;
  // Each generation is longer, and further from the kernel.
  if (mutant->text().size() > 2 * family.members[0]->text().size()) return;
  if (family.members.size() < kMostMembers) {
    family.members.push_back(std::move(mutant));
  } else {
    family.members[random.Between(1, kMostMembers - 1)] = std::move(mutant);
  }
}

absl::StatusOr<OwnKernels::Outcome> OwnKernels::Try(const triage::Configuration& config,
                                                    uint64_t seed) {
  Random random(seed);
  std::unique_lock lock(mutex_);
  const auto untried = std::ranges::find(families_, false, &Family::was_tried);
  const bool is_original = untried != families_.end();
  Family& family = is_original ? *untried : families_[random.Below(std::ssize(families_))];
  if (std::exchange(family.was_tried, true) && !family.passes) return Outcome{};
  std::shared_ptr<const ptx::PtxText> ptx =
      random.Percent(40) ? family.members[0] : random.Pick(family.members);
  lock.unlock();

  Outcome outcome{{{"kernel_mutants", 1}}};
  ir::Build build = family.build;
  if (!is_original) {
    if (random.Percent(25)) build.level = random.Pick({ir::Level::kO1, ir::Level::kO2});
    absl::StatusOr<ptx::PtxText> mutant =
        ptx::PtxText::Read(generators::MutatePtx(*ptx, build, random).value_or(""));
    if (!mutant.ok()) return outcome;
    ptx = std::make_shared<const ptx::PtxText>(*std::move(mutant));
  }
  std::optional<oracles::Subject> subject =
      SubjectOf(*ptx, random.Pick(family.launches), build, family.most_steps);
  if (!subject) return outcome;
  ASSIGN_OR_RETURN(oracles::Verdict verdict, Examine(config.testbed, *subject, build));
  // A mutant may give an instruction a register of the wrong type.
  if (!verdict.built && !IsOneOf(verdict.kind, {oracles::Verdict::kCrash, oracles::Verdict::kHang}))
    return outcome;
  if (verdict.is_failure()) {
    outcome.totals.insert({{"failing_cases", 1}, {"verdict_" + verdict.name(), 1}});
    outcome.queued = {.verdict = oracles::VerdictClass::Of(verdict),
                      .toolchain = config.toolchain.name(),
                      .tried = true,
                      .source = family.path,
                      .source_hash = static_cast<int64_t>(StableHash(ptx->text()))};
    outcome.failure = {
        {*std::move(subject), build, std::move(verdict)}, family.launches[0].kernel, false};
  } else if (verdict.kind != oracles::Verdict::kPass) {
    return outcome;
  }
  outcome.totals["kernel_mutants_judged"] = 1;
  lock.lock();
  if (is_original) family.passes = !outcome.failure;
  if (!is_original && !outcome.failure) Keep(family, std::move(ptx), random);
  return outcome;
}

}  // namespace warpsmith::fuzz
