#include "routes/compiler.h"

#include "routes/routes.h"
#include "runtime/compile/workers.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {

ToolchainCompiler::ToolchainCompiler(runtime::ToolRunner tools)
    : tools_(std::move(tools)),
      front_end_(RouteOf(*tools_.toolchain.language).MakeFrontEnd(tools_.toolchain)) {
  auto hasty = std::make_shared<ToolchainCompiler>(*this);
  hasty->tools_.cpu_seconds = std::max(1, tools_.cpu_seconds / 10);
  hasty_ = std::move(hasty);
}

absl::StatusOr<runtime::Compiled> ToolchainCompiler::CompileSource(const std::string& source,
                                                                   const ir::Build& build) const {
  RETURN_IF_ERROR(Supports(tools_.toolchain, build));
  return front_end_(tools_, source, build);
}

std::string ToolchainCompiler::FaultSite(const std::string& source, const ir::Build& build) const {
  if (RouteOf(build).traits.has_own_ptxas) return "";
  runtime::ToolRunner tracing = tools_;
  tracing.traces = true;
  absl::StatusOr<runtime::Compiled> compiled = runtime::Compiled{.output = source};
  if (build.has_front_end()) compiled = front_end_(tracing, source, build);
  if (compiled.ok() && compiled->ok()) compiled = tracing.Assemble(compiled->output, build);
  for (const std::string& line : Split(compiled.ok() ? compiled->log : "", '\n')) {
    if (line.starts_with(runtime::kFaultMark) && line.size() > runtime::kFaultMark.size())
      return Cat(tools_.toolchain.name(), " ", line.substr(runtime::kFaultMark.size()));
  }
  return "";
}

}  // namespace warpsmith::routes
