#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

TEST_F(CommandLine, AConfigFileHoldsOptionsHoweverItWasSavedAndFlagsWin) {
  Write("my night.toml",
        "\xef\xbb\xbf  out = \"a night\"  # here\r\nseed = 5\r\ncases = 9\r\nfail_on_new = "
        "false\r\n\r\n[fuzz]\r\n"
        "\ton = 'cpu'\r\nroute = [\r\n  \"ptx\",\r\n]\r\nfeatures = 'casts,no-tma'\r\nreduce-share "
        "= 0.1\r\njson = true\r\n");
  EXPECT_THAT(Shell("warpsmith fuzz --config 'my night.toml' --cases 3"),
              HasSubstr("\"cases\": 3"));
  const triage::Settings settings = StateOf("a night").settings;
  EXPECT_EQ(std::tuple(settings.at("seed"), settings.at("routes"), settings.at("features")),
            std::tuple("5", "ptx", "casts,no-tma"));
}

TEST_F(CommandLine, ABadConfigFileIsRefusedWithItsLine) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"seed = 1\nsede = 2", "line 2: fuzz has no option 'sede'"},
           {"\nduration = 8h", "line 2: "},
           {"jobs = 0", "line 1: --jobs"},
           {"seed = -1", "whole number"},
           {"on = ['cpu', 'gpu']", "line 1: --on"},
           {"[other]\nseed = 1", "a value is"},
           {"seed = " + std::string(100000, '['), "line 1"},
           {"seed = 1\n[fuzz]\nseed = 2", "twice"}}) {
    Write("bad.toml", text);
    EXPECT_THAT(Shell("warpsmith fuzz --config bad.toml", 2), HasSubstr(error));
  }
}

}  // namespace
}  // namespace warpsmith::fuzz
