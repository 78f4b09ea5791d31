// Stand-ins that let tests plant faults, and take the GPU's path through the code without one.
#pragma once

#include <functional>
#include <string>

#include "oracles/judge/testbed.h"
#include "routes/compiler.h"

namespace warpsmith {

using PtxEdit = std::function<std::string(const std::string& ptx)>;

// Replaces each match of a regular expression.
PtxEdit Replacing(const std::string& pattern, const std::string& replacement);

// A fault that every generated kernel meets: its results are a constant.
PtxEdit StoringAConstant();

// The real compilers, with a fault planted in the PTX of every front end build but -G.
class FaultyFrontEnd : public runtime::Compiler {
 public:
  explicit FaultyFrontEnd(PtxEdit fault);
  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override;
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return real_.Assemble(ptx, build);
  }

 private:
  routes::ToolchainCompiler real_;
  PtxEdit fault_;
};

// A ptxas whose cubin is PTX again, for EmulatedGpu. The front end is the real one.
class FakePtxas : public runtime::Compiler {
 public:
  using Behaviour =
      std::function<runtime::Compiled(const std::string& ptx, const ir::Build& build)>;

  explicit FakePtxas(Behaviour behaviour);
  // Plants `fault` at every level but -O0 and -G.
  static FakePtxas Miscompiling(const PtxEdit& fault);

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    return real_.CompileSource(source, build);
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    return behaviour_(ptx, build);
  }

 private:
  routes::ToolchainCompiler real_;
  Behaviour behaviour_;
};

class EmulatedGpu : public runtime::Executor {
 public:
  Reach reach() const override { return kHardware; }
  bool Runs(const ir::Arch& /*arch*/) const override { return true; }
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override {
    return oracles::EmulateCompiled(std::string(job.cubin), job.launches);
  }
};

}  // namespace warpsmith
