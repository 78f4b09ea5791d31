#include "tests/testing/support.h"

#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith {

Path WarpsmithBinary() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "warpsmith";
}

routes::ToolchainCompiler RealCompiler(const std::string& toolchain) {
  return routes::ToolchainCompiler({Must(routes::FindToolchain(toolchain)), WarpsmithBinary()});
}

std::string CaseText(const std::string& body, std::string input) {
  input.resize(128, '0');
  return Cat("warpsmith 1\nkernel threads 1 in 64 out 64 {\n", body, "\n}\ninputs {\n  thread ",
             input, "\n}\n");
}

ir::Case CaseOf(const std::string& body, const std::string& input) {
  return Must(routes::ParseCase(CaseText(body, input)));
}

std::string PtxKernel(const std::string& body) {
  return Cat(R"(.version 8.4
.target sm_90a
.address_size 64
.visible .entry k(.param .u64 out, .param .u64 in)
{
    .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>;
    .reg .b64 %q<8>, %in, %out;
    ld.param.u64 %out, [out];
    ld.param.u64 %in, [in];
)",
             body, "\n    ret;\n}\n");
}

}  // namespace warpsmith
