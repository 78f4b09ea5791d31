// Which functions a kernel may call.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ptx/module.h"

namespace warpsmith::ptx {

// "call (results), name, (arguments)", where either list may be missing.
struct Call {
  std::string name;                  // Empty if the call is indirect.
  const Operand* pointer = nullptr;  // Only if it is.
  std::span<const Operand> results;
  std::span<const Operand> arguments;
  // None if it is defined elsewhere. For an indirect call, each function whose address is taken and
  // whose parameters fit.
  std::vector<const Function*> callees;
};

class CallGraph {
 public:
  CallGraph(const Module& module, const Function& kernel);

  // The kernel first, and then all that it may call.
  const std::vector<const Function*>& functions() const { return functions_; }
  Call CallAt(const Function& caller, const Instruction& instruction) const;
  bool IsRecursive(const Function& function) const { return recursive_.contains(&function); }

 private:
  void FindAddressedFunctions();
  void FindRecursion();

  const Module& module_;
  std::vector<const Function*> functions_;
  std::vector<const Function*> addressed_;
  absl::flat_hash_map<const Function*, std::vector<const Function*>> callees_;
  absl::flat_hash_set<const Function*> recursive_;
};

}  // namespace warpsmith::ptx
