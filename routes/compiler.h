// A toolchain as a compiler: the front end of its route, and then ptxas.
#pragma once

#include <memory>

#include "routes/route.h"

namespace warpsmith::routes {

class ToolchainCompiler : public runtime::Compiler {
 public:
  explicit ToolchainCompiler(runtime::ToolRunner tools);

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override;
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return tools_.Assemble(ptx, build);
  }
  std::string FaultSite(const std::string& source, const ir::Build& build) const override;
  const runtime::Compiler& Hasty() const override { return hasty_ ? *hasty_ : *this; }

 private:
  runtime::ToolRunner tools_;
  FrontEnd front_end_;
  std::shared_ptr<const ToolchainCompiler> hasty_;
};

}  // namespace warpsmith::routes
