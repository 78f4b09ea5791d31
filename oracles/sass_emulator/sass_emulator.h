// Runs machine code on the host, as a GPU of its target would. docs/sass.md says how, and its
// limits.
#pragma once

#include <memory>

#include "runtime/device/executor.h"
#include "support/files.h"

namespace warpsmith::oracles {

namespace sass {
class Loader;
}  // namespace sass

class SassEmulator : public runtime::Executor {
 public:
  explicit SassEmulator(const Path& nvdisasm);
  ~SassEmulator() override;

  static bool Knows(const ir::Arch& arch);

  Reach reach() const override { return kMachineCode; }
  bool Runs(const ir::Arch& arch) const override { return Knows(arch); }
  // A launch that needs something that the interpreter lacks is refused, with a message that starts
  // with kSassLacks.
  absl::StatusOr<std::vector<runtime::RunResult>> Run(const runtime::Job& job) override;

 private:
  std::unique_ptr<sass::Loader> loader_;
};

inline constexpr std::string_view kSassLacks = "the SASS interpreter lacks ";

}  // namespace warpsmith::oracles
