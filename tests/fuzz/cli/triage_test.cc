// `warpsmith triage`, with a ptxas that has planted faults.

#include "ir/ws/ws_format.h"
#include "support/json.h"
#include "tests/testing/command_line.h"

namespace warpsmith {
namespace {

class TriageOfFiles : public CommandLine {
 protected:
  void SetUp() override {
    const Path faulty = Path(WARPSMITH_TEST_DATA) / "../../scripts/faulty-ptxas";
    Write("ptxas", Cat("#!/bin/sh\nPTXAS=", ShellWord(toolchain_.ptxas.string()), " exec ",
                       ShellWord(faulty.string()), " \"$@\"\n"));
    Shell("chmod +x ptxas");
    WritePtx("a count.ptx", "add.s32 %r1, %r0, 1; popc.b32 %r2, %r1; xor.b32 %r2, %r2, %r0;");
    WritePtx("pair.ptx", "not.b32 %r1, %r0;\nand.b32 %r2, %r1, 255;");
    WritePtx("right.ptx", "add.s32 %r2, %r0, 1;");
    ir::Case test = CaseOf("var x: u32 load x, in[0] popc.b32 x, x store out[0], x", "03000000");
    test.build.language = &ir::kPtxLanguage;
    Write("count.ws", PrintCase(test));
    Write("broken.ptx", "no kernel");
  }

  void WritePtx(const std::string& name, const std::string& work) {
    Write(name,
          "// launch: --arg zeros:4 --arg hex:03000000\n" +
              PtxKernel(Cat("ld.global.b32 %r0, [%in];\n", work, "\nst.global.b32 [%out], %r2;")));
  }

  std::string Triage(const std::string& words, int status = 0) {
    return Shell(Cat("warpsmith triage --on cpu --toolchain ./ptxas ", words), status);
  }

