#include "oracles/emulator/kernel.h"

#include <algorithm>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "oracles/emulator/layout.h"
#include "oracles/emulator/step_decoder.h"

namespace warpsmith {
namespace {

constexpr size_t kMaxCallDepth = 256;

std::string_view Mnemonic(const ptx::Instruction& instruction) {
  return std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
}

// "call (results), name, (arguments)", where either list may be missing.
struct Call {
  const ptx::Function* callee = nullptr;
  std::string name;
  std::span<const ptx::Operand> results;
  std::span<const ptx::Operand> arguments;
};

Call ReadCall(const ptx::Module& module, const ptx::Instruction& instruction) {
  Call call;
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == ptx::Operand::kList) {
      (call.name.empty() ? call.results : call.arguments) = operand.items;
    } else if (call.name.empty()) {
      call.name = operand.kind == ptx::Operand::kName ? operand.name : "a pointer";
      call.callee = module.Find(call.name);
    }
  }
  return call;
}

// Adds `function` and all that it calls to `found`.
absl::Status Collect(const ptx::Module& module, const ptx::Function& function,
                     std::vector<const ptx::Function*>& callers,
                     std::vector<const ptx::Function*>& found) {
  if (std::ranges::find(callers, &function) != callers.end() || callers.size() > kMaxCallDepth) {
    return absl::UnimplementedError(
        "the emulator lacks recursion, and calls over 256 deep, as of " + function.name);
  }
  if (std::ranges::find(found, &function) != found.end()) return absl::OkStatus();
  found.push_back(&function);
  callers.push_back(&function);
  for (const ptx::Instruction& instruction : function.instructions) {
    const ptx::Function* callee =
        Mnemonic(instruction) == "call" ? ReadCall(module, instruction).callee : nullptr;
    if (callee != nullptr)
      RETURN_IF_ERROR(
          WithContext(Collect(module, *callee, callers, found), Cat("line ", instruction.line)));
  }
  callers.pop_back();
  return absl::OkStatus();
}

class Linker {
 public:
  Linker(const ptx::Module& module, std::vector<const ptx::Function*> functions)
      : module_(module), functions_(std::move(functions)), layout_(module, functions_, kernel_) {
    for (const ptx::Function* function : functions_) frames_[function].way_back = layout_.NewSlot();
  }

  Kernel Link() {
    for (const ptx::Function* function : functions_) DecodeFunction(*function);
    for (const auto& [step, callee] : calls_) kernel_.steps[step].targets = {frames_[callee].entry};
    kernel_.required_cluster = functions_[0]->required_cluster;
    return std::move(kernel_);
  }

 private:
  struct Frame {
    int entry = 0;
    Slot way_back;
  };

  int next_step() const { return static_cast<int>(kernel_.steps.size()); }

  void DecodeFunction(const ptx::Function& function) {
    layout_.Enter(function);
    frames_[&function].entry = next_step();
    std::vector<int> step_of_instruction;
    for (const ptx::Instruction& instruction : function.instructions) {
      step_of_instruction.push_back(next_step());
      Step step{.line = instruction.line};
      step.problem = DecodeInstruction(function, instruction, step);
      if (!step.problem.ok()) step.kind = Step::kUnsupported;
      kernel_.steps.push_back(std::move(step));
    }
    step_of_instruction.push_back(next_step());
    DecodeReturn(function, kernel_.steps.emplace_back());
    for (int i = frames_[&function].entry; i < next_step(); ++i) {
      if (kernel_.steps[i].kind != Step::kJump) continue;
      for (int& target : kernel_.steps[i].targets) target = step_of_instruction[target];
    }
  }

  void DecodeReturn(const ptx::Function& function, Step& step) {
    step.kind = function.is_kernel ? Step::kExit : Step::kReturn;
    step.operands = {frames_[&function].way_back};
  }

