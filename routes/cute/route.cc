// The cute route: Python for CuTe DSL, which docs/cute.md describes.

#include "routes/cute/language.h"
#include "routes/cute/packages.h"
#include "routes/cute/print.h"
#include "routes/cute/reproducer.h"
#include "routes/cute/workers.h"
#include "routes/list.h"
#include "support/status_macros.h"

namespace warpsmith::routes {
namespace {

class Cute : public Route {
 public:
  Cute()
      : Route({.language = kCuteLanguage,
               .percent_of_batches = 5,
               .compile_cost = 16,
               .has_own_ptxas = true,
               .has_packages = true}) {}

  std::string Print(Programs programs, const ir::Build& build) const override {
    return EmitCute(*programs[0], build);
  }

  // It leaves least to the DSL, and has no extern function.
  std::optional<Rewrite> PrintAnotherWay(Programs programs, int position,
                                         const ir::Build& build) const override {
    ir::Program plain = *programs[position];
    ir::ForEachStatement(plain.body, [](ir::Statement& statement) {
      statement.style = statement.Is<ir::ApplyStmt, ir::AccessStmt>() ? ir::kInlinePtxStyle : 0;
      if (auto* call = statement.As<ir::CallStmt>()) call->is_extern = false;
    });
    const std::string change = "scalar accesses and inline PTX";
    return Rewrite{EmitCute(plain, build), change, "the same kernel with " + change};
  }

  // The DSL may change a kernel's parameters.
  bool MayWaitForEver(const std::string& /*source*/) const override { return true; }

  FrontEnd MakeFrontEnd(const runtime::Toolchain& /*toolchain*/) const override {
    return std::bind_front(&CuteWorkers::Compile, std::make_shared<CuteWorkers>());
  }
  Json DescribeOptions(const ir::Build& build) const override {
    return {{"cute_options", CuteOptions(build)}};
  }
  Reproducer MakeReproducer(const Reproduction& failure) const override {
    return CuteReproducer(failure);
  }

  std::vector<std::string> InstalledPackages() const override { return InstalledDsls(); }
  absl::StatusOr<runtime::Toolchain> FindPackage(const std::string& wanted) const override {
    return FindDsl(wanted);
  }
  absl::StatusOr<runtime::Toolchain> FetchPackage(const std::string& wanted) const override {
    ASSIGN_OR_RETURN(const Path folder, FetchDsl(wanted));
    return FindDsl(folder.filename());
  }
};

}  // namespace

const Route& CuteRoute() {
  static const Cute route;
  return route;
}

}  // namespace warpsmith::routes
