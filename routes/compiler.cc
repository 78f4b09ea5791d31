#include "routes/compiler.h"

#include "absl/strings/str_join.h"
#include "routes/routes.h"
#include "runtime/compile/workers.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes {

ToolchainCompiler::ToolchainCompiler(runtime::ToolRunner tools, CompileMemo* memo)
    : tools_(std::move(tools)),
      memo_(memo),
      front_end_(RouteOf(*tools_.toolchain.language).MakeFrontEnd(tools_.toolchain)) {
  auto hasty = std::make_shared<ToolchainCompiler>(*this);
  hasty->tools_.cpu_seconds = std::max(1, tools_.cpu_seconds / 10);
  hasty_ = std::move(hasty);
}

absl::StatusOr<runtime::Compiled> ToolchainCompiler::CompileSource(const std::string& source,
                                                                   const ir::Build& build) const {
  RETURN_IF_ERROR(Supports(tools_.toolchain, build));
  return Remembered("front end", source, build, [&] { return front_end_(tools_, source, build); });
}

absl::StatusOr<runtime::Compiled> ToolchainCompiler::Assemble(const std::string& ptx,
                                                              const ir::Build& build) const {
  return Remembered("ptxas", ptx, build, [&] { return tools_.Assemble(ptx, build); });
}

CompileMemo::Result ToolchainCompiler::Remembered(
    const char* stage, const std::string& source, const ir::Build& build,
    const std::function<CompileMemo::Result()>& compile) const {
  if (memo_ == nullptr) return compile();
  const runtime::Toolchain& toolchain = tools_.toolchain;
  return memo_->Get(
      absl::StrJoin(
          {std::string(stage), toolchain.selector, Cat(toolchain.kind, " ", tools_.cpu_seconds),
           absl::StrJoin(tools_.user_options, "\n"), ToString(build), source},
          "\n"),
      compile);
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
