// The two stages of a build: CUDA C++ to PTX, and PTX to a cubin.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ir/build.h"
#include "runtime/toolchain.h"

namespace warpsmith {

// What a compiler did. A failure of our own tooling is an absl::Status, and never one of these.
struct Compiled {
  enum Outcome : uint8_t { kOk, kCrash, kHang, kReject, kResourceLimit };

  Outcome outcome = kOk;
  std::string output;  // PTX or a cubin.
  std::string log;

  bool ok() const { return outcome == kOk; }
};

// Safe to call from many threads.
class Compiler {
 public:
  virtual ~Compiler() = default;
  virtual absl::StatusOr<Compiled> CompileCuda(const std::string& source,
                                               const Build& build) const = 0;
  virtual absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const = 0;
};

// No build may fuse a multiply and an add, so every result is exact.
std::vector<std::string> NvrtcOptions(const Build& build);
std::vector<std::string> PtxasOptions(const Build& build);

// Each call is a fresh process, so no compile can leave state for the next.
class NvidiaCompiler : public Compiler {
 public:
  struct Options {
    Toolchain toolchain;
    Path worker;           // The warpsmith binary.
    int cpu_seconds = 20;  // Before a compile counts as a hang; more for long inputs.
    std::vector<std::string> user_options = {};  // For NVRTC.
    const std::atomic<bool>* stop = nullptr;
  };

  explicit NvidiaCompiler(Options options) : options_(std::move(options)) {}

  absl::StatusOr<Compiled> CompileCuda(const std::string& source,
                                       const Build& build) const override;
  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const override;

 private:
  absl::StatusOr<Compiled> Run(std::vector<std::string> command, const std::string& input,
                               const char* input_name, const char* output_name) const;

  Options options_;
};

}  // namespace warpsmith
