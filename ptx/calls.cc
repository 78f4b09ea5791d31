#include "ptx/calls.h"

#include <algorithm>

namespace warpsmith::ptx {

CallGraph::CallGraph(const Module& module, const Function& kernel)
    : module_(module), functions_{&kernel} {
  bool knows_addressed = false;
  callees_[&kernel];
  for (size_t next = 0; next < functions_.size(); ++next) {
    const Function* caller = functions_[next];
    for (const Instruction& instruction : caller->instructions) {
      if (instruction.mnemonic() != "call") continue;
      if (CallAt(*caller, instruction).pointer != nullptr && !std::exchange(knows_addressed, true))
        FindAddressedFunctions();
      for (const Function* callee : CallAt(*caller, instruction).callees) {
        callees_[caller].push_back(callee);
        if (callees_.try_emplace(callee).second) functions_.push_back(callee);
      }
    }
  }
  FindRecursion();
}

void CallGraph::FindAddressedFunctions() {
  const auto add = [&](std::string_view name, int unit) {
    const Function* function = module_.Find(name, unit);
    if (function != nullptr && !function->is_kernel) addressed_.push_back(function);
  };
  for (const Symbol& symbol : module_.symbols) {
    for (const InitialAddress& address : symbol.addresses) add(address.function, 0);
  }
  for (const Function& function : module_.functions) {
    for (const Instruction& one : function.instructions) {
      if (one.mnemonic() == "mov" && one.operands.size() == 2)
        add(one.operands[1].name, function.unit);
    }
  }
  std::ranges::sort(addressed_);
  addressed_.erase(std::ranges::unique(addressed_).begin(), addressed_.end());
}

// Takes away the functions that call none that is left. All that can reach a cycle remain, which
// is more than needed but takes linear time.
void CallGraph::FindRecursion() {
  absl::flat_hash_map<const Function*, std::vector<const Function*>> callers;
  absl::flat_hash_map<const Function*, size_t> calls_left;
  std::vector<const Function*> leaves;
  for (const auto& [caller, callees] : callees_) {
    calls_left[caller] = callees.size();
    for (const Function* callee : callees) callers[callee].push_back(caller);
    if (callees.empty()) leaves.push_back(caller);
  }
  while (!leaves.empty()) {
    const Function* leaf = leaves.back();
    leaves.pop_back();
    for (const Function* caller : callers[leaf]) {
      if (--calls_left[caller] == 0) leaves.push_back(caller);
    }
  }
  for (const auto& [function, left] : calls_left) {
    if (left > 0 && !function->is_kernel) recursive_.insert(function);
  }
}

Call CallGraph::CallAt(const Function& caller, const Instruction& instruction) const {
  Call call;
  const Operand* target = nullptr;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::kList) {
      (target == nullptr ? call.results : call.arguments) = operand.items;
    } else if (target == nullptr) {
      target = &operand;
    }
  }
  if (target != nullptr && target->kind == Operand::kRegister) {
    call.pointer = target;
    const auto fits = [&](const Operand& ours, int theirs) {
      return ours.kind != Operand::kSymbol ||
             module_.symbols[ours.index].bytes == module_.symbols[theirs].bytes;
    };
    std::ranges::copy_if(addressed_, std::back_inserter(call.callees), [&](const Function* one) {
      return std::ranges::equal(call.arguments, one->parameters, fits) &&
             std::ranges::equal(call.results, one->results, fits);
    });
  } else if (target != nullptr) {
    call.name = target->name;
    const Function* callee = module_.Find(call.name, caller.unit);
    if (callee != nullptr && !callee->is_kernel) call.callees = {callee};
  }
  return call;
}

}  // namespace warpsmith::ptx
