// The two stages of a build: a route's source to PTX, and PTX to a cubin.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "ir/target/build.h"

namespace warpsmith::runtime {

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
// A message may go on with this and a reason, which one that was stored need not have.
inline constexpr std::string_view kBecause = " because ";
inline bool SaysTheSame(const std::string& stored, const std::string& seen) {
  return seen == stored || seen.starts_with(stored + std::string(kBecause));
}

// Safe to call from many threads.
class Compiler {
 public:
  virtual ~Compiler() = default;
  virtual absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                                 const ir::Build& build) const = 0;
  virtual absl::StatusOr<Compiled> Assemble(const std::string& ptx,
                                            const ir::Build& build) const = 0;
  // Builds it again under a tracer, for where a compiler makes a bad access: as
  // "13.0.88 ptxas+0x1a2b". Empty if none does, or if that cannot be told.
  virtual std::string FaultSite(const std::string& /*source*/, const ir::Build& /*build*/) const {
    return "";
  }
  // The same compiler with a tenth of the time limit, for the many tries that shrink a hang.
  virtual const Compiler& Hasty() const { return *this; }
};

// Gives ptxas a tenth of its time, for many kernels of which a few may hang it. A front end keeps
// its whole time, as some need seconds for any kernel.
class HastyPtxas : public Compiler {
 public:
  explicit HastyPtxas(const Compiler& compiler) : compiler_(compiler) {}

  absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                         const ir::Build& build) const override {
    return compiler_.CompileSource(source, build);
  }
  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const ir::Build& build) const override {
    return compiler_.Hasty().Assemble(ptx, build);
  }

 private:
  const Compiler& compiler_;
};

}  // namespace warpsmith::runtime
