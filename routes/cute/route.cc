// The cute route: Python for CuTe DSL, which docs/cute.md describes.

#include "routes/cute/language.h"
#include "routes/cute/packages.h"
#include "routes/cute/print.h"
#include "routes/cute/reproducer.h"
#include "routes/cute/worker.py.h"
#include "routes/list.h"
#include "routes/python/packages.h"
#include "routes/python/workers.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

// The DSL does not pass on why its ptxas refuses its PTX, so the toolkit's is asked.
void AddRefusal(const runtime::ToolRunner& tools, const ir::Build& build,
                runtime::Compiled& failed) {
  const std::string ptx = std::exchange(failed.output, "");
  if (ptx.empty()) return;
  const absl::StatusOr<runtime::Compiled> assembled = tools.Assemble(ptx, build.PtxasPart());
  const bool is_refused = assembled.ok() && assembled->outcome == runtime::Compiled::kReject &&
                          !Contains(assembled->log, "Unsupported .version");
  if (!is_refused) return;
  failed.log = Cat(runtime::MessageOf(failed.log), runtime::kBecause,
                   runtime::MessageOf(assembled->log), "\n", assembled->log, "\n", failed.log);
}

class Cute : public Route {
 public:
  Cute()
      : Route({.language = kCuteLanguage,
               .percent_of_batches = 5,
               .compile_cost = 16,
               .has_own_ptxas = true,
               .has_packages = true}) {}

  std::string Print(Programs programs, const ir::Build& build) const override {
    return EmitCute(programs, build);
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
    std::vector<const ir::Program*> all(programs.begin(), programs.end());
    all[position] = &plain;
    return Rewrite{EmitCute(all, build), change, "the same kernel with " + change};
  }

  // The DSL may change a kernel's parameters.
  bool MayWaitForEver(const std::string& /*source*/) const override { return true; }

  FrontEnd MakeFrontEnd(const runtime::Toolchain& /*toolchain*/) const override {
    const auto workers = std::make_shared<PythonWorkers>(embedded::worker_py);
    return [workers](const runtime::ToolRunner& tools, const std::string& source,
                     const ir::Build& build) -> absl::StatusOr<runtime::Compiled> {
      Json options = PythonWorkers::UserOptions(tools.user_options);
      options["cute"] = CuteOptions(build);
      ASSIGN_OR_RETURN(
          runtime::Compiled compiled,
          workers->Compile(tools, source, options, "CUTE_DSL_ARCH=" + build.arch.name()));
      if (!compiled.ok()) AddRefusal(tools, build, compiled);
      return compiled;
    };
  }
  Json DescribeOptions(const ir::Build& build) const override {
    return {{"cute_options", CuteOptions(build)}};
  }
  Reproducer MakeReproducer(const Reproduction& failure) const override {
    return CuteReproducer(failure);
  }

  bool Reads(const std::string& extension, const std::string& content) const override {
    return extension == ".py" && Contains(content, "cutlass") && Contains(content, ".kernel");
  }

  std::vector<runtime::Toolchain> InstalledPackages() const override {
    std::vector<runtime::Toolchain> whole;
    for (const std::string& name : PythonPackages("cute-")) {
      if (absl::StatusOr<runtime::Toolchain> found = FindDsl(name); found.ok())
        whole.push_back(*std::move(found));
    }
    return whole;
  }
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
