#include "generators/program/generate.h"

#include <map>
#include <numeric>
#include <set>

#include "generators/builds.h"
#include "ir/ops/op_table.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "oracles/judge/screen.h"
#include "oracles/judge/subject.h"
#include "support/text.h"
#include "tests/testing/support.h"

namespace warpsmith::generators {
namespace {

TEST(Generate, ProgramsVerifyAndSurvivePrintingAndParsing) {
  const BuildSchedule builds(ir::kCudaLanguage, {ir::Arch{}}, 1,
                             [](const ir::Build&) { return true; });
  for (int seed = 0; seed < 500; ++seed) {
    const ir::Case test = GenerateCase(seed, {}, builds.At(seed));
    ASSERT_EQ(Verify(test), absl::OkStatus()) << "seed " << seed;
    const absl::StatusOr<ir::Case> parsed = routes::ParseCase(PrintCase(test));
    ASSERT_EQ(parsed.status(), absl::OkStatus()) << "seed " << seed;
    ASSERT_TRUE(*parsed == test) << "seed " << seed;
    ASSERT_EQ(oracles::ExpectedResults(test).status(), absl::OkStatus()) << "seed " << seed;
  }
}

TEST(Generate, TheEmulatorFollowsEveryProgramAndKnowsMostOfItsOutput) {
  oracles::BitCounts total;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const ir::Build build{.arch = {seed % 3 == 0 ? 100 : 90}};
    const ir::Case test = GenerateCase(seed, {.header_conversions = seed % 2 == 0}, build);
    ASSERT_EQ(Verify(test), absl::OkStatus()) << "seed " << seed;
    const auto expected = oracles::ExpectedResults(test);
    EXPECT_EQ(expected.status(), absl::OkStatus()) << "seed " << seed;
    if (!expected.ok()) continue;
    total.written += oracles::CountBits(expected->front()).written;
    total.checked += oracles::CountBits(expected->front()).checked;
  }
  EXPECT_GT(total.checked, total.written * 9 / 10);
  EXPECT_LT(total.checked, total.written);
}

TEST(Generate, SomeKernelsAreLongChainsOfIntegersAndAFewAreLarge) {
  int deep = 0;
  int64_t largest = 0;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    const ir::Program program = GenerateCase(seed, {}, {}).program;
    int64_t ops = 0;
    bool has_floats = false;
    ir::ForEach<ir::ApplyStmt>(program.body, [&](const ir::ApplyStmt& apply) {
      ++ops;
      has_floats = has_floats || IsFloat(apply.op->type);
    });
    if (ops >= 100 && !has_floats) ++deep;
    largest = std::max(largest, ops);
  }
  EXPECT_GT(deep, 20);
  EXPECT_GT(largest, 700);
}

bool HasTrait(uint64_t seed, const ir::Build& build, const std::string& trait) {
  return std::ranges::count(TraitsOf(seed, {}, build), trait) > 0;
}

TEST(Generate, TheTraitsOfASeedAreThoseOfItsKernel) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_EQ(HasTrait(seed, {}, "tma=yes"),
              FeaturesOf(GenerateCase(seed, {}, {}).program)[ir::kTma])
        << "seed " << seed;
  }
}

TEST(Generate, BroadKernelsHaveMoreKindsOfOpThanDeepOnes) {
  std::map<bool, std::vector<size_t>> kinds;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const bool is_broad = HasTrait(seed, {}, "shape=broad");
    if (!is_broad && !HasTrait(seed, {}, "shape=deep")) continue;
    std::set<std::string_view> mnemonics;
    const ir::Program program = GenerateCase(seed, {}, {}).program;
    ir::ForEach<ir::ApplyStmt>(
        program.body, [&](const ir::ApplyStmt& apply) { mnemonics.insert(apply.op->mnemonic); });
    kinds[is_broad].push_back(mnemonics.size());
  }
  const auto mean = [](const std::vector<size_t>& all) {
    return std::reduce(all.begin(), all.end()) / all.size();
  };
  ASSERT_GE(kinds[true].size(), 10);
  ASSERT_GE(kinds[false].size(), 10);
  EXPECT_GT(mean(kinds[true]), mean(kinds[false]));
}

