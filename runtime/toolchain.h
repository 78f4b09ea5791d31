// Finds NVIDIA's compilers: in a toolkit, in unpacked wheels, or in the user cache.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "runtime/files.h"

namespace warpsmith {

struct Toolchain {
  std::string version;  // Of ptxas, as 13.0.88.
  Path ptxas;
  Path nvrtc;                     // Empty if there is none.
  Path headers;                   // The folder of cuda_fp16.h, or empty.
  bool has_fast_compile = false;  // --Ofast-compile

  // cuda_fp6.h and cuda_fp4.h have had every conversion that Warpsmith uses since CUDA 13.
  bool has_narrow_headers() const { return version >= "13"; }
  bool compiles_cuda() const { return !nvrtc.empty() && !headers.empty(); }
};

// `wanted` is a toolkit folder, a ptxas, or the start of a version such as 13.0. When it is empty,
// the first complete toolchain wins of: $CUDA_HOME, $CUDA_PATH, the ptxas on $PATH,
// /usr/local/cuda*, and the user cache.
absl::StatusOr<Toolchain> FindToolchain(const std::string& wanted = "");

}  // namespace warpsmith
