// The flags of the commands that run campaigns.

#include "absl/strings/str_join.h"
#include "fuzz/cli/flags/cli.h"
#include "support/status_macros.h"

namespace warpsmith::fuzz {

void Cli::AddFuzzAndStatus() {
  const auto run = [this]() -> CommandResult {
    if (!config_.empty()) RETURN_IF_ERROR(ApplyConfig(config_, *app_.get_subcommand("fuzz")));
    return FuzzCommand(fuzz_, toolset_, json_);
  };
  CLI::App* command =
      Add("fuzz", "Run a campaign, or resume one", "--out night --duration 8h", run);
  command->add_option("--config", config_,
                      "A TOML file of these options, as duration = \"8h\"; the command line wins");
  command->add_option("--out", fuzz_.out, "The campaign's folder")->capture_default_str();
  command->add_option("--duration", fuzz_.duration,
                      "How long this run lasts, as 90s, 5m or 8h; by default until Ctrl-C");
  command->add_option("--cases", fuzz_.cases, "Stop when the campaign has run this many")
      ->check(CLI::Range(int64_t{1}, INT64_MAX));
  command->add_option("--total", fuzz_.total,
                      "Stop when the campaign has run this long, with its earlier runs");
  command->add_option("--shard", fuzz_.shard,
                      "As 0/4: run one of four shares of the seed's cases, and of --cases");
  command->add_flag("--guided", fuzz_.guided,
                    "Start libFuzzer's guidance from the regression corpus");
  command
      ->add_option("--guided-share", fuzz_.guided_share,
                   "The share of cases that are mutants; 0 is blind. By default 0.25, and 0 with "
                   "--avoid known or none")
      ->check(CLI::Range(0.0, 1.0));
  command->add_option("--corpus", fuzz_.corpus,
                      "The regression corpus that guidance starts from, or none");
  command->add_option("--kernels", fuzz_.kernels,
                      "Your own files or folders of kernels, whose mutants get half of the time");
  AddCaseOptions(command);
  AddNumber(command, "--reduce-share", fuzz_.reduce_share, {0.0, 1.0},
            "The most of the time that goes to triage; doubled while it finds new bugs");
  AddNumber(command, "--audit-share", fuzz_.audit_share, {0.0, 1.0},
            "The share of attributed failures that are reduced all the same");
  command
      ->add_option("--avoid", fuzz_.avoid,
                   "Which bugs kernels are steered around: those of --known and those hit often, "
                   "only the former, or none")
      ->check(CLI::IsMember({"frequent", "known", "none"}))
      ->capture_default_str();
  command->add_flag("--fail-on-new", fuzz_.fail_on_new, "Exit 1 if this run finds something new");
  AddToolsetOptions(command);
  AllowSeveralTargets(command);

  CLI::App* status = Add("status", "Print a campaign's totals and findings", "warpsmith-out --json",
                         [this] { return StatusCommand(folder_, json_, coverage_, yield_); });
  status->add_option("DIR", folder_, "The campaign's folder")->required();
  status->add_flag("--coverage", coverage_,
                   "Print how many cases ran each form of copy and cooperation");
  status->add_flag("--yield", yield_, "Print what each sort of kernel has cost and found")
      ->excludes("--coverage");
  status->add_flag("--json", json_, "Print JSON");
}

void Cli::AddMergeBundleAndBench() {
  CLI::App* merge = Add("merge", "Join campaigns or shards, with one entry for each bug",
                        "night/shard-* -o night/merged",
                        [this] { return MergeCommand(folders_, output_, toolset_, json_); });
  merge->add_option("DIR", folders_, "Their folders")->required();
  merge->add_option("-o,--output", output_, "A new folder, or that of an earlier merge")
      ->required();
  merge->add_flag("--json", json_, "Print JSON");
  merge->add_option("--on", toolset_.on, "With cpu, no GPU here is asked to confirm the findings")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));

  Add("bundle", "Compile on one machine, and run on another", "write compiled --route cuda");
  CLI::App* write = Add("bundle write", "Compile a blind campaign's cases, with no GPU",
                        "compiled --route cute --cases 2048",
                        [this] { return WriteBundleCommand(fuzz_, toolset_, json_); });
  write->add_option("BUNDLE", fuzz_.out, "A new folder, or one to go on with")->required();
  write->add_option("--cases", fuzz_.cases, "By default 4096")->check(CLI::Range(1, 100'000'000));
  AddCaseOptions(write);
  AddToolsetOptions(write);
  for (const char* unused : {"--on", "--baseline-share", "--kernel-timeout"})
    write->remove_option(write->get_option(unused));
  CLI::App* run = Add("bundle run", "Run a bundle, with no compiler, and record its verdicts",
                      "compiled --out night",
                      [this] { return RunBundleCommand(folder_, fuzz_, toolset_, json_); });
  run->add_option("BUNDLE", folder_)->required();
  run->add_option("--out", fuzz_.out, "The campaign's folder")->capture_default_str();
  AddJobs(run, fuzz_.jobs);
  AddToolsetOptions(run);
  run->remove_option(run->get_option("--arch"));

  CLI::App* bench =
      Add("bench", "Hold a campaign's speed against that of only compiling",
          "--route ptx --known night", [this] { return BenchCommand(fuzz_, toolset_, json_); });
  bench->add_option("--cases", fuzz_.cases, "For each route; by default about 20 seconds' worth")
      ->check(CLI::Range(1, 1'000'000));
  bench->add_option(
      "--duration", fuzz_.duration,
      "The longest that it takes; by default 45s a route, and more with --cases or --known");
  AddCaseOptions(bench);
  AddToolsetOptions(bench);
}

void Cli::AddCaseOptions(CLI::App* command) {
  command->add_option("--seed", fuzz_.seed, "By default a random one, and 1 for bench")
      ->check(Whole());
  AddJobs(command, fuzz_.jobs);
  AddRepeatable(command, "--route", fuzz_.routes,
                absl::StrJoin(routes::RouteNames(), ", ") + "; by default the first two")
      ->delimiter(',');
  AddRepeatable(command, "--features", fuzz_.features, kFeaturesHelp)->delimiter(',');
  command->add_option("--build", fuzz_.build,
                      "Options that every build has, as '-O3 -rdc'; by default they vary");
  AddNumber(command, "--baseline-share", fuzz_.baseline_share, {0.0, 1.0},
            "The share of batches that are also built at -O0 and -G; 1 means all");
  AddRepeatable(command, "--known", fuzz_.known,
                "An earlier campaign or a corpus, whose bugs are avoided and are not new");
}

}  // namespace warpsmith::fuzz