TEST(Generate, WritesWhatPeopleWrite) {
  const auto text_of = [](const std::string& route) {
    const ir::Build build = Must(routes::ParseBuild({route, "--fmad=true"}));
    std::string text;
    for (uint64_t seed = 0; seed < 150; ++seed) {
      const ir::Program program = GenerateCase(seed, {}, build).program;
      text += routes::EmitModule(std::array{&program}, build);
    }
    return text;
  };
  const std::string ptx = text_of("ptx");
  for (const char* form : {"mul.f16", "ld.volatile.global", "ld.acquire.gpu", "st.relaxed.gpu"})
    EXPECT_TRUE(Contains(ptx, form)) << form;
  EXPECT_TRUE(Contains(text_of("cuda"), "__ldg("));
}

class Compiles : public ::testing::TestWithParam<const char*> {};

// On the cuda route this also emulates what NVRTC made of them.
TEST_P(Compiles, AndTheResultIsRight) {
  const ir::Build build = Must(routes::ParseBuild(Split(GetParam(), ' ')));
  const ir::FeatureRequest features = Must(ParseFeatures({}, build.arch));
  std::vector<oracles::Trial> trials;
  for (uint64_t seed = 0; seed < 48; ++seed) {
    oracles::Trial& trial = trials.emplace_back(GenerateCase(seed, features, build));
    ASSERT_EQ(Verify(trial.test), absl::OkStatus());
    trial.expected = Must(oracles::ExpectedResults(trial.test));
  }
  const routes::ToolchainCompiler compiler = RealCompiler();
  const std::vector<oracles::Screened> screened = Must(oracles::Screen({&compiler}, trials, build));
  const auto meets_bug = [](const ir::Statement& one) {  // seeds/mul24_overflow.ws
    return one.op() != nullptr && ir::MatchesPattern("m{ul,ad}24.lo.s32", one.op()->name);
  };
  // With -G, an array of a class is copied through a pointer to a function, which the emulator
  // lacks.
  EXPECT_LE(std::ranges::count(screened, oracles::Symptom::kNotJudged, &oracles::Screened::symptom),
            build.level == ir::Level::kDebug ? 2 : 0);
  for (size_t seed = 0; seed < trials.size(); ++seed) {
    if (screened[seed].symptom == oracles::Symptom::kNotJudged) continue;
    if (screened[seed].symptom == oracles::Symptom::kMismatch &&
        ir::AnyStatement(trials[seed].test.program.body, meets_bug))
      continue;
    EXPECT_EQ(screened[seed].symptom, oracles::Symptom::kNone) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Generate, Compiles,
                         ::testing::Values("ptx -O0", "ptx -O0 sm_80", "cuda -O0", "cuda -O0 sm_80",
                                           "cuda -G", "ptx -O0 sm_100a", "cuda -O0 sm_120a",
                                           "ptx -O0 -rdc bounds=blocks name=cutlass",
                                           "cuda -O0 -rdc -std=c++14 --fmad=true --restrict",
                                           "cuda -O0 -dlto --use_fast_math bounds=threads"));

TEST(Generate, KernelsThatUseLibcuxxCompileAndAreRight) {
  ir::FeatureRequest features = Must(ir::ParseFeatures({"tma"}, {}));
  features.library = true;
  std::vector<oracles::Trial> trials;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    oracles::Trial& trial = trials.emplace_back(GenerateCase(seed, features, {}));
    trial.expected = Must(oracles::ExpectedResults(trial.test));
  }
  const routes::ToolchainCompiler compiler = RealCompiler();
  for (const oracles::Screened& screened :
       Must(oracles::Screen({&compiler}, trials, {.level = ir::Level::kO0})))
    EXPECT_EQ(screened.symptom, oracles::Symptom::kNone);
}

