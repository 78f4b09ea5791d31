// What a campaign outlives.

#include <csignal>

#include "absl/time/clock.h"
#include "fuzz/campaign/trials.h"
#include "support/random.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class Survival : public CommandLine {
 protected:
  // Gives the totals of the campaign, whose findings must all be whole.
  triage::CampaignState CheckWhole(const std::string& name) {
    const triage::CampaignState state = StateOf(name);
    const Path campaign = folder_.path() / name;
    for (const triage::Finding& finding : state.findings) {
      EXPECT_EQ(ReadDetails(campaign, finding).status(), absl::OkStatus());
      for (const char* file :
           {"summary.txt", "original.ws", "kernel.cu", "inputs.txt", "expected.txt", "actual.txt"})
        EXPECT_NE(Must(ReadFile(campaign / finding.folder / file)), "");
      EXPECT_THAT(finding.title, ::testing::ContainsRegex("(popc|brev|brx).* crashes it"));
    }
    EXPECT_EQ(state.total("failing_cases"),
              state.total("failures_attributed") + state.total("failures_reduced") + state.waiting);
    return state;
  }

  int64_t EndOfLastBatch(const std::string& name) {
    const auto store = Must(triage::Store::Open(folder_.path() / name, triage::Store::kRead));
    int64_t batch = 0;
    for (int64_t left = StateOf(name).total("cases"); left > 0 && batch < 100'000; ++batch)
      left -= Must(store->progress().CasesDone(batch));
    return batch * kBatchSize;
  }

  // Waits for all that was started with tmp as its TMPDIR, or a folder in it, to be gone.
  void ExpectNothingLeft() {
    const Path tmp = folder_.path() / "tmp";
    const auto is_ours = [&](const Path& process) {
      return ReadFile(process / "environ").value_or("").find("TMPDIR=" + tmp.string()) !=
             std::string::npos;
    };
    const auto any_left = [&] { return std::ranges::any_of(EntriesOf("/proc"), is_ours); };
    for (int i = 0; i < 6000 && any_left(); ++i) absl::SleepFor(absl::Milliseconds(10));
    EXPECT_FALSE(any_left());
    EXPECT_THAT(EntriesOf(tmp), ::testing::IsEmpty());
  }
};

TEST_F(Survival, FiftyKillsLoseNothingAndRepeatNothing) {
  WriteQuickPtxas();
  Shell("mkdir tmp");
  Random random(1);
  for (int campaign = 0; campaign < 5; ++campaign) {
    const std::string name = Cat("night", campaign);
    triage::CampaignState before;
    for (int kills = 0; kills < 10; ++kills) {
      // The compilers are killed in half of the runs, and then the campaign in all.
      Shell(Cat("TMPDIR=$PWD/tmp ", kQuickFuzz, " --jobs 2 --out ", name,
                " 2>log & until [ -s log ]; do sleep 0.01; done; sleep 0.", random.Below(5),
                random.Below(10), "; ",
                kills % 2 == 0 ? "for i in 1 2 3; do pkill -9 -P $! ptxas; sleep 0.05; done; " : "",
                "kill -9 $! || exit; wait; rm log"));
      ExpectNothingLeft();
      const triage::CampaignState after = CheckWhole(name);
      EXPECT_GE(after.total("cases"), before.total("cases"));
      EXPECT_GE(after.findings.size(), before.findings.size());
      before = after;
    }
  }
  // Batches end out of order, so both runs must go past the last one that was finished.
  const int64_t cases = EndOfLastBatch("night0") + (2 * kBatchSize);
  for (const char* name : {"night0", "calm"})
    Shell(Cat(kQuickFuzz, " --out ", name, " --cases ", cases));
  const triage::CampaignState resumed = CheckWhole("night0");
  for (const char* total : {"cases", "digest", "failing_cases"})
    EXPECT_EQ(resumed.total(total), StateOf("calm").total(total)) << total;
  EXPECT_FALSE(resumed.findings.empty());
  EXPECT_EQ(resumed.findings.size(), StateOf("calm").findings.size());
  EXPECT_EQ(EntriesOf(folder_.path() / "night0/findings").size(), resumed.findings.size());
}

