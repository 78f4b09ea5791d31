#include "fuzz/check/inline_headers.h"

#include "tests/testing/command_line.h"

namespace warpsmith::fuzz {
namespace {

class InlinedHeaders : public CommandLine {
 protected:
  void SetUp() override {
    Shell("mkdir -p 'my src/inc/deep'");
    Write("my src/inc/a.h",
          "\xef\xbb\xbf#pragma once\r\n#include \"deep/b.h\"\r\nconstexpr int kA = kB;\r\n");
    Write("my src/inc/deep/b.h", "# pragma once\n#include <a.h>\nconstexpr int kB = 7;");
    Write("my src/k.cu", R"(#include <cuda_fp16.h>
        #if 0
        #include "a.h"
        #endif
        #include <a.h>
        #include "a.h"
        extern "C" __global__ void k(int* out) { *out = kA; })");
  }
};

TEST_F(InlinedHeaders, AnEntryOutlivesTheFolderOfItsHeaders) {
  Shell(
      "warpsmith corpus add 'my src/k.cu' -I 'my src/inc' --on cpu --build cuda --arg zeros:4 && "
      "rm -r 'my src'");
  EXPECT_THAT(Shell("warpsmith run seeds/k.cu --on cpu"), HasSubstr("07000000"));
  Shell("warpsmith corpus run --on cpu");
}

TEST_F(InlinedHeaders, AHeaderThatAMacroNamesKeepsTheFolders) {
  std::string source = "#include HEADER\n";
  std::vector<std::string> options = {"-I" + folder_.path().string()};
  InlineHeaders(source, options);
  EXPECT_EQ(options.size(), 1);
}

}  // namespace
}  // namespace warpsmith::fuzz
