#include "routes/cuda/prelude.h"

#include "absl/strings/str_replace.h"
#include "routes/cuda/prelude.cuh.h"
#include "routes/print/helpers.h"

namespace warpsmith::routes {

std::string WithCudaPrelude(const std::string& code) {
  return absl::StrReplaceAll(HelpersOf(code, embedded::prelude_cuh),
                             {{"// The kernels go here.\n", code}});
}

}  // namespace warpsmith::routes
