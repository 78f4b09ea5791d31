// Stand-ins for a compiler and an executor, with which a file is examined.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/compile/compiler.h"
#include "runtime/device/executor.h"

namespace warpsmith::fuzz {

// Gives the cubin that ships for one build of one PTX, and has a real compiler make the others.
class ShippedCompiler : public runtime::Compiler {
 public:
  // All must outlive it.
  ShippedCompiler(const runtime::Compiler& real, const std::string& ptx, const ir::Build& build,
                  const std::string& cubin)
      : real_(real), ptx_(ptx), build_(build), cubin_(cubin) {}

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    return real_.CompileSource(source, build);
  }
  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    if (build == build_ && ptx == ptx_) return runtime::Compiled{.output = cubin_};
    return real_.Assemble(ptx, build);
  }

 private:
  const runtime::Compiler& real_;
  const std::string& ptx_;
  const ir::Build& build_;
  const std::string& cubin_;
};

// Many builds and toolchains give the same machine code, and an interpreter always gives it the
// same results. It is for the launches of one kernel.
class RememberingInterpreter : public runtime::ExecutorWrapper {
 public:
  using runtime::ExecutorWrapper::ExecutorWrapper;
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override;

 private:
  struct Entry {
    std::once_flag once;
    absl::StatusOr<std::vector<runtime::RunResult>> results;
  };

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
};

}  // namespace warpsmith::fuzz
