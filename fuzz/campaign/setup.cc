#include "fuzz/campaign/setup.h"

#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "runtime/cubin/disassembler.h"
#include "support/parallel.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/known.h"
#include "triage/store/campaign_folder.h"
#include "triage/store/merge.h"

namespace warpsmith::fuzz {
namespace {

// It found more pairs of opcodes than a blind campaign, and no fewer bugs. See docs/benchmarks.md.
constexpr double kUsualGuidedShare = 0.75;
constexpr const char* kUnitsFolder = "corpus";

std::string Sorted(const std::vector<std::string>& words) {
  return absl::StrJoin(std::set(words.begin(), words.end()), ",");
}

// What a resumed campaign keeps. `given` holds what this run's flags and machine say.
absl::StatusOr<triage::Settings> Reconcile(triage::Settings given, const triage::Settings& stored,
                                           const std::string& folder) {
  for (const auto& [name, value] : stored) {
    const auto [entry, is_new] = given.emplace(name, value);
    if (entry->second == value) continue;
    return BadInput("the campaign in ", folder, " has ", name, " ", Quoted(value), ", not ",
                    Quoted(entry->second), "; use another --out to start a new one");
  }
  given.emplace("seed", Cat(std::random_device()()));
  given.emplace("routes", "cuda,ptx");
  given.emplace("features", "");
  given.emplace("targets", "all");
  given.emplace("build", "");
  given.emplace("shard", "");
  return given;
}

// Of two routes, one that no toolchain has or that --build rules out is dropped.
absl::StatusOr<Plan> MakePlan(const triage::Settings& settings, const Toolset& toolset) {
  Plan plan{.seed = ParseUnsigned(settings.at("seed")).value_or(0),
            .toolchains = toolset.toolchains,
            .targets = {toolset.arch},
            .pinned = ir::BuildWords(settings.at("build"))};
  for (const ir::Arch& arch : ir::AllTargets()) {
    if (settings.at("targets") == "all" && arch != toolset.arch) plan.targets.push_back(arch);
  }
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
  const std::string& features = settings.at("features");
  ASSIGN_OR_RETURN(plan.features, ParseFeatures(features.empty() ? std::vector<std::string>{}
                                                                 : Split(features, ','),
                                                toolset.arch));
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
    for (const routes::Route* route : plan.routes) {
      const ir::Build plain =
          ir::Build{.arch = toolset.arch}.At(ir::Level::kO3, route->traits.language);
      if (!plain.has_front_end() || routes::Supports(toolchain, plain).ok())
        RETURN_IF_ERROR(WithContext(TryToolchain(toolset.testbed(i), plain), toolchain.name()));
    }
    if (!toolchain.replaces_nvrtc()) continue;
    toolchain.has_grid_constant = HasGridConstant(toolset.testbed(i));
    for (const ir::Arch& arch : std::span(plan.targets).subspan(1)) {
      if (!TryToolchain(toolset.testbed(i), {.arch = arch}).ok())
        std::erase(toolchain.targets, arch.name());
    }
  }
  return absl::OkStatus();
}

triage::Settings GivenSettings(const FuzzOptions& options, const Toolset& toolset) {
  const auto name = [](std::string* out, const runtime::Toolchain& toolchain) {
    out->append(toolchain.name());
  };
  triage::Settings given = {{"arch", toolset.arch.name()},
                            {"toolchain", absl::StrJoin(toolset.toolchains, ",", name)},
                            {"on", toolset.gpu ? "gpu" : "cpu"}};
  if (!toolset.options.arch.empty()) given["targets"] = toolset.arch.name();
  if (!options.build.empty()) given["build"] = absl::StrJoin(ir::BuildWords(options.build), " ");
  if (options.seed) given["seed"] = Cat(*options.seed);
  if (std::ranges::count(toolset.toolchains, runtime::Toolchain::kPackage,
                         &runtime::Toolchain::kind) > 0) {
    std::vector<std::string> routes;
    for (const routes::Route* route : routes::AllRoutes()) {
      const auto is_for_it = [&](const runtime::Toolchain& one) {
        return one.IsFor(route->traits.language);
      };
      if (std::ranges::any_of(toolset.toolchains, is_for_it)) routes.emplace_back(route->name());
    }
    given["routes"] = Sorted(routes);
  }
  if (!options.routes.empty()) given["routes"] = Sorted(options.routes);
  if (!options.features.empty()) given["features"] = Sorted(options.features);
  return given;
}

absl::StatusOr<triage::Triage::Options> MakeTriage(const FuzzOptions& options,
                                                   const Toolset& toolset, const Toolset& others,
                                                   int jobs) {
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
                     triage::ReadKnown(folder, triage.configs, jobs));
    std::cerr << known.size() << " bugs are known from " << folder << '\n';
    triage.known.insert(triage.known.end(), known.begin(), known.end());
  }
  for (triage::Configuration config : others.configs()) {
    config.testbed.executors = toolset.executors();
    triage.configs.push_back(std::move(config));
  }
  std::vector<runtime::Toolchain> all = toolset.toolchains;
  all.insert(all.end(), others.toolchains.begin(), others.toolchains.end());
  triage.nvdisasm = runtime::FindDisassembler(all);
  return triage;
}

