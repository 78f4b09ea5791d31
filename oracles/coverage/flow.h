// Which instructions of a kernel may feed which, whatever the order in which they run.
#pragma once

#include <span>
#include <vector>

#include "oracles/machine/rehearsal.h"
#include "oracles/ptx_emulator/kernel.h"

namespace warpsmith::oracles {

// Instructions have the numbers that Kernel gives them.
class Flow {
 public:
  struct Node {
    const ptx::Function* function = nullptr;
    const ptx::Instruction* instruction = nullptr;
    std::vector<int> reads = {};  // Places: registers, parameters of calls, and memory as a whole.
  };

  // `module` must outlive it.
  Flow(const ptx::Module& module, const Kernel& kernel);

  const std::vector<Node>& nodes() const { return nodes_; }
  // Those that ran, and whose result reached a write of known bits or steered a launch that has
  // one.
  std::vector<bool> Checked(std::span<const Visit> visits) const;
  // The instruction and all that feed it through registers, the nearest first. Of an access, only
  // what feeds its address and its guard.
  std::vector<int> Sources(int instruction) const;
  // For a comparison, the instructions that it decides between: those that it guards, and where a
  // branch on it goes on.
  const std::vector<int>& Steered(size_t comparison) const { return steered_[comparison]; }

 private:
  static constexpr int kMemory = 0;

  void FindSteered();

  std::vector<Node> nodes_;
  std::vector<std::vector<int>> steering_;  // Of each node, the places of `Sources`.
  std::vector<std::vector<int>> steered_;
  std::vector<std::vector<int>> writers_;  // Of each place.
};

}  // namespace warpsmith::oracles