TEST_F(Survival, AFullDiskStopsItWithTheReasonAndItGoesOnWhenThereIsRoom) {
  if (Shell("mkdir disk; unshare -rm mount -t tmpfs none disk 2>/dev/null && echo mounts; true")
          .empty())
    GTEST_SKIP() << "a small file system cannot be mounted here";
  WriteQuickPtxas();
  // The campaign's folder fills, and then that of its temporary files.
  Write("script", Cat("mount -t tmpfs -o size=40m none disk\nfuzz='", kQuickFuzz, R"('
      stop() { wait $!; [ $? = 2 ] && grep 'no progress' log; }
      $fuzz --out disk/night >summary 2>log &
      until grep -qs '^new' log; do sleep 0.1; done
      while kill -0 $! 2>/dev/null; do cat /dev/zero >>disk/filler 2>/dev/null; sleep 0.1; done
      stop && grep -q findings/ summary || exit
      cat /dev/zero >>disk/filler 2>/dev/null
      warpsmith list disk/night && cp -r disk/night full && rm disk/filler log || exit
      TMPDIR=$PWD/disk $fuzz --out other >/dev/null 2>log &
      until [ -s log ]; do sleep 0.1; done
      while kill -0 $! 2>/dev/null; do cat /dev/zero >>disk/filler 2>/dev/null; sleep 0.1; done
      cases=$(warpsmith status full --json | sed -n 's/^  "cases": \([0-9]*\),/\1/p')
      stop && rm disk/filler && $fuzz --out disk/night --cases $((cases + 64)) &&
      cp -r disk/night resumed)"));
  EXPECT_THAT(Shell("unshare -rm sh script"),
              ::testing::AllOf(HasSubstr("No space left"), HasSubstr("crashes it")));
  EXPECT_FALSE(CheckWhole("full").findings.empty());
  CheckWhole("other");
  EXPECT_GT(CheckWhole("resumed").total("cases"), StateOf("full").total("cases"));
}

TEST_F(Survival, WhatACompilerStartedGoesWhenTheCampaignIsKilled) {
  Write("ptxas", Cat("#!/bin/sh\ngrep -qs 'entry k9' -- \"$1\" && touch ",
                     ShellWord((folder_.path() / "asleep").string()), " && sleep 1000\nexec ",
                     ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
  Shell(Cat("chmod +x ptxas; mkdir tmp; TMPDIR=$PWD/tmp ", kQuickFuzz,
            " & until [ -e asleep ]; do sleep 0.1; done; kill -9 $!"));
  ExpectNothingLeft();
}

TEST_F(Survival, ACompileThatTakesTooMuchMemoryIsNoFinding) {
  Write("ptxas", Cat("#!/bin/sh\ngrep -qs setp -- \"$1\" && head -c 300000000 /dev/zero | { "
                     "cat; sleep 1000; } | tail >/dev/null\nexec ",
                     ShellWord(toolchain_.ptxas.string()), " \"$@\"\n"));
  Shell(Cat("chmod +x ptxas; ", kQuickFuzz,
            " --out night --features branches --cases 2 --compile-memory 150"));
  EXPECT_GT(StateOf("night").total("not_judged"), 0);
  EXPECT_EQ(StateOf("night").total("failing_cases"), 0);
}

TEST_F(Survival, TheTotalTimeHoldsAcrossRuns) {
  WriteQuickPtxas();
  Shell(Cat(kQuickFuzz, " --out night --total 1"));
  const int64_t milliseconds = StateOf("night").total("milliseconds");
  EXPECT_THAT(Shell(Cat(kQuickFuzz, " --out night --total 1")), HasSubstr(" cases ("));
  EXPECT_EQ(StateOf("night").total("milliseconds"), milliseconds);
}

}  // namespace
}  // namespace warpsmith::fuzz
