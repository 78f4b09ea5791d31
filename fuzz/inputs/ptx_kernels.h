// The kernels of a PTX file, of cuobjdump's listing, or of a binary.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "support/files.h"

namespace warpsmith::fuzz {

struct PtxKernel {
  std::string name;
  std::string target;  // As sm_90a.
  std::string ptx = {};
  // The machine code that ships, if it was made from that very PTX.
  std::shared_ptr<const std::string> cubin = {};
  std::string obstacle = {};  // Why it cannot be judged, if it has no PTX.
};

struct KernelFilter {
  std::string name = {};                     // As for --kernel.
  std::vector<std::string> targets = {};     // Of a binary that has some of these, only those.
  std::vector<std::string> toolchains = {};  // cuobjdump may be beside one.
};

using VisitKernel = std::function<absl::Status(PtxKernel)>;

// Text as editors and web pages leave it, made into what the compilers take.
absl::StatusOr<std::string> ReadSource(const Path& path);

// It holds one module in memory at a time, and stops at the first error of `visit`.
absl::Status ForEachPtxKernel(const Path& file, const KernelFilter& filter,
                              const VisitKernel& visit);

// The cubin that Triton made of that PTX file. Null if it is not in Triton's cache.
std::shared_ptr<const std::string> TritonCubinOf(const Path& ptx);

}  // namespace warpsmith::fuzz