  using Groups = std::set<std::vector<std::string>>;
  Groups GroupsOf(const std::string& folder) {
    Groups groups;
    for (const Json& entry : Json::parse(Shell(Cat("warpsmith list --json ", folder))))
      groups.insert(entry.at("sources").get<std::vector<std::string>>());
    return groups;
  }
};

TEST_F(TriageOfFiles, PtxAndProgramsMeetInOneEntryInAnyOrderAndInShards) {
  const std::string said = Triage("'a count.ptx' right.ptx count.ws broken.ptx pair.ptx --out all");
  EXPECT_THAT(said, HasSubstr("skipped right.ptx: there is nothing to file: no build fails"));
  EXPECT_THAT(said, HasSubstr("skipped broken.ptx: line 1"));
  const Groups expected = {{"a count.ptx", "count.ws"}, {"pair.ptx"}};
  EXPECT_EQ(GroupsOf("all"), expected);
  EXPECT_THAT(Triage("pair.ptx --out all"), HasSubstr("it has been filed already"));

  Triage("count.ws pair.ptx --out one");
  Triage("'a count.ptx' --out two");
  Shell("warpsmith merge two one -o merged --on cpu");
  EXPECT_EQ(GroupsOf("merged"), expected);
}

TEST_F(TriageOfFiles, OfSeveralInstructionsThatNoEditTellsApartTheFirstWrongOneIsBlamed) {
  ir::Case test = CaseOf("var x: s32 addthen.min.s32 x, 0, 0, 1 store out[0], x", "00000000");
  test.build.language = &ir::kPtxLanguage;
  Write("fused.ws", PrintCase(test));
  WritePtx("alone.ptx", "min.s32 %r2, %r0, 9;");
  Triage("fused.ws alone.ptx --out all");
  EXPECT_EQ(GroupsOf("all"), Groups({std::vector<std::string>{"alone.ptx", "fused.ws"}}));
}

TEST_F(TriageOfFiles, WrongCodeIsNamedByAnEntryThatCrashesAnotherToolchain) {
  const Path seed = Path(WARPSMITH_TEST_DATA) / "../../seeds/low_word_of_guarded_min64.ws";
  Shell(Cat("warpsmith triage --on cpu --out night ", ShellWord(seed.string())));
  EXPECT_EQ(StateOf("night").findings.at(0).known_as, "seeds/low_word_of_guarded_min64.ws");
}

// Every release so far has this bug, and the entry's own kernel has it in another instruction.
TEST_F(TriageOfFiles, WrongCodeIsNamedByAnEntrysOtherForm) {
  Write("set.ptx", "// launch: --arg zeros:4 --arg hex:07000000\n" +
                       PtxKernel("ld.global.b32 %r0, [%in]; mov.b32 %r1, %r0;\n"
                                 "setp.eq.s32 %p0, %r0, 0; @%p0 set.eq.f32.s32 %r1, %r0, 0;\n"
                                 "st.global.b32 [%out], %r1;"));
  Shell("warpsmith triage --on cpu set.ptx --out night");
  EXPECT_EQ(StateOf("night").findings.at(0).known_as, "seeds/guarded_testp.ws");
}

// Every release so far has this bug.
TEST_F(TriageOfFiles, CppMeetsThePtxOfItsBugAndIsNamedByTheShippedCorpus) {
  const std::string launch = "// launch: --arg zeros:4 --arg hex:ffffff7f\n";
  Write("clamp.cu", launch +
                        "__global__ void k(float* out, const float* in) {\n"
                        "  *out = fmaxf(fminf(*in, TOP), 0.0f);\n}\n");
  Write("clamp.ptx", launch + PtxKernel("ld.global.b32 %r0, [%in]; min.f32 %r1, %r0, 1.0;\n"
                                        "max.f32 %r2, %r1, 0.0; st.global.b32 [%out], %r2;"));
  Shell("warpsmith triage --on cpu -DTOP=1.0f clamp.ptx clamp.cu --out night");
  EXPECT_EQ(GroupsOf("night"), Groups({std::vector<std::string>{"clamp.cu", "clamp.ptx"}}));
  const triage::Finding finding = StateOf("night").findings.at(0);
  EXPECT_EQ(finding.known_as, "seeds/min_one_then_max_zero_of_nan.ws");
  Shell(Cat("warpsmith check --on cpu night/", finding.folder, "/from_cpp.cu --build -O3"), 1);
}

TEST_F(TriageOfFiles, AFindingFromPtxIsShownExportedBisectedAndKnownLater) {
  Triage("pair.ptx --out night");
  const triage::Finding finding = StateOf("night").findings.at(0);
  EXPECT_THAT(finding.title, ::testing::MatchesRegex("ptxas -O1: not.b32 .*then and.b32 .*"));
  const std::string target = Cat(" night ", finding.id);
  EXPECT_THAT(Shell("warpsmith show" + target), HasSubstr("you xor %r1 of and.b32"));
  const std::string flags = " --on cpu --toolchain ./ptxas";
  Shell(Cat("warpsmith export", target, flags, " -o bug && grep -q not.b32 bug/repro.cu"));
  EXPECT_THAT(Shell(Cat("warpsmith bisect", target, flags)), HasSubstr("fails 5 of 5"));
  Shell(
      Cat("warpsmith report night && warpsmith corpus add", target, flags, " --name pair -o mine"));
  for (const std::string known : {"night", "mine"}) {
    Triage(Cat("pair.ptx --known ", known, " --out after_", known));
    EXPECT_EQ(StateOf("after_" + known).findings.at(0).known_as,
              known == "mine" ? "mine/pair.ptx" : "night/" + finding.id);
  }
}

TEST_F(TriageOfFiles, AQueueWaitsForItsToolchainAndIsThenWorkedOff) {
  {
    const auto store = Must(triage::Store::Open(folder_.path() / "night", triage::Store::kRun));
    const ir::Case test = Must(routes::ParseCase(Must(ReadFile(folder_.path() / "count.ws"))));
    const std::string name = Must(routes::FindToolchain(folder_.path() / "ptxas")).name();
    ASSERT_EQ(store->RecordBatch(
                  0, 1, {}, {{test, {oracles::Verdict::kWrongCode, oracles::Stage::kPtxas}, name}}),
              absl::OkStatus());
  }
  EXPECT_THAT(Shell("warpsmith triage --on cpu --out night"), HasSubstr("stay in the queue"));
  EXPECT_EQ(StateOf("night").waiting, 1);
  Triage("--out night");
  EXPECT_EQ(std::pair(StateOf("night").waiting, StateOf("night").findings.size()),
            std::pair(int64_t{0}, size_t{1}));
  EXPECT_THAT(Triage("--out nowhere", 2), HasSubstr("is not a campaign's folder"));
  EXPECT_THAT(Triage("missing.ptx --out night", 2), HasSubstr("no such file"));
}

}  // namespace
}  // namespace warpsmith
