// A libFuzzer target: whatever the .ws reader accepts must print as text that reads back the same,
// and must be fit to emit.

#include <cstdlib>

#include "routes/cuda/print.h"
#include "routes/ptx/print.h"
#include "routes/routes.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const absl::StatusOr<warpsmith::ir::Case> test = warpsmith::routes::ParseCase({data, size});
  if (!test.ok()) return 0;
  const std::string printed = warpsmith::ir::PrintCase(*test);
  const absl::StatusOr<warpsmith::ir::Case> again = warpsmith::routes::ParseCase(printed);
  if (!again.ok() || warpsmith::ir::PrintCase(*again) != printed) std::abort();
  warpsmith::routes::EmitReferencePtx(test->program, test->build, 0);
  warpsmith::routes::EmitCuda(std::array{&test->program}, test->build);
  return 0;
}
