#include "oracles/ptx_emulator/kernel.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "oracles/machine/memory.h"
#include "oracles/ptx_emulator/layout.h"
#include "oracles/ptx_emulator/step_decoder.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr size_t kMaxCallDepth = 256;

// "call (results), name, (arguments)", where either list may be missing.
struct Call {
  const ptx::Function* callee = nullptr;
  std::string name;
  std::span<const ptx::Operand> results;
  std::span<const ptx::Operand> arguments;
};

Call ReadCall(const ptx::Module& module, const ptx::Function& caller,
              const ptx::Instruction& instruction) {
  Call call;
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == ptx::Operand::kList) {
      (call.name.empty() ? call.results : call.arguments) = operand.items;
    } else if (call.name.empty()) {
      call.name = operand.kind == ptx::Operand::kName ? operand.name : "a pointer";
      call.callee = module.Find(call.name, caller.unit);
    }
  }
  return call;
}

// Adds `function` and all that it calls to `found`.
absl::Status Collect(const ptx::Module& module, const ptx::Function& function,
                     std::vector<const ptx::Function*>& callers,
                     std::vector<const ptx::Function*>& found,
                     absl::flat_hash_set<const ptx::Function*>& seen) {
  if (std::ranges::find(callers, &function) != callers.end() || callers.size() > kMaxCallDepth) {
    return absl::UnimplementedError(
        "the emulator lacks recursion, and calls over 256 deep, as of " + function.name);
  }
  if (!seen.insert(&function).second) return absl::OkStatus();
  found.push_back(&function);
  callers.push_back(&function);
  for (const ptx::Instruction& instruction : function.instructions) {
    const ptx::Function* callee =
        instruction.mnemonic() == "call" ? ReadCall(module, function, instruction).callee : nullptr;
    if (callee != nullptr)
      RETURN_IF_ERROR(WithContext(Collect(module, *callee, callers, found, seen),
                                  Cat("line ", instruction.line)));
  }
  callers.pop_back();
  return absl::OkStatus();
}

class Linker {
 public:
  Linker(const ptx::Module& module, std::vector<const ptx::Function*> functions,
         const DecodeOptions& options)
      : module_(module),
        options_(options),
        functions_(std::move(functions)),
        layout_(module, functions_, kernel_) {
    for (const ptx::Function* function : functions_) frames_[function].way_back = layout_.NewSlot();
  }

  Kernel Link() {
    kernel_.steps.reserve(functions_[0]->instructions.size() + 1);
    for (const ptx::Function* function : functions_) DecodeFunction(*function);
    for (const auto& [step, callee] : calls_) kernel_.steps[step].targets = {frames_[callee].entry};
    kernel_.required_cluster = functions_[0]->required_cluster;
    kernel_.required_threads = functions_[0]->required_threads;
    kernel_.most_threads = functions_[0]->most_threads;
    kernel_.has_leeway = std::ranges::any_of(kernel_.steps, [](const Step& step) {
      return step.may_fuse || step.may_flush ||
             (step.op != nullptr && step.op->group == Group::kApproximate);
    });
    // With leeway, even a known value says whether it may be fused.
    kernel_.takes_shortcuts = !kernel_.has_leeway;
    kernel_.has_records = options_.has_records;
    ListVariables();
    return std::move(kernel_);
  }

 private:
  struct Frame {
    int entry = 0;
    Slot way_back;
  };

  int next_step() const { return static_cast<int>(kernel_.steps.size()); }

  void ListVariables() {
    if (options_.has_records) return;
    absl::flat_hash_map<std::string, uint64_t> frames;
    for (int i = 0; i < std::ssize(module_.symbols); ++i) {
      const ptx::Symbol& symbol = module_.symbols[i];
      if (!layout_.IsPlaced(i)) {
        if (symbol.space == ptx::StateSpace::kGlobal) kernel_.unused_variables.push_back(symbol);
      } else if (symbol.space == ptx::StateSpace::kLocal) {
        frames[symbol.name] = kLocalWindow + layout_.AddressOf(i);
      } else if (symbol.space == ptx::StateSpace::kShared && symbol.bytes > 0 && options_.is_cpp) {
        const uint64_t start = kSharedWindow + layout_.AddressOf(i);
        kernel_.object_ends[start] = start + symbol.bytes;
      }
    }
    for (const LocalObject& object : options_.local_objects) {
      const auto frame = frames.find(object.frame);
      if (frame == frames.end()) continue;
      // Objects that are never alive together may share their place.
      uint64_t& end = kernel_.object_ends[frame->second + object.offset];
      end = std::max<uint64_t>(end, frame->second + object.offset + object.bytes);
    }
  }

  // The compiler's own functions, such as __mul24, have no lines of source, and wrap around on
  // purpose. Only the abs of the lowest integer is undefined.
  bool IsBuiltIn(const ptx::Function& function) const {
    const auto has_source = [](const ptx::Instruction& one) { return one.source.line > 0; };
    return !module_.files.empty() && !function.name.ends_with("abs") &&
           std::ranges::none_of(function.instructions, has_source);
  }

