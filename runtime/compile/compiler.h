// The two stages of a build: CUDA C++ or CuTe DSL to PTX, and PTX to a cubin.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ir/target/build.h"
#include "routes/cute/workers.h"
#include "runtime/compile/flags.h"
#include "runtime/toolchain/toolchain.h"

namespace warpsmith {

inline constexpr int kCompileMegabytes = 4096;

// What a compiler did. A failure of our own tooling is an absl::Status, and never one of these.
struct Compiled {
  enum Outcome : uint8_t { kOk, kCrash, kHang, kReject, kResourceLimit, kUnsupported };

  Outcome outcome = kOk;
  std::string output;  // A cubin, or PTX: each unit from its own .version on.
  std::string log;
  absl::Duration cpu_time = {};
  std::string cubin = {};      // Beside the PTX, from a front end that has a ptxas of its own.
  bool out_of_memory = false;  // That is the resource limit that it met.

  bool ok() const { return outcome == kOk; }
  // It failed for a reason that is nobody's fault.
  bool declined() const { return outcome >= kResourceLimit; }
};

// What tells one failure's log from another's: the signal, and the first error or assertion less
// its names and numbers.
std::string MessageOf(const std::string& log);

// Safe to call from many threads.
class Compiler {
 public:
  virtual ~Compiler() = default;
  virtual absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                                 const Build& build) const = 0;
  virtual absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const = 0;
  // Builds it again under a tracer, for where a compiler makes a bad access: as
  // "13.0.88 ptxas+0x1a2b". Empty if none does, or if that cannot be told.
  virtual std::string FaultSite(const std::string& /*source*/, const Build& /*build*/) const {
    return "";
  }
  // The same compiler with a tenth of the time limit, for the many tries that shrink a hang.
  virtual const Compiler& Hasty() const { return *this; }
};

// Each call is a fresh process, so no compile can leave state for the next.
class NvidiaCompiler : public Compiler {
 public:
  struct Options {
    Toolchain toolchain;
    Path worker;           // The warpsmith binary.
    int cpu_seconds = 20;  // Before a compile counts as a hang; more for long inputs.
    std::vector<std::string> user_options = {};  // For the front end.
    const std::atomic<bool>* stop = nullptr;
    int megabytes = kCompileMegabytes;  // Past this a compile has met a resource limit.
  };

  explicit NvidiaCompiler(Options options);

  absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                         const Build& build) const override;
  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const override;
  std::string FaultSite(const std::string& source, const Build& build) const override;
  const Compiler& Hasty() const override { return hasty_ ? *hasty_ : *this; }

 private:
  using Words = std::vector<std::string>;

  // Runs one tool in `folder`, and reads what it wrote to `output`.
  absl::StatusOr<Compiled> Run(const std::string& tool, Words command, const Path& folder,
                               const std::string& output, int more_seconds) const;
  absl::StatusOr<Compiled> CompileCute(const std::string& source, const Build& build) const;
  Words FrontEndCommand(const Build& build, const std::string& output) const;
  absl::StatusOr<Compiled> Link(const Path& folder, const Words& units, const Words& flags,
                                int more_seconds) const;
  absl::StatusOr<Compiled> CompileInDriver(const Path& folder, const Words& units,
                                           const Build& build, int more_seconds) const;

  Options options_;
  std::shared_ptr<CuteWorkers> cute_workers_;
  std::shared_ptr<const NvidiaCompiler> hasty_;
  bool traces_ = false;
};

}  // namespace warpsmith
