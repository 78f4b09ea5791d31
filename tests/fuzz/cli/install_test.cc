// Warpsmith as it ships, away from its checkout.

#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class Installed : public CommandLine {
 protected:
  // From an empty folder, with the tree at `prefix`.
  void ExpectToWork(const std::string& prefix) {
    const std::string binary = ShellWord((folder_.path() / prefix / "bin/warpsmith").string());
    Shell("rm -rf elsewhere && mkdir elsewhere");
    EXPECT_EQ(Shell(Cat("ln -s ", binary, " elsewhere/link && elsewhere/link --version")),
              "warpsmith " WARPSMITH_VERSION "\n");
    // One entry is enough to show that they are found.
    Shell(Cat("find ", ShellWord(prefix),
              "/share/warpsmith/seeds -type f ! -name lop3_then_guard.ws -delete"));
    EXPECT_THAT(Shell("cd elsewhere && ./link corpus run --on cpu"), HasSubstr("lop3_then_guard"));
    EXPECT_THAT(
        Shell("cd elsewhere && ./link fuzz --on cpu --route ptx --seed 1 --cases 2 --guided "
              "--reduce-share 0 --features no-tma,no-cooperation --json"),
        HasSubstr("\"cases\": 2"));
  }

  std::string build_ = ShellWord(WarpsmithBinary().parent_path().string());
};

TEST_F(Installed, WorksFromAnyFolder) {
  Shell(Cat("cmake --install ", build_, " --prefix 'my tools'"));
  ExpectToWork("my tools");
}

TEST_F(Installed, SoDoThePackages) {
  Shell(Cat("cpack --config ", build_, "/CPackConfig.cmake -B packages"));
  Shell("mkdir tar && tar xf packages/*.tar.gz -C tar --strip-components 1");
  ExpectToWork("tar");
  Shell("dpkg-deb --extract packages/*.deb deb");
  ExpectToWork("deb/usr");
}

}  // namespace
}  // namespace warpsmith::fuzz