double GuidedShare(const FuzzOptions& options) {
  // With bugs frozen, the cases are to depend on the seed alone.
  const bool is_guided = options.guided || !options.corpus.empty() || options.avoid == "frequent";
  return options.guided_share.value_or(is_guided ? kUsualGuidedShare : 0);
}

}  // namespace

Path UsualCorpus(const Path& binary) {
  constexpr const char* kName = "seeds";
  std::error_code ignored;
  const Path above = std::filesystem::canonical(binary, ignored).parent_path().parent_path();
  for (const Path& folder : {Path(kName), above / "share/warpsmith" / kName, above / kName}) {
    if (std::filesystem::is_directory(folder, ignored)) return folder;
  }
  return kName;
}

absl::StatusOr<std::unique_ptr<CampaignSetup>> CampaignSetup::Open(
    const FuzzOptions& options, const ToolsetOptions& toolset_options,
    const std::atomic<bool>& stop) {
  ASSIGN_OR_RETURN(const Shard shard, ParseShard(options.shard));
  if (shard.count > 1 && !options.seed && !triage::IsCampaignFolder(options.out))
    return BadInput("--shard needs a --seed, the same for all shards");
  if (GuidedShare(options) > 0) RETURN_IF_ERROR(CheckFolder(Path(options.out) / kUnitsFolder));
  ASSIGN_OR_RETURN(Toolset opened, Toolset::Open(toolset_options, std::nullopt));
  std::unique_ptr<CampaignSetup> setup(new CampaignSetup(options, std::move(opened)));
  Toolset& toolset = setup->toolset_;
  for (const std::string& name : options.routes) {
    ASSIGN_OR_RETURN(const routes::Route* route, routes::ParseRoute(name));
    toolset.WantPackage(*route, options.routes.size() == 1);
  }
  RETURN_IF_ERROR(toolset.AddCompilers(&stop));
  RETURN_IF_ERROR(toolset.AddOtherGpus());
  setup->shard_ = shard;
  setup->given_ = GivenSettings(options, toolset);
  if (!options.shard.empty())
    setup->given_["shard"] = shard.count > 1 ? Cat(shard.index, "/", shard.count) : "";
  ASSIGN_OR_RETURN(const triage::Settings fresh, Reconcile(setup->given_, {}, options.out));
  RETURN_IF_ERROR(MakePlan(fresh, toolset).status());
  Path corpus = options.corpus;
  if (corpus.empty() && options.guided) corpus = UsualCorpus(toolset_options.worker);
  if (!corpus.empty() && corpus != "none") {
    absl::StatusOr<std::vector<std::string>> seeds = ReadSeeds(corpus);
    RETURN_IF_ERROR(WithContext(seeds.status(), "--corpus takes a regression corpus, or none"));
    setup->seeds_ = *std::move(seeds);
  }
  if (options.jobs == 0) setup->options_.jobs = AllowedCores();
  setup->others_.AddOtherReleases(toolset.toolchains, &stop);
  ASSIGN_OR_RETURN(setup->triage_,
                   MakeTriage(options, toolset, setup->others_, setup->options_.jobs));
  return setup;
}

absl::StatusOr<Campaign::Options> CampaignSetup::Prepare(triage::Store& store) {
  ASSIGN_OR_RETURN(const triage::CampaignProgress before, store.progress().Read());
  const bool was_merged = before.settings.contains(triage::kMergedSetting);
  for (const auto& [name, value] : before.settings) {
    if (was_merged && value.find(triage::kMergedSeparator) != std::string::npos)
      return BadInput(options_.out, " was merged from campaigns that differ in their ", name,
                      ", and cannot be resumed; give it to --known");
  }
  ASSIGN_OR_RETURN(triage::Settings settings, Reconcile(given_, before.settings, options_.out));
  if (was_merged) settings[triage::kMergedSetting] = "";
  ASSIGN_OR_RETURN(Plan plan, MakePlan(settings, toolset_));
  plan.baseline_share = options_.baseline_share;
  RETURN_IF_ERROR(TryToolchains(toolset_, plan));
  RETURN_IF_ERROR(store.progress().SaveSettings(settings));
  RETURN_IF_ERROR(StudyFindingsWithNoCause(
      store, std::span(triage_.configs).first(toolset_.toolchains.size()), options_.jobs));

  Campaign::Options campaign{plan, triage_, options_.jobs};
  campaign.cases = options_.cases.value_or(campaign.cases);
  campaign.reduce_share = options_.reduce_share;
  ASSIGN_OR_RETURN(campaign.shard, ParseShard(settings.at("shard")));
  campaign.guided_share = GuidedShare(options_);
  if (campaign.guided_share > 0) {
    guide_ = std::make_unique<Guide>(toolset_.options.worker, store.folder() / kUnitsFolder,
                                     DeriveSeed(plan.seed, campaign.shard.index), seeds_);
    campaign.guide = guide_.get();
  }
  return campaign;
}

}  // namespace warpsmith::fuzz
