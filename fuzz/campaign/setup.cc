#include "fuzz/campaign/setup.h"

#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/known.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/merge.h"

namespace warpsmith::fuzz {
namespace {

// Mutants reach more pairs of opcodes than fresh kernels, and no more bugs. See docs/benchmarks.md.
constexpr double kUsualGuidedShare = 0.25;
constexpr const char* kUnitsFolder = "corpus";

constexpr const char* kCorpusName = "seeds";

Path ShippedCorpus(const Path& binary) {
  std::error_code ignored;
  const Path above = std::filesystem::canonical(binary, ignored).parent_path().parent_path();
  for (const Path& folder : {above / "share/warpsmith" / kCorpusName, above / kCorpusName}) {
    if (IsFolder(folder)) return folder;
  }
  return kCorpusName;
}

std::string Sorted(const std::vector<std::string>& words) {
  return absl::StrJoin(std::set(words.begin(), words.end()), ",");
}

triage::Settings WithDefaults(triage::Settings settings) {
  settings.emplace("seed", Cat(std::random_device()()));
  settings.emplace("routes", "cuda,ptx");
  settings.emplace("targets", "all");
  for (const char* name : {"features", "build", "shard"}) settings.emplace(name, "");
  return settings;
}

// The setting names them, or is "all" where the user named none: then the others get a few batches.
absl::Status SetTargets(const std::string& setting, const ir::Arch& usual, Plan& plan) {
  plan.shares_targets_evenly = setting != "all";
  if (plan.shares_targets_evenly) {
    ASSIGN_OR_RETURN(plan.targets, ToolsetOptions{.targets = Split(setting, ',')}.Targets());
    return absl::OkStatus();
  }
  plan.targets = ir::AllTargets();
  std::erase(plan.targets, usual);
  plan.targets.insert(plan.targets.begin(), usual);
  return absl::OkStatus();
}

// A target that was named by itself must get batches.
absl::Status CheckNamedTargets(const FuzzOptions& options, const Toolset& toolset) {
  if (toolset.options.wants_all_targets()) return absl::OkStatus();
  for (const ir::Arch& target : toolset.targets) {
    RETURN_IF_ERROR(ParseFeatures(options.features, target).status());
    const auto has_it = [&](const runtime::Toolchain& one) { return one.HasTarget(target); };
    if (std::ranges::none_of(toolset.toolchains, has_it))
      return toolset.toolchains[0].Lacks(target.name());
  }
  return absl::OkStatus();
}

// Of two routes, one that no toolchain has or that --build rules out is dropped.
absl::StatusOr<Plan> MakePlan(const triage::Settings& settings, const Toolset& toolset) {
  Plan plan{.seed = ParseUnsigned(settings.at("seed")).value_or(0),
            .toolchains = toolset.toolchains,
            .pinned = ir::BuildWords(settings.at("build"))};
  RETURN_IF_ERROR(SetTargets(settings.at("targets"), toolset.arch, plan));
  for (const std::string& name : Split(settings.at("routes"), ',')) {
    ASSIGN_OR_RETURN(plan.routes.emplace_back(), routes::ParseRoute(name));
  }
  if (plan.routes.size() > 1) {
    std::erase_if(plan.routes, [&](const routes::Route* route) {
      if (route == &routes::CudaRoute())
        return std::ranges::none_of(toolset.toolchains, &runtime::Toolchain::compiles_cuda);
      const absl::StatusOr<ir::Build> pinned = routes::ParseBuild(plan.pinned, {&ir::kPtxLanguage});
      return route == &routes::PtxRoute() && (!pinned.ok() || pinned->level == ir::Level::kDebug);
    });
    if (plan.routes.empty()) plan.routes = {&routes::CudaRoute()};
  }
  for (const std::string& word : plan.pinned) {
    if (routes::ParseRoute(word).ok() || word.starts_with("sm_"))
      return BadInput("--build: give ", word, " with --route or --arch");
  }
  std::vector<std::string> features;
  if (!settings.at("features").empty()) features = Split(settings.at("features"), ',');
  // Each batch leaves out what its own target lacks.
  const bool is_mixed = plan.shares_targets_evenly && plan.targets.size() > 1;
  ASSIGN_OR_RETURN(plan.features, ParseFeatures(features, is_mixed ? ir::Arch{} : toolset.arch));
  for (const routes::Route* route : plan.routes)
    RETURN_IF_ERROR(CheckFeatures(plan.features.required, route->traits.language));
  RETURN_IF_ERROR(BatchSchedule::Make(plan).status());
  return plan;
}

// A broken set-up is an error up front. A front end of the user's is asked for each target too.
absl::Status TryToolchains(const Toolset& toolset, Plan& plan) {
  for (size_t i = 0; i < plan.toolchains.size(); ++i) {
    runtime::Toolchain& toolchain = plan.toolchains[i];
    if (toolchain.kind != runtime::Toolchain::kDriver &&
        toolchain.release() < runtime::kOldestRelease)
      return BadInput("a campaign needs CUDA 12.4 or later, not ", toolchain.version);
    const auto has = [&](const ir::Arch& arch) { return toolchain.HasTarget(arch); };
    const auto found = std::ranges::find_if(toolset.targets, has);
    const ir::Arch& first = found != toolset.targets.end() ? *found : toolset.arch;
    for (const routes::Route* route : plan.routes) {
      const ir::Build plain = routes::Fitted(
          toolchain, ir::Build{.arch = first}.At(ir::Level::kO3, route->traits.language));
      if (!plain.has_front_end() || routes::Supports(toolchain, plain).ok())
        RETURN_IF_ERROR(WithContext(TryToolchain(toolset.testbed(i), plain), toolchain.name()));
    }
    if (!toolchain.replaces_nvrtc()) continue;
    toolchain.has_grid_constant = HasGridConstant(toolset.testbed(i));
    for (const ir::Arch& arch : plan.targets) {
      if (arch != first && !TryToolchain(toolset.testbed(i), {.arch = arch}).ok())
        std::erase(toolchain.targets, arch.name());
    }
  }
  return absl::OkStatus();
}

triage::Settings GivenSettings(const FuzzOptions& options, const Toolset& toolset) {
  std::vector<std::string> names(toolset.toolchains.size());
  std::ranges::transform(toolset.toolchains, names.begin(), &runtime::Toolchain::name);
  triage::Settings given = {{"arch", toolset.arch.name()},
                            {"toolchain", absl::StrJoin(names, ",")},
                            {"on", toolset.gpu ? "gpu" : "cpu"}};
  if (!toolset.options.targets.empty()) {
    given["targets"] =
        absl::StrJoin(toolset.targets, ",",
                      [](std::string* text, const ir::Arch& arch) { *text += arch.name(); });
  }
  if (!options.build.empty()) given["build"] = absl::StrJoin(ir::BuildWords(options.build), " ");
  if (options.seed) given["seed"] = Cat(*options.seed);
  bool has_package = false;
  std::vector<std::string> served;
  for (const runtime::Toolchain& toolchain : toolset.toolchains) {
    has_package = has_package || toolchain.kind == runtime::Toolchain::kPackage;
    for (const routes::Route* route : routes::AllRoutes()) {
      if (toolchain.IsFor(route->traits.language)) served.emplace_back(route->name());
    }
  }
  if (has_package) given["routes"] = Sorted(served);
  if (!options.routes.empty()) given["routes"] = Sorted(options.routes);
  if (!options.features.empty()) given["features"] = Sorted(options.features);
  return given;
}

absl::StatusOr<triage::Triage::Options> MakeTriage(const FuzzOptions& options,
                                                   const Toolset& toolset, const Toolset& others) {
  triage::Triage::Options triage{.configs = toolset.configs(),
                                 .gpu = toolset.gpu_info(),
                                 .audit_share = options.audit_share,
                                 .home = toolset.arch};
  if (options.avoid != "frequent")
    triage.avoidance =
        options.avoid == "known" ? triage::Triage::kAvoidKnown : triage::Triage::kAvoidNone;
  for (const std::string& folder : options.known) {
    std::error_code ignored;
    if (std::filesystem::equivalent(folder, options.out, ignored))
      return BadInput("--known: a campaign knows its own findings; leave out ", folder);
    ASSIGN_OR_RETURN(const std::vector<triage::Cause> known,
                     triage::ReadKnown(folder, triage.configs, options.jobs));
    std::cerr << known.size() << " bugs are known from " << folder << '\n';
    triage.known.insert(triage.known.end(), known.begin(), known.end());
  }
  for (triage::Configuration config : others.configs()) {
    config.testbed.executors = toolset.executors();
    triage.configs.push_back(std::move(config));
  }
  triage.nvdisasm = toolset.nvdisasm;
  triage.named = ShippedBugs(toolset.options.worker, triage.configs);
  return triage;
}

double GuidedShare(const FuzzOptions& options) {
  // With bugs frozen, the cases are to depend on the seed alone.
  const bool is_guided = options.guided || !options.corpus.empty() || options.avoid == "frequent";
  return options.guided_share.value_or(is_guided ? kUsualGuidedShare : 0);
}

}  // namespace

std::set<std::string> NoticesOfUnrunTargets(const Toolset& toolset) {
  std::set<std::string> notices;
  for (const ir::Arch& target : toolset.targets) {
    if (const std::string obstacle = toolset.WhyNothingRuns(target); !obstacle.empty())
      notices.insert("warning: ptxas wrong code will not show, as " + obstacle);
  }
  return notices;
}

Path UsualCorpus(const Path& binary) {
  return IsFolder(kCorpusName) ? kCorpusName : ShippedCorpus(binary);
}

std::vector<triage::Cause> ShippedBugs(const Path& binary,
                                       std::span<const triage::Configuration> configs) {
  return triage::ReadNames(ShippedCorpus(binary), configs);
}

absl::Status CampaignSetup::Open(const ToolsetOptions& toolset_options,
                                 const std::atomic<bool>& stop) {
  ASSIGN_OR_RETURN(const Shard shard, ParseShard(options_.shard));
  if (shard.count > 1 && !options_.seed && !triage::IsCampaignFolder(options_.out))
    return BadInput("--shard needs a --seed, the same for all shards");
  if (GuidedShare(options_) > 0) RETURN_IF_ERROR(CheckFolder(Path(options_.out) / kUnitsFolder));
  ASSIGN_OR_RETURN(toolset_, Toolset::Open(toolset_options));
  others_ = {toolset_.options, toolset_.arch};
  for (const std::string& name : options_.routes) {
    ASSIGN_OR_RETURN(const routes::Route* route, routes::ParseRoute(name));
    toolset_.WantPackage(*route, options_.routes.size() == 1);
  }
  RETURN_IF_ERROR(toolset_.AddCompilers(&stop));
  RETURN_IF_ERROR(CheckNamedTargets(options_, toolset_));
  RETURN_IF_ERROR(toolset_.AddOtherGpus());
  settings_ = GivenSettings(options_, toolset_);
  if (!options_.shard.empty())
    settings_["shard"] = shard.count > 1 ? Cat(shard.index, "/", shard.count) : "";
  RETURN_IF_ERROR(MakePlan(WithDefaults(settings_), toolset_).status());
  Path corpus = options_.corpus;
  if (corpus.empty() && options_.guided) corpus = UsualCorpus(toolset_options.worker);
  if (!corpus.empty() && corpus != "none") {
    absl::StatusOr<std::vector<std::string>> seeds = ReadSeeds(corpus);
    RETURN_IF_ERROR(WithContext(seeds.status(), "--corpus takes a regression corpus, or none"));
    seeds_ = *std::move(seeds);
  }
  others_.AddOtherReleases(toolset_.toolchains, &stop);
  ASSIGN_OR_RETURN(triage_, MakeTriage(options_, toolset_, others_));
  return absl::OkStatus();
}

absl::StatusOr<Campaign::Options> CampaignSetup::Prepare(const triage::Settings& stored) {
  const bool was_merged = stored.contains(triage::kMergedSetting);
  for (const auto& [name, value] : stored) {
    if (was_merged && Contains(value, triage::kMergedSeparator))
      return BadInput(options_.out, " was merged from campaigns that differ in their ", name,
                      ", and cannot be resumed; give it to --known");
  }
  for (const auto& [name, value] : stored) {
    const std::string& given = settings_.emplace(name, value).first->second;
    // A GPU may join a campaign, and then confirms its findings.
    if (given != value && (name != "on" || given != "gpu"))
      return BadInput("the campaign in ", options_.out, " has ", name, " ", Quoted(value), ", not ",
                      Quoted(given), "; use another --out to start a new one");
  }
  settings_ = WithDefaults(settings_);
  if (was_merged) settings_[triage::kMergedSetting] = "";
  ASSIGN_OR_RETURN(Plan plan, MakePlan(settings_, toolset_));
  plan.baseline_share = options_.baseline_share;
  RETURN_IF_ERROR(TryToolchains(toolset_, plan));

  Campaign::Options campaign{plan, triage_, options_.jobs};
  campaign.cases = options_.cases.value_or(campaign.cases);
  campaign.reduce_share = options_.reduce_share;
  ASSIGN_OR_RETURN(campaign.shard, ParseShard(settings_.at("shard")));
  campaign.guided_share = GuidedShare(options_);
  campaign.shifts_budget = options_.avoid == "frequent";
  const oracles::Testbed& testbed = triage_.configs[0].testbed;
  const ir::Build usual{.arch = toolset_.arch};
  campaign.plan.roams = campaign.shifts_budget &&
                        testbed.Reaches(runtime::Executor::kMachineCode, usual) &&
                        !testbed.Reaches(runtime::Executor::kHardware, usual);
  campaign.shifts_guided_share = !options_.guided_share;
  if (campaign.guided_share > 0) {
    guide_ = std::make_unique<Guide>(toolset_.options.worker, Path(options_.out) / kUnitsFolder,
                                     DeriveSeed(plan.seed, campaign.shard.index), seeds_);
    campaign.guide = guide_.get();
  }
  return campaign;
}

}  // namespace warpsmith::fuzz