  void DecodeFunction(const ptx::Function& function) {
    layout_.Enter(function);
    frames_[&function].entry = next_step();
    const bool is_cpp = options_.is_cpp && !IsBuiltIn(function);
    std::vector<int> step_of_instruction;
    for (const ptx::Instruction& instruction : function.instructions) {
      step_of_instruction.push_back(next_step());
      Step step{
          .line = instruction.line, .is_cpp = is_cpp, .unused_bytes = instruction.unused_bytes};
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
    const std::string_view mnemonic = instruction.mnemonic();
    if (mnemonic == "bra" || mnemonic == "brx")
      return DecodeJump(function, instruction.operands, step);
    if (mnemonic == "call") return DecodeCall(ReadCall(module_, function, instruction), step);
    if (mnemonic == "ret") {
      DecodeReturn(function, step);
    } else if (mnemonic == "exit" || mnemonic == "trap") {
      step.kind = mnemonic == "exit" ? Step::kExit : Step::kTrap;
    } else {
      return StepDecoder(instruction, layout_, step).Decode(options_);
    }
    return absl::OkStatus();
  }

  // The targets are numbers of instructions until DecodeFunction turns them into steps.
  absl::Status DecodeJump(const ptx::Function& function, std::span<const ptx::Operand> operands,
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

  // One argument or result, between a register or a variable of ours and the callee's.
  absl::StatusOr<Step> DecodeCopy(const ptx::Operand& ours, const ptx::Function& callee, int theirs,
                                  bool outward) {
    const ptx::Symbol& parameter = module_.symbols[theirs];
    const bool in_memory = ours.kind == ptx::Operand::kSymbol;
    const auto place = [&](int symbol) {
      return Address{layout_.Constant(layout_.AddressOf(symbol)), 0, ptx::StateSpace::kParam};
    };
    Step copy{.kind = Step::kCopyLocal, .type = parameter.type, .size = parameter.bytes};
    if (in_memory && parameter.in_register < 0) {
      copy.addresses = {place(outward ? theirs : ours.index), place(outward ? ours.index : theirs)};
      return copy;
    }
    if (parameter.bytes != SizeOf(parameter.type))
      return BadInput("a register is passed for an array");
    if (!in_memory) {
      ASSIGN_OR_RETURN((outward ? copy.operands.emplace_back() : copy.results.emplace_back()),
                       outward ? layout_.Source(ours, parameter.type) : layout_.Result(ours));
    }
    if (parameter.in_register >= 0) {
      (outward ? copy.results.emplace_back() : copy.operands.emplace_back()) =
          layout_.Register(callee, parameter.in_register);
    }
    if (in_memory || parameter.in_register < 0)
      copy.addresses = {place(in_memory ? ours.index : theirs)};
    copy.kind = copy.results.empty() ? Step::kStore : Step::kLoad;
    if (copy.addresses.empty()) copy.kind = Step::kPack;
    return copy;
  }

  absl::Status AddCopies(std::span<const ptx::Operand> ours, const ptx::Function& callee,
                         bool outward, const Step& call) {
    const std::vector<int>& theirs = outward ? callee.parameters : callee.results;
    if (ours.size() != theirs.size())
      return BadInput("a call and its function differ in their parameters");
    for (size_t i = 0; i < ours.size(); ++i) {
      ASSIGN_OR_RETURN(Step copy, DecodeCopy(ours[i], callee, theirs[i], outward));
      copy.line = call.line;
      copy.guard = call.guard;
      kernel_.steps.push_back(std::move(copy));
    }
    return absl::OkStatus();
  }

  absl::Status DecodePrint(const Call& call, Step& step) {
    if (call.arguments.size() != 2) return BadInput("vprintf takes two arguments");
    for (const ptx::Operand& argument : call.arguments) {
      if (argument.kind != ptx::Operand::kSymbol) {
        ASSIGN_OR_RETURN(step.operands.emplace_back(), layout_.Source(argument, Type::kU64));
        continue;
      }
      const Slot place = layout_.Constant(layout_.AddressOf(argument.index));
      kernel_.steps.push_back({.kind = Step::kLoad,
                               .line = step.line,
                               .guard = step.guard,
                               .results = {step.operands.emplace_back(layout_.NewSlot())},
                               .addresses = {{place, 0, ptx::StateSpace::kParam}},
                               .type = Type::kU64});
    }
    step.kind = Step::kPrint;
    return absl::OkStatus();
  }

  absl::Status DecodeCall(const Call& call, Step& step) {
    if (call.callee == nullptr && call.name == "vprintf") return DecodePrint(call, step);
    if (call.callee == nullptr && call.name == "__assertfail") {
      step.kind = Step::kTrap;
      return absl::OkStatus();
    }
    if (call.callee == nullptr || call.callee->is_kernel)
      return absl::UnimplementedError("the emulator lacks calls to " + call.name);
    RETURN_IF_ERROR(AddCopies(call.arguments, *call.callee, true, step));
    calls_.emplace_back(next_step(), call.callee);
    kernel_.steps.push_back({.kind = Step::kCall,
                             .line = step.line,
                             .guard = step.guard,
                             .results = {frames_[call.callee].way_back}});
    return AddCopies(call.results, *call.callee, false, step);
  }

  const ptx::Module& module_;
  DecodeOptions options_;
  std::vector<const ptx::Function*> functions_;
  Kernel kernel_;
  Layout layout_;
  absl::flat_hash_map<const ptx::Function*, Frame> frames_;
  std::vector<std::pair<int, const ptx::Function*>> calls_;
};

}  // namespace

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name,
                                    const DecodeOptions& options) {
  ASSIGN_OR_RETURN(const ptx::Function* kernel, module.FindKernel(name));
  std::vector<const ptx::Function*> callers;
  std::vector<const ptx::Function*> functions;
  absl::flat_hash_set<const ptx::Function*> seen;
  RETURN_IF_ERROR(Collect(module, *kernel, callers, functions, seen));
  return Linker(module, std::move(functions), options).Link();
}

}  // namespace warpsmith
