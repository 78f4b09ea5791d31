// A libFuzzer target: whatever the .ws reader accepts must print as text that reads back the same,
// and must be fit to emit.

#include <cstdlib>

#include "routes/cuda/print.h"
#include "routes/ptx/print.h"
#include "routes/routes.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const absl::StatusOr<warpsmith::Case> test = warpsmith::ParseCase({data, size});
  if (!test.ok()) return 0;
  const std::string printed = warpsmith::PrintCase(*test);
  const absl::StatusOr<warpsmith::Case> again = warpsmith::ParseCase(printed);
  if (!again.ok() || warpsmith::PrintCase(*again) != printed) std::abort();
  warpsmith::EmitReferencePtx(test->program, test->build, 0);
  warpsmith::EmitCuda(std::array{&test->program}, test->build);
  return 0;
}
