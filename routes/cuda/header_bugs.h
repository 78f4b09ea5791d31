// Where one of CUDA's headers breaks its own documentation in every build. The op keeps its
// documented meaning. A case that is right once it uses the workaround is the header's fault.
#pragma once

#include <array>
#include <string_view>

#include "ir/ops/op.h"

namespace warpsmith::routes {

struct HeaderBug {
  std::string_view op;
  std::string_view workaround;  // As in Op::cuda.
  std::string_view citation;
};

inline constexpr auto kHeaderBugs = std::to_array<HeaderBug>({
    {"cast.rz.nosat.ue8m0.f64",
     // 2^128 in decimal, as C++14 has no hexadecimal floats.
     "from_storage<__nv_fp8_e8m0>(fabs($0) >= 340282366920938463463374607431768211456.0 ? 255 : "
     "__nv_cvt_double_to_e8m0($0, __NV_NOSAT, cudaRoundZero))",
     "cuda_fp8.h, __nv_cvt_bfloat16raw_to_e8m0: with __NV_NOSAT, results above 2^127 convert to "
     "NaN"},
});

inline const HeaderBug* FindHeaderBug(const ir::Op& op) {
  for (const HeaderBug& bug : kHeaderBugs) {
    if (bug.op == op.name) return &bug;
  }
  return nullptr;
}

// The style that writes such an op as its workaround.
inline constexpr int kWorkaroundStyle = ir::kInlinePtxStyle + 1;

}  // namespace warpsmith::routes
