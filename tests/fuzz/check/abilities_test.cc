// One kernel for each thing that `check` must manage with no launch given. Each names a fault, as a
// command of sed on its PTX, and may name its target.

#include "support/json.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class Ability : public CommandLine, public ::testing::WithParamInterface<Path> {
 protected:
  static std::string Header(const std::string& name, const std::string& otherwise = "") {
    const std::string start = Cat("// ", name, ": ");
    for (const std::string& line : Split(Must(ReadFile(GetParam())), '\n')) {
      if (line.starts_with(start)) return line.substr(start.size());
    }
    return otherwise;
  }
};

TEST_P(Ability, PassesWithItsWorkCheckedAndFailsWithAFault) {
  const std::string check = Cat("warpsmith check ", ShellWord(GetParam().string()),
                                " --on sass --build -O3 --arch ", Header("target", "sm_90a"));
  const Json report = Json::parse(Shell(check + " --json 2> log"));
  EXPECT_GE(report.value("checked_instruction_share", 0.0), 0.8) << report;
  WriteFaultyToolkit(Header("fault"));
  EXPECT_THAT(Shell(check + " --toolchain kit", 1), HasSubstr("stage at fault: ptxas"));
}

INSTANTIATE_TEST_SUITE_P(Each, Ability,
                         ::testing::ValuesIn(EntriesOf(Path(WARPSMITH_TEST_DATA) / "abilities")),
                         [](const auto& kernel) { return kernel.param.stem().string(); });

}  // namespace
}  // namespace warpsmith::fuzz
