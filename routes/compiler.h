// A toolchain as a compiler: the front end of its route, and then ptxas.
#pragma once

#include <memory>

#include "routes/compile_memo.h"
#include "routes/route.h"

namespace warpsmith::routes {

class ToolchainCompiler : public runtime::Compiler {
 public:
  explicit ToolchainCompiler(runtime::ToolRunner tools, CompileMemo* memo = nullptr);

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override;
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override;
  std::string FaultSite(const std::string& source, const ir::Build& build) const override;
  const runtime::Compiler& Hasty() const override { return hasty_ ? *hasty_ : *this; }

 private:
  CompileMemo::Result Remembered(const char* stage, const std::string& source,
                                 const ir::Build& build,
                                 const std::function<CompileMemo::Result()>& compile) const;

  runtime::ToolRunner tools_;
  CompileMemo* memo_;
  FrontEnd front_end_;
  std::shared_ptr<const ToolchainCompiler> hasty_;
};

}  // namespace warpsmith::routes
