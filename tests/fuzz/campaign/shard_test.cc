#include <cstring>
#include <ranges>
#include <set>

#include "fuzz/campaign/plan.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

TEST(Shard, TheShardsShareOutEveryBatchAndEachGetsEveryPlace) {
  std::multiset<int64_t> batches;
  for (const char* text : {"1/4", "2/4", "3/4", "4/4"}) {
    std::set<int64_t> places;
    for (int round = 0; round < 50; ++round)
      places.insert(*batches.insert(Must(ParseShard(text)).Batch(round)) % 4);
    EXPECT_EQ(places.size(), 4);
  }
  EXPECT_EQ(std::set(batches.begin(), batches.end()).size(), 200);
  EXPECT_EQ(*batches.rbegin(), 199);
  for (const char* text : {"5/4", "1", "-1/4", "0/0", "a/b", "1/2/3"})
    EXPECT_THAT(ErrorOf(ParseShard(text)), HasSubstr("I/N")) << text;
}

class Shards : public CommandLine {
 protected:
  std::map<std::string, int64_t> HitsById(const std::string& name) {
    std::map<std::string, int64_t> hits;
    for (const triage::Finding& finding : StateOf(name).findings) hits[finding.id] = finding.hits;
    return hits;
  }

  // An id is of the first case that showed its bug, so it differs between two campaigns.
  std::multiset<std::string> TitlesOf(const std::string& name) {
    std::multiset<std::string> titles;
    for (const triage::Finding& finding : StateOf(name).findings) titles.insert(finding.title);
    return titles;
  }
};

TEST_F(Shards, MergedTheyAreOneRun) {
  WriteQuickPtxas();
  const std::string fuzz = Cat(kQuickFuzz, " --cases 300 --out ");
  Shell(fuzz + "whole; for i in 0 1 2 3; do " + fuzz + "\"shard $i\" --shard $i/4 || exit; done");
  EXPECT_FALSE(IsFile(folder_.path() / "shard 0/campaign.db-wal"));
  const std::string richest =
      std::ranges::max({"shard 0", "shard 1", "shard 2", "shard 3"}, {},
                       [&](const char* name) { return StateOf(name).findings.size(); });
  const triage::Finding marked = StateOf(richest).findings.at(0);
  const std::string& id = marked.id;
  Shell(Cat("warpsmith mark '", richest, "' ", id,
            " confirmed && warpsmith merge shard* -o all && warpsmith report all"));
  for (const char* total : {"cases", "digest", "failing_cases"})
    EXPECT_EQ(StateOf("all").total(total), StateOf("whole").total(total)) << total;
  EXPECT_EQ(TitlesOf("all"), TitlesOf("whole"));
  // Which familiar failures are left in the queue depends on the timing.
  const auto merged = HitsById("all");
  int64_t accounted = StateOf("all").waiting;
  for (const int64_t hits : std::views::values(merged)) accounted += hits;
  EXPECT_EQ(accounted, StateOf("whole").total("failing_cases"));
  EXPECT_THAT(Shell("warpsmith list all --state confirmed"), HasSubstr(marked.title));

  // Merging again keeps what was marked and what was put there.
  Shell("warpsmith mark all " + id +
        " invalid && warpsmith merge shard* -o all && test -s all/report.html");
  EXPECT_EQ(HitsById("all"), merged);
  EXPECT_THAT(Shell("warpsmith list all --state invalid"), HasSubstr(marked.title));

  EXPECT_THAT(Shell("warpsmith merge 'shard 0' 'shard 2' -o half"),
              HasSubstr("only 2 of the 4 shards of seed 3"));
  EXPECT_THAT(Shell("warpsmith merge whole all -o twice"), HasSubstr("they count twice"));
  EXPECT_THAT(Shell("warpsmith merge shard* -o whole", 2), HasSubstr("holds a campaign"));
  EXPECT_THAT(Shell("warpsmith merge whole ./whole -o x", 2), HasSubstr("given twice"));
  EXPECT_THAT(Shell(fuzz + "whole --shard 1/4", 2), HasSubstr("has shard"));
  EXPECT_THAT(Shell("warpsmith fuzz --shard 1/4", 2), HasSubstr("needs a --seed"));

  // It goes on as one campaign, and is then no longer a merge's to replace.
  Shell(Cat(kQuickFuzz, " --cases 330 --out all"));
  EXPECT_EQ(StateOf("all").total("cases"), 330);
  Shell("warpsmith merge shard* -o all", 2);
}

TEST_F(Shards, TheSlurmScriptsRunThemAndThenMergeThem) {
  WriteQuickPtxas();
  // It runs each job at once.
  Write("sbatch", R"(#!/bin/sh
last=0
while case $1 in --array=*) last=${1#*0-};; -*) ;; *) false;; esac; do
  printf '%s ' "$1" >> asked
  shift
done
echo >> asked
for task in $(seq 0 "$last"); do
  SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_ON_NODE=2 "$@" >> log 2>&1 || exit
done
echo "4$last;cluster"
)");
  const std::string submit =
      Cat("chmod +x sbatch; PATH=$PWD:$PATH WARPSMITH=warpsmith ",
          ShellWord(WARPSMITH_TEST_DATA "/../../scripts/slurm-submit"), " 'a night' ");
  const std::string options = std::string(kQuickFuzz).substr(std::strlen("warpsmith fuzz"));
  EXPECT_EQ(Shell(Cat(submit, "3 --gpus=1 --partition=long --", options, " --cases 130")),
            "shards: 42\nmerge: 40\n");
  EXPECT_EQ(StateOf("a night/merged").total("cases"), 130);
  EXPECT_TRUE(IsFile(folder_.path() / "a night/merged/report.html"));
  const std::string of_merge = Shell("tail -1 asked");
  EXPECT_THAT(of_merge, HasSubstr("--partition=long --dependency=afterany:42"));
  EXPECT_THAT(of_merge, ::testing::Not(HasSubstr("--gpus")));
  EXPECT_THAT(Shell(submit + "3 -- --cases 300", 2), HasSubstr("give --seed"));
  EXPECT_THAT(Shell(submit + "0 -- --seed 1", 2), HasSubstr("number of shards"));
}

}  // namespace
}  // namespace warpsmith::fuzz
