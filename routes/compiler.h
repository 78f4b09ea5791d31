// A toolchain as a compiler: the front end of its route, and then ptxas.
#pragma once

#include <memory>

#include "routes/route.h"

namespace warpsmith {

class ToolchainCompiler : public Compiler {
 public:
  explicit ToolchainCompiler(ToolRunner tools);

  absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                         const Build& build) const override;
  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const override {
    return tools_.Assemble(ptx, build);
  }
  std::string FaultSite(const std::string& source, const Build& build) const override;
  const Compiler& Hasty() const override { return hasty_ ? *hasty_ : *this; }

 private:
  ToolRunner tools_;
  FrontEnd front_end_;
  std::shared_ptr<const ToolchainCompiler> hasty_;
};

}  // namespace warpsmith
