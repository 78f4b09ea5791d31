// In a sample, the order in which threads come to atomics and to volatile or relaxed loads.
#pragma once

#include <map>
#include <vector>

#include "oracles/ptx_emulator/execute/rendezvous.h"
#include "support/random.h"

namespace warpsmith::oracles {

class Turns {
 public:
  explicit Turns(PtxMachine& machine)
      : machine_(machine), random_(DeriveSeed(machine.report.sample, machine.cluster)) {}

  static bool DependsOnOrder(const Step& step);

  // Takes out of `threads` those that must wait for their turn at that step, and gives them. One
  // that comes round again always must, as it may be spinning. The others are put in their order.
  std::vector<int> HoldBack(int at, std::vector<int>& threads);
  bool empty() const { return waiting_.empty(); }
  // Those whose turn it is, by their steps. Call when no other thread can run.
  std::map<int, std::vector<int>> Next();

 private:
  PtxMachine& machine_;
  Random random_;
  std::vector<int> last_steps_;  // Of each thread.
  std::vector<Rendezvous::Waiter> waiting_;
};

}  // namespace warpsmith::oracles