  absl::Status DecodeInstruction(const ptx::Function& function, const ptx::Instruction& instruction,
                                 Step& step) {
    for (const ptx::Operand& guard : instruction.guard) {
      ASSIGN_OR_RETURN(step.guard, layout_.Source(guard, Type::kPred));
    }
    const std::string_view mnemonic = Mnemonic(instruction);
    if (mnemonic == "bra" || mnemonic == "brx")
      return DecodeJump(function, instruction.operands, step);
    if (mnemonic == "call") return DecodeCall(ReadCall(module_, instruction), step);
    if (mnemonic == "ret") {
      DecodeReturn(function, step);
    } else if (mnemonic == "exit" || mnemonic == "trap") {
      step.kind = mnemonic == "exit" ? Step::kExit : Step::kTrap;
    } else {
      return StepDecoder(instruction, layout_, step).Decode();
    }
    return absl::OkStatus();
  }

  // The targets are numbers of instructions until DecodeFunction turns them into steps.
  absl::Status DecodeJump(const ptx::Function& function, const std::vector<ptx::Operand>& operands,
                          Step& step) {
    if (operands.empty() || operands.back().kind != ptx::Operand::kLabel)
      return BadInput("a branch needs a label");
    std::span<const ptx::Operand> labels(&operands.back(), 1);
    if (operands.size() > 1) {
      ASSIGN_OR_RETURN(step.operands.emplace_back(), layout_.Source(operands[0], Type::kU32));
      labels = function.labels[operands.back().index].targets;
    }
    for (const ptx::Operand& label : labels)
      step.targets.push_back(function.labels[label.index].instruction);
    if (step.targets.empty() || std::ranges::min(step.targets) < 0)
      return BadInput("a branch to a label that is not defined");
    step.kind = Step::kJump;
    return absl::OkStatus();
  }

  absl::Status AddCopies(std::span<const ptx::Operand> ours, const std::vector<int>& theirs,
                         bool outward, const Step& call) {
    if (ours.size() != theirs.size())
      return BadInput("a call and its function differ in their parameters");
    for (size_t i = 0; i < ours.size(); ++i) {
      if (ours[i].kind != ptx::Operand::kSymbol)
        return absl::UnimplementedError("the emulator lacks arguments in registers");
      Step copy{.kind = Step::kCopyLocal, .line = call.line, .guard = call.guard};
      copy.size = module_.symbols[theirs[i]].bytes;
      for (const int symbol : {ours[i].index, theirs[i]})
        copy.addresses.push_back(
            {layout_.Constant(layout_.AddressOf(symbol)), 0, ptx::StateSpace::kParam});
      if (outward) std::swap(copy.addresses[0], copy.addresses[1]);
      kernel_.steps.push_back(std::move(copy));
    }
    return absl::OkStatus();
  }

  absl::Status DecodeCall(const Call& call, const Step& step) {
    if (call.callee == nullptr)
      return absl::UnimplementedError("the emulator lacks calls to " + call.name);
    RETURN_IF_ERROR(AddCopies(call.arguments, call.callee->parameters, true, step));
    calls_.emplace_back(next_step(), call.callee);
    kernel_.steps.push_back({.kind = Step::kCall,
                             .line = step.line,
                             .guard = step.guard,
                             .results = {frames_[call.callee].way_back}});
    return AddCopies(call.results, call.callee->results, false, step);
  }

  const ptx::Module& module_;
  std::vector<const ptx::Function*> functions_;
  Kernel kernel_;
  Layout layout_;
  absl::flat_hash_map<const ptx::Function*, Frame> frames_;
  std::vector<std::pair<int, const ptx::Function*>> calls_;
};

}  // namespace

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name) {
  ASSIGN_OR_RETURN(const ptx::Function* kernel, module.FindKernel(name));
  std::vector<const ptx::Function*> callers;
  std::vector<const ptx::Function*> functions;
  RETURN_IF_ERROR(Collect(module, *kernel, callers, functions));
  return Linker(module, std::move(functions)).Link();
}

}  // namespace warpsmith
