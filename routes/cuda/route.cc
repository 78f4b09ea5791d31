// The cuda route: CUDA C++, for NVRTC or a front end that replaces it.

#include "routes/cuda/compile.h"
#include "routes/cuda/header_bugs.h"
#include "routes/cuda/print.h"
#include "routes/cuda/reproducer.h"
#include "routes/list.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

class Cuda : public Route {
 public:
  // NVRTC takes several times as long as ptxas, so three batches in ten take half of the time.
  Cuda() : Route({.language = ir::kCudaLanguage, .percent_of_batches = 30, .compile_cost = 4}) {}

  std::string Print(Programs programs, const ir::Build& build) const override {
    return EmitCuda(programs, build);
  }

  // With the workarounds for known bugs of CUDA's headers, if it meets one.
  std::optional<Rewrite> PrintAnotherWay(Programs programs, int position,
                                         const ir::Build& build) const override {
    ir::Program changed = *programs[position];
    std::string_view citation;
    ir::ForEachStatement(changed.body, [&](ir::Statement& statement) {
      if (const HeaderBug* bug =
              statement.op() != nullptr ? FindHeaderBug(*statement.op()) : nullptr) {
        statement.style = kWorkaroundStyle;
        citation = bug->citation;
      }
    });
    if (citation.empty()) return {};
    std::vector<const ir::Program*> all(programs.begin(), programs.end());
    all[position] = &changed;
    return Rewrite{EmitCuda(all, build), "a spelling that avoids the header's bug",
                   Cat("a spelling that avoids a bug of the header (", citation, ")"), true};
  }

  // The waits that Warpsmith writes are bounded by time, and libcu++'s are not.
  bool MayWaitForEver(const std::string& source) const override {
    return source.find("cuda::barrier") != std::string::npos;
  }

  absl::Status CheckBuild(const runtime::Toolchain& toolchain,
                          const ir::Build& build) const override {
    return CheckCudaBuild(toolchain, build);
  }
  FrontEnd MakeFrontEnd(const runtime::Toolchain& /*toolchain*/) const override {
    return CompileCuda;
  }

  // The usual baseline may meet a bug of its own, and linking is another way through NVVM.
  std::vector<ir::Build> Baselines(const ir::Build& build) const override {
    const ir::Build usual = Route::Baselines(build)[0];
    return {usual, usual.Relinked()};
  }
  Json DescribeOptions(const ir::Build& build) const override {
    return {{"nvrtc_options", NvrtcOptions(build)}};
  }
  Reproducer MakeReproducer(const Reproduction& failure) const override {
    return failure.toolchain.replaces_nvrtc() ? OwnFrontEndReproducer(failure)
                                              : NvccReproducer(failure);
  }
};

}  // namespace

const Route& CudaRoute() {
  static const Cuda route;
  return route;
}

}  // namespace warpsmith::routes
