// What Triton's cache records of a kernel, in the files beside its PTX.
#pragma once

#include <optional>
#include <vector>

#include "oracles/launch_guess/signature.h"
#include "support/files.h"

namespace warpsmith::fuzz {

struct TritonFacts {
  struct Parameter {
    bool is_pointer = false;
    std::optional<ir::Type> type;  // Its own, or that of its elements.
    int multiple = 1;
  };

  // Makes sure of what `signature` could only infer.
  void ApplyTo(const ptx::Function& kernel, oracles::Signature& signature) const;

  uint32_t shared_bytes = 0;
  std::vector<Parameter> parameters = {};  // None if they are not those of the PTX.
};

// Nothing if `ptx` is not in such a cache.
std::optional<TritonFacts> ReadTritonFacts(const Path& ptx);

}  // namespace warpsmith::fuzz
