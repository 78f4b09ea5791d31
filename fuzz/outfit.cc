#include "fuzz/outfit.h"

#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "generators/random.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/disassembler.h"
#include "runtime/parallel.h"
#include "triage/campaign_folder.h"
#include "triage/known.h"
#include "triage/merge.h"

namespace warpsmith {
namespace {

// It found more pairs of opcodes than a blind campaign, and no fewer bugs. See docs/benchmarks.md.
constexpr double kUsualGuidedShare = 0.75;
constexpr const char* kUnitsFolder = "corpus";

std::string Sorted(const std::vector<std::string>& words) {
  return absl::StrJoin(std::set(words.begin(), words.end()), ",");
}

// What a resumed campaign keeps. `given` holds what this run's flags and machine say.
absl::StatusOr<Settings> Reconcile(Settings given, const Settings& stored,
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
absl::StatusOr<Plan> MakePlan(const Settings& settings, const Lab& lab) {
  Plan plan{.seed = ParseUnsigned(settings.at("seed")).value_or(0),
            .toolchains = lab.toolchains,
            .targets = {lab.arch},
            .pinned = BuildWords(settings.at("build"))};
  for (const Arch& arch : AllTargets()) {
    if (settings.at("targets") == "all" && arch != lab.arch) plan.targets.push_back(arch);
  }
  for (const std::string& name : Split(settings.at("routes"), ',')) {
    ASSIGN_OR_RETURN(plan.routes.emplace_back(), ParseRoute(name));
  }
  if (plan.routes.size() > 1) {
    std::erase_if(plan.routes, [&](Route route) {
      const absl::StatusOr<Build> pinned = ParseBuild(plan.pinned, {route});
      if (route == Route::kCute) return false;
      return route == Route::kPtx ? !pinned.ok() || pinned->level == Level::kDebug
                                  : std::ranges::none_of(lab.toolchains, &Toolchain::compiles_cuda);
    });
    if (plan.routes.empty()) plan.routes = {Route::kCuda};
  }
  for (const std::string& word : plan.pinned) {
    if (ParseRoute(word).ok() || word.starts_with("sm_"))
      return BadInput("--build: give ", word, " with --route or --arch");
  }
  const std::string& features = settings.at("features");
  ASSIGN_OR_RETURN(plan.features, ParseFeatures(features.empty() ? std::vector<std::string>{}
                                                                 : Split(features, ','),
                                                lab.arch));
  if (plan.features.required[kCooperation] && std::ranges::count(plan.routes, Route::kCute) > 0)
    return BadInput("the cute route has no cooperation");
  RETURN_IF_ERROR(Dealer::Make(plan).status());
  return plan;
}

// A broken set-up is an error up front. A front end of the user's is asked for each target too.
absl::Status TryToolchains(const Lab& lab, Plan& plan) {
  for (size_t i = 0; i < plan.toolchains.size(); ++i) {
    Toolchain& toolchain = plan.toolchains[i];
    if (toolchain.kind != Toolchain::kDriver && toolchain.release() < kOldestRelease)
      return BadInput("a campaign needs CUDA 12.4 or later, not ", toolchain.version);
    for (const Route route : plan.routes) {
      const Build plain = Build{.arch = lab.arch}.At(Level::kO3, route);
      if (route == Route::kPtx || toolchain.Supports(plain).ok())
        RETURN_IF_ERROR(WithContext(TryToolchain(lab.testbed(i), plain), toolchain.name()));
    }
    if (!toolchain.has_own_front_end() || toolchain.kind == Toolchain::kCute) continue;
    toolchain.has_grid_constant = HasGridConstant(lab.testbed(i));
    for (const Arch& arch : std::span(plan.targets).subspan(1)) {
      if (!TryToolchain(lab.testbed(i), {.arch = arch}).ok())
        std::erase(toolchain.targets, arch.name());
    }
  }
  return absl::OkStatus();
}

Settings GivenSettings(const FuzzOptions& options, const Lab& lab) {
  const auto name = [](std::string* out, const Toolchain& toolchain) {
    out->append(toolchain.name());
  };
  Settings given = {{"arch", lab.arch.name()},
                    {"toolchain", absl::StrJoin(lab.toolchains, ",", name)},
                    {"on", lab.gpu ? "gpu" : "cpu"}};
  if (!lab.options.arch.empty()) given["targets"] = lab.arch.name();
  if (!options.build.empty()) given["build"] = absl::StrJoin(BuildWords(options.build), " ");
  if (options.seed) given["seed"] = Cat(*options.seed);
  const auto dsls = std::ranges::count(lab.toolchains, Toolchain::kCute, &Toolchain::kind);
  if (dsls > 0) given["routes"] = dsls == std::ssize(lab.toolchains) ? "cute" : "cuda,cute,ptx";
  if (!options.routes.empty()) given["routes"] = Sorted(options.routes);
  if (!options.features.empty()) given["features"] = Sorted(options.features);
  return given;
}

absl::StatusOr<Triage::Options> MakeTriage(const FuzzOptions& options, const Lab& lab,
                                           const Lab& others, int jobs) {
  Triage::Options triage{.rigs = lab.rigs(),
                         .gpu = lab.gpu_info(),
                         .audit_share = options.audit_share,
                         .home = lab.arch};
  if (options.avoid != "frequent")
    triage.avoidance = options.avoid == "known" ? Triage::kAvoidKnown : Triage::kAvoidNone;
  for (const std::string& folder : options.known) {
    std::error_code ignored;
    if (std::filesystem::equivalent(folder, options.out, ignored))
      return BadInput("--known: a campaign knows its own findings; leave out ", folder);
    ASSIGN_OR_RETURN(const std::vector<Cause> known, ReadKnown(folder, triage.rigs, jobs));
    std::cerr << known.size() << " bugs are known from " << folder << '\n';
    triage.known.insert(triage.known.end(), known.begin(), known.end());
  }
  for (Rig rig : others.rigs()) {
    rig.testbed.device = lab.device();
    triage.rigs.push_back(std::move(rig));
  }
  std::vector<Toolchain> all = lab.toolchains;
  all.insert(all.end(), others.toolchains.begin(), others.toolchains.end());
  triage.nvdisasm = FindDisassembler(all);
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

absl::StatusOr<std::unique_ptr<Outfit>> Outfit::Open(const FuzzOptions& options,
                                                     const LabOptions& lab_options,
                                                     const std::atomic<bool>& stop) {
  ASSIGN_OR_RETURN(const Shard shard, ParseShard(options.shard));
  if (shard.count > 1 && !options.seed && !IsCampaignFolder(options.out))
    return BadInput("--shard needs a --seed, the same for all shards");
  if (GuidedShare(options) > 0) RETURN_IF_ERROR(CheckFolder(Path(options.out) / kUnitsFolder));
  ASSIGN_OR_RETURN(Lab opened, Lab::Open(lab_options, std::nullopt));
  std::unique_ptr<Outfit> outfit(new Outfit(options, std::move(opened)));
  Lab& lab = outfit->lab_;
  if (std::ranges::count(options.routes, "cute") > 0) lab.WantDsl(options.routes.size() == 1);
  RETURN_IF_ERROR(lab.AddCompilers(&stop));
  RETURN_IF_ERROR(lab.AddOtherGpus());
  outfit->shard_ = shard;
  outfit->given_ = GivenSettings(options, lab);
  if (!options.shard.empty())
    outfit->given_["shard"] = shard.count > 1 ? Cat(shard.index, "/", shard.count) : "";
  ASSIGN_OR_RETURN(const Settings fresh, Reconcile(outfit->given_, {}, options.out));
  RETURN_IF_ERROR(MakePlan(fresh, lab).status());
  Path corpus = options.corpus;
  if (corpus.empty() && options.guided) corpus = UsualCorpus(lab_options.worker);
  if (!corpus.empty() && corpus != "none") {
    absl::StatusOr<std::vector<std::string>> seeds = ReadSeeds(corpus);
    RETURN_IF_ERROR(WithContext(seeds.status(), "--corpus takes a regression corpus, or none"));
    outfit->seeds_ = *std::move(seeds);
  }
  if (options.jobs == 0) outfit->options_.jobs = AllowedCores();
  outfit->others_.AddOtherReleases(lab.toolchains, &stop);
  ASSIGN_OR_RETURN(outfit->triage_,
                   MakeTriage(options, lab, outfit->others_, outfit->options_.jobs));
  return outfit;
}

absl::StatusOr<Campaign::Options> Outfit::Prepare(Store& store) {
  ASSIGN_OR_RETURN(CampaignState before, store.Read());
  if (!before.settings.empty()) before.settings.emplace("shard", "");
  const bool was_merged = before.settings.contains(kMergedSetting);
  for (const auto& [name, value] : before.settings) {
    if (was_merged && value.find(kMergedSeparator) != std::string::npos)
      return BadInput(options_.out, " was merged from campaigns that differ in their ", name,
                      ", and cannot be resumed; give it to --known");
  }
  ASSIGN_OR_RETURN(Settings settings, Reconcile(given_, before.settings, options_.out));
  if (was_merged) settings[kMergedSetting] = "";
  ASSIGN_OR_RETURN(Plan plan, MakePlan(settings, lab_));
  plan.baseline_share = options_.baseline_share;
  RETURN_IF_ERROR(TryToolchains(lab_, plan));
  RETURN_IF_ERROR(store.SaveSettings(settings));
  RETURN_IF_ERROR(StudyOldFindings(store, std::span(triage_.rigs).first(lab_.toolchains.size()),
                                   options_.jobs));

  Campaign::Options campaign{plan, triage_, options_.jobs};
  campaign.cases = options_.cases.value_or(campaign.cases);
  campaign.reduce_share = options_.reduce_share;
  ASSIGN_OR_RETURN(campaign.shard, ParseShard(settings.at("shard")));
  campaign.guided_share = GuidedShare(options_);
  if (campaign.guided_share > 0) {
    guide_ = std::make_unique<Guide>(lab_.options.worker, store.folder() / kUnitsFolder,
                                     DeriveSeed(plan.seed, campaign.shard.index), seeds_);
    campaign.guide = guide_.get();
  }
  return campaign;
}

}  // namespace warpsmith