TEST(Generate, ListedFeaturesArePresentAndForbiddenOnesAbsent) {
  for (const std::string_view name : ir::kFeatureNames) {
    const ir::FeatureRequest with = Must(ir::ParseFeatures({std::string(name)}, {}));
    const ir::FeatureRequest without = Must(ir::ParseFeatures({"no-" + std::string(name)}, {}));
    for (uint64_t seed = 0; seed < 150; ++seed) {
      EXPECT_EQ(FeaturesOf(GenerateCase(seed, with, {}).program) & with.required, with.required)
          << name << " " << seed;
      EXPECT_TRUE((FeaturesOf(GenerateCase(seed, without, {}).program) & without.forbidden).none())
          << name << " " << seed;
    }
  }
}

// Take so many seeds that the limit lies about three standard deviations or more below what the
// generator gives. Other seeds then pass too.
double PercentOfKernels(int seeds, const ir::FeatureRequest& features,
                        const std::function<bool(const ir::Program&)>& has_it) {
  int kernels = 0;
  for (int seed = 0; seed < seeds; ++seed)
    kernels += has_it(GenerateCase(seed, features, {}).program) ? 1 : 0;
  return 100.0 * kernels / seeds;
}

TEST(Generate, OneKernelInTenHasTensorsCastsTmaAndBranches) {
  const auto has_all = [](const ir::Program& program) {
    return FeaturesOf(program).set(ir::kCooperation).set(ir::kCalls).all();
  };
  EXPECT_GE(PercentOfKernels(3000, {}, has_all), 10);
}

double PercentOfKernelsWith(int seeds, const std::function<bool(const ir::Statement&)>& shape) {
  return PercentOfKernels(
      seeds, Must(ir::ParseFeatures({"branches", "no-tma"}, {})),
      [&](const ir::Program& program) { return ir::AnyStatement(program.body, shape); });
}

TEST(Generate, SomeElseArmsHoldOnlyTheNextComparisonAndItsBranch) {
  const auto is_ladder = [](const ir::Statement& one) {
    if (!one.Is<ir::IfStmt>() || one.blocks()[1].size() != 2) return false;
    const ir::Block& arm = one.blocks()[1];
    return arm[0].op() != nullptr && arm[0].op()->mnemonic == "setp" && arm[1].Is<ir::IfStmt>();
  };
  EXPECT_GE(PercentOfKernelsWith(200, is_ladder), 5);
}

TEST(Generate, SomeBranchesTestAnOpsResultForZeroAtOnce) {
  const ir::FeatureRequest features = Must(ir::ParseFeatures({"branches", "no-tma"}, {}));
  int branches = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const ir::Block body = GenerateCase(seed, features, {}).program.body;
    for (size_t i = 2; i < body.size(); ++i) {
      const auto* apply = body[i - 2].As<ir::ApplyStmt>();
      const auto* test = body[i - 1].As<ir::ApplyStmt>();
      if (body[i].Is<ir::IfStmt>() && apply != nullptr && test != nullptr &&
          test->op->name == "setp.eq.s32" &&
          test->sources == std::vector{apply->target, ir::Operand::Constant(0)})
        ++branches;
    }
  }
  EXPECT_GE(branches, 25);
}

TEST(Generate, SomeArmsReplaceLanesOfFourWideRegisters) {
  const auto replaces_lanes = [](const ir::Statement& one) {
    if (!one.Is<ir::IfStmt>()) return false;
    std::set<int> packed;
    for (const ir::Statement& inner : one.blocks()[0])
      if (inner.op() != nullptr && inner.op()->name == "pack.b64.b32")
        packed.insert(inner.target()->variable);
    return packed.size() >= 4;
  };
  EXPECT_GE(PercentOfKernelsWith(1000, replaces_lanes), 1);
}

TEST(Generate, AnOldToolchainGetsNoTypeThatItsHeadersLack) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    const ir::Case test = GenerateCase(seed, {.narrow_types = false}, {});
    for (const ir::Variable& variable : test.program.variables)
      ASSERT_LT(Element(variable.type), ir::Type::kE2m3) << "seed " << seed;
  }
}

TEST(Generate, ASeedAlwaysGivesTheSameCase) {
  EXPECT_TRUE(GenerateCase(5, {}, {}) == GenerateCase(5, {}, {}));
  EXPECT_FALSE(GenerateCase(5, {}, {}) == GenerateCase(6, {}, {}));
}

}  // namespace
}  // namespace warpsmith::generators
