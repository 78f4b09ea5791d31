// The commands around a campaign's findings, with a ptxas that crashes on one instruction. It is
// a common one, so that they hit it however the op table grows.

#include "support/json.h"
#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class Findings : public CommandLine {
 protected:
  // Gives the id of the one finding. The compiler's log has `log` in it.
  std::string Fuzz(const std::string& log = "") {
    Write("log", log);
    WriteIdlePtxas("grep -q brx.idx kernel.ptx && cat \"$here/log\" && kill -SEGV $$");
    Shell(Cat(kFuzz, "'a night'"));
    const Json list = Json::parse(Shell("warpsmith list 'a night' --json"));
    EXPECT_EQ(list.size(), 1) << list;
    return list.at(0).at("id");
  }

  // Kernels with casts are never deep. Many deep ones would crash it, and take long to reduce.
  static constexpr const char* kFuzz =
      "warpsmith fuzz --on cpu --toolchain ./ptxas --route ptx --arch sm_90a --build -O3 --seed 1 "
      "--features branches,casts,no-tma,no-cooperation --cases 64 --out ";
};

TEST_F(Findings, AreListedShownMarkedAndExported) {
  const std::string id = Fuzz();
  const std::string finding = Cat("'a night' ", id.substr(0, 4));
  EXPECT_THAT(Shell("warpsmith show " + finding),
              HasSubstr("ptxas, any level: brx.idx crashes it"));
  Shell(Cat("warpsmith mark ", finding, " reported https://example.com/1"));
  Shell(Cat("warpsmith mark ", finding, " fixed"));
  EXPECT_EQ(Json::parse(Shell(Cat("warpsmith show ", finding, " --json"))).at("link"),
            "https://example.com/1");
  EXPECT_THAT(Shell("warpsmith list 'a night' --state fixed --verdict crash --match SWITCH"),
              HasSubstr(id));
  EXPECT_THAT(Shell("warpsmith list 'a night' --state new,confirmed"), Not(HasSubstr(id)));
  EXPECT_THAT(Shell(Cat("warpsmith mark ", finding, " duplicate ", id), 2), HasSubstr("of itself"));
  EXPECT_THAT(Shell(Cat("warpsmith mark ", finding, " done"), 2), HasSubstr("confirmed"));
  EXPECT_THAT(Shell("warpsmith show 'a night' zz", 2), HasSubstr("has no finding"));
  EXPECT_THAT(Shell("warpsmith export 'a night' -o bug", 2), HasSubstr("give a finding's id"));

  EXPECT_THAT(Shell("warpsmith report 'a night' -o 'a night/campaign.db'", 2),
              HasSubstr("part of the campaign"));
  Shell("mkdir 'a bug' && touch 'a bug/repro.cu' 'a bug/mine.txt'");
  Shell(Cat("warpsmith export ", finding, " -o 'a bug'"));
  Shell("test -e 'a bug/mine.txt'");
  EXPECT_THAT(Shell("warpsmith show " + finding), HasSubstr((folder_.path() / "ptxas").string()));
  EXPECT_THAT(Shell(Cat("warpsmith bisect ", finding, " --on cpu --runs 1")),
              HasSubstr("fails 3 of 3"));
  // For root nothing is read-only.
  Shell(
      Cat("cp -r 'a night' 'r?o'; cp \"$(command -v warpsmith)\" copy; chmod -R a+rX-w 'r?o'; "
          "chmod a+rx .; "
          "[ $(id -u) != 0 ] || as='setpriv --reuid=65534 --regid=65534 --clear-groups'; $as "
          "./copy show 'r?o' ",
          id, " && chmod -R u+w 'r?o'"));
  EXPECT_THAT(Shell("cat 'a bug/report.md'"), HasSubstr("SIGSEGV"));
  Shell("grep -q brx.idx 'a bug/repro.cu' && grep -q brx.idx 'a bug/kernel.ptx'");
  EXPECT_THAT(Shell(Cat("warpsmith bisect ", finding,
                        " --on cpu --runs 2 --toolchain ./ptxas --toolchain \"$CUDA_HOME\"")),
              ::testing::AllOf(HasSubstr("fails 2 of 2"), HasSubstr("passes 2 of 2")));
}

TEST_F(Findings, ASecondNightReportsOnlyWhatIsNew) {
  const std::string id = Fuzz();
  Shell(Cat("warpsmith corpus add 'a night' ", id));
  Shell(Cat(kFuzz, "second --known 'a night' --fail-on-new"));
  const Json second = Json::parse(Shell("warpsmith status second --json"));
  EXPECT_EQ(second.at("findings"), 0);
  EXPECT_EQ(second.at("known").at(0).at("id"), id);
  Shell(Cat(kFuzz, "third --known seeds --fail-on-new"));
  Shell(Cat("warpsmith mark 'a night' ", id, " fixed"));
  Shell(Cat(kFuzz, "fourth --known 'a night' --fail-on-new"), 1);
  EXPECT_THAT(
      Shell("warpsmith fuzz --on cpu --toolchain ./ptxas --cases 192 --out 'a night' --fail-on-new",
            1),
      HasSubstr("is marked fixed, and was hit again"));
  EXPECT_THAT(Shell(Cat(kFuzz, "fifth --known nowhere"), 2), HasSubstr("--known takes"));
  Shell("test ! -e fifth");
}

TEST_F(Findings, TheReportKeepsAHostileLogAsTextAndFiltersInABrowser) {
  const std::string id = Fuzz(
      "</pre></script><script>document.title='owned'</script><img src=x "
      "onerror=\"document.title='owned'\">\xff\x01");
  Shell(Cat("warpsmith mark 'a night' ", id, " reported 'javascript:alert(1)'"));
  Shell("warpsmith report 'a night' -o page.html");
  const std::string page = Must(ReadFile(folder_.path() / "page.html"));
  EXPECT_THAT(page, ::testing::AllOf(Not(HasSubstr("<img")), Not(HasSubstr("href=\"javascript")),
                                     Not(HasSubstr("\xff"))));
  if (Shell("command -v chromium; true").empty()) GTEST_SKIP() << "no chromium";
  Write("page.html", page + R"(<script>
      const seen = [document.title, document.images.length, shown.textContent];
      document.querySelector(".head").click();
      seen.push(document.querySelector(".more").innerText.includes("<img src=x"));
      document.querySelectorAll("th")[7].click();
      seen.push(document.querySelectorAll("th")[7].ariaSort);
      words.value = "no such word";
      words.dispatchEvent(new Event("input"));
      seen.push(shown.textContent, document.querySelector("tbody").offsetHeight);
      document.body.textContent = seen.join("|");
  </script>)");
  EXPECT_THAT(Shell("HOME=$PWD chromium --headless --no-sandbox --disable-gpu "
                    "--disable-background-networking "
                    "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom page.html"),
              HasSubstr("Warpsmith: a night|0|1 of 1|true|ascending|0 of 1|0<"));
}

}  // namespace
}  // namespace warpsmith::fuzz
