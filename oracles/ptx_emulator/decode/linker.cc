// Decodes a kernel and the functions that it calls, and joins their steps into one list.

#include <algorithm>
#include <functional>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "oracles/machine/memory.h"
#include "oracles/ptx_emulator/decode/layout.h"
#include "oracles/ptx_emulator/decode/step_decoder.h"
#include "oracles/ptx_emulator/kernel.h"
#include "ptx/calls.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

class Linker {
 public:
  Linker(const ptx::Module& module, const ptx::CallGraph& graph, const DecodeOptions& options)
      : module_(module),
        options_(options),
        graph_(graph),
        functions_(graph.functions()),
        layout_(module, functions_, options, kernel_) {
    for (const ptx::Function* function : functions_) frames_[function].way_back = layout_.NewSlot();
  }

  Kernel Link() {
    kernel_.steps.reserve(functions_[0]->instructions.size() + 1);
    for (const ptx::Function* function : functions_) {
      for (const ptx::Instruction& one : function->instructions)
        kernel_.has_pairs = kernel_.has_pairs || Contains(one.opcode, "cta_group::2");
    }
    for (const ptx::Function* function : functions_) DecodeFunction(*function);
    for (const auto& [step, callee] : calls_)
      std::get<Step::Call>(kernel_.steps[step].action).target = frames_[callee].entry;
    kernel_.required_cluster = functions_[0]->required_cluster;
    kernel_.required_threads = functions_[0]->required_threads;
    kernel_.most_threads = functions_[0]->most_threads;
    kernel_.has_leeway = std::ranges::any_of(kernel_.steps, [](const Step& step) {
      const auto* compute = step.As<Step::Compute>();
      return compute != nullptr && compute->has_leeway();
    });
    kernel_.has_records = options_.has_records;
    ListVariables();
    return std::move(kernel_);
  }

 private:
  struct Frame {
    int entry = 0;
    Slot way_back;
    Slot stack_at_entry;         // Only if it takes from the stack.
    std::vector<int> own_slots;  // Beside its registers.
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
    kernel_.functions.push_back(&function - module_.functions.data());
    SetUpStack(function);
    std::vector<int> step_of_instruction;
    for (const ptx::Instruction& instruction : function.instructions) {
      step_of_instruction.push_back(next_step());
      Slot guard;
      absl::StatusOr<Step::Action> action = DecodeInstruction(function, instruction, guard);
      kernel_.steps.push_back({action.ok() ? *std::move(action) : Step::Fail{action.status()},
                               guard, instruction.line});
      if (auto* compute = std::get_if<Step::Compute>(&kernel_.steps.back().action))
        compute->is_cpp = is_cpp;
      for (Step& step : std::span(kernel_.steps).subspan(step_of_instruction.back()))
        step.instruction = kernel_.instructions;
      ++kernel_.instructions;
    }
    step_of_instruction.push_back(next_step());
    Step::Action end = ReturnFrom(function, {});
    kernel_.steps.push_back({std::move(end)});
    for (int at = frames_[&function].entry; at < next_step(); ++at) {
      Step& step = kernel_.steps[at];
      if (auto* jump = std::get_if<Step::Jump>(&step.action)) {
        if (!own_jumps_.contains(at)) jump->target = step_of_instruction[jump->target];
      } else if (auto* table = std::get_if<Step::JumpTable>(&step.action)) {
        for (int& target : table->targets) target = step_of_instruction[target];
      }
    }
  }

  void SetUpStack(const ptx::Function& function) {
    Frame& frame = frames_[&function];
    frame.own_slots = {frame.way_back.index};
    const auto takes = [](const ptx::Instruction& one) { return one.mnemonic() == "alloca"; };
    if (!graph_.IsRecursive(function) && std::ranges::none_of(function.instructions, takes)) return;
    frame.stack_at_entry = layout_.Compute("mov.b64", {layout_.StackPointer()});
    frame.own_slots.push_back(frame.stack_at_entry.index);
    if (!graph_.IsRecursive(function)) return;
    std::set<int> locals;
    for (const ptx::Instruction& instruction : function.instructions) {
      for (const ptx::Operand& whole : instruction.operands) {
        ptx::ForEachOperand(whole, [&](const ptx::Operand& one) {
          if (one.kind == ptx::Operand::kSymbol &&
              layout_.SpaceOf(one.index) == ptx::StateSpace::kLocal)
            locals.insert(one.index);
        });
      }
    }
    for (const int local : locals) {
      const ptx::Symbol& symbol = module_.symbols[local];
      const Slot address = layout_.NewSlot();
      layout_.AddStep({Step::Alloca{layout_.Constant(symbol.bytes), address, layout_.StackPointer(),
                                    symbol.alignment}});
      layout_.PutOnStack(local, address);
      frame.own_slots.push_back(address.index);
    }
  }

  Step::Action ReturnFrom(const ptx::Function& function, Slot guard) {
    if (function.is_kernel) return Step::Exit{};
    if (const Slot before = frames_[&function].stack_at_entry; before.exists())
      layout_.AddStep({Step::Repack{{before}, {layout_.StackPointer()}}, guard});
    return Step::Return{frames_[&function].way_back};
  }

  static Step::Action Trap() {
    return Step::Fail{absl::FailedPreconditionError("the kernel traps")};
  }

  // It sets `guard` even if the rest fails.
  absl::StatusOr<Step::Action> DecodeInstruction(const ptx::Function& function,
                                                 const ptx::Instruction& instruction, Slot& guard) {
    for (const ptx::Operand& predicate : instruction.guard) {
      ASSIGN_OR_RETURN(guard, layout_.Source(predicate, ir::Type::kPred));
    }
    const std::string_view mnemonic = instruction.mnemonic();
    if (mnemonic == "bra" || mnemonic == "brx") return DecodeJump(function, instruction.operands);
    if (mnemonic == "call")
      return DecodeCall(function, graph_.CallAt(function, instruction),
                        {.guard = guard, .line = instruction.line});
    if (mnemonic == "ret") return ReturnFrom(function, guard);
    if (mnemonic == "exit") return Step::Exit{};
    if (mnemonic == "trap") return Trap();
    return StepDecoder(instruction, guard, layout_, options_).Decode();
  }

  // The targets are numbers of instructions until DecodeFunction turns them into steps.
  absl::StatusOr<Step::Action> DecodeJump(const ptx::Function& function,
                                          std::span<const ptx::Operand> operands) {
    if (operands.empty() || operands.back().kind != ptx::Operand::kLabel)
      return BadInput("a branch needs a label");
    const auto undefined = [] { return BadInput("a branch to a label that is not defined"); };
    const auto& label = function.labels[operands.back().index];
    if (operands.size() == 1) {
      if (label.instruction < 0) return undefined();
      return Step::Jump{label.instruction};
    }
    Step::JumpTable table;
    ASSIGN_OR_RETURN(table.choice, layout_.Source(operands[0], ir::Type::kU32));
    for (const ptx::Operand& target : label.targets)
      table.targets.push_back(function.labels[target.index].instruction);
    if (table.targets.empty() || std::ranges::min(table.targets) < 0) return undefined();
    return table;
  }

  Address PlaceOfParameter(int symbol) {
    return {layout_.Constant(layout_.AddressOf(symbol)), 0, ptx::StateSpace::kParam};
  }

  // One argument or result, between a register or a variable of ours and the callee's.
  absl::StatusOr<Step::Action> DecodeCopy(const ptx::Operand& ours, const ptx::Function& callee,
                                          int theirs, bool outward) {
    const ptx::Symbol& parameter = module_.symbols[theirs];
    const ir::Type type = parameter.type;
    const bool in_memory = ours.kind == ptx::Operand::kSymbol;
    if (in_memory && parameter.in_register < 0)
      return Step::CopyLocal{PlaceOfParameter(outward ? theirs : ours.index),
                             PlaceOfParameter(outward ? ours.index : theirs), parameter.bytes};
    if (parameter.bytes != SizeOf(type)) return BadInput("a register is passed for an array");
    const auto through_memory = [&](int symbol, Slot slot, bool stores) -> Step::Action {
      if (stores) return Step::Store{PlaceOfParameter(symbol), {slot}, type};
      return Step::Load{PlaceOfParameter(symbol), {slot}, type};
    };
    const Slot their_slot =
        parameter.in_register < 0 ? Slot{} : layout_.Register(callee, parameter.in_register);
    if (in_memory) return through_memory(ours.index, their_slot, !outward);
    ASSIGN_OR_RETURN(const Slot slot, outward ? layout_.Source(ours, type) : layout_.Result(ours));
    if (!their_slot.exists()) return through_memory(theirs, slot, outward);
    return Step::Repack{{outward ? slot : their_slot}, {outward ? their_slot : slot}, type};
  }

  absl::Status AddCopies(std::span<const ptx::Operand> ours, const ptx::Function& callee,
                         bool outward, const Step& call) {
    const std::vector<int>& theirs = outward ? callee.parameters : callee.results;
    if (ours.size() != theirs.size())
      return BadInput("a call and its function differ in their parameters");
    for (size_t i = 0; i < ours.size(); ++i) {
      ASSIGN_OR_RETURN(Step::Action copy, DecodeCopy(ours[i], callee, theirs[i], outward));
      kernel_.steps.push_back({std::move(copy), call.guard, call.line});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Slot> ArgumentOfPrint(const ptx::Operand& argument, const Step& call) {
    if (argument.kind != ptx::Operand::kSymbol) return layout_.Source(argument, ir::Type::kU64);
    const Step::Load load{PlaceOfParameter(argument.index), {layout_.NewSlot()}, ir::Type::kU64};
    kernel_.steps.push_back({load, call.guard, call.line});
    return load.results[0];
  }

  // Adds the steps that `add` does, for the threads in which `condition` holds. A guard would not
  // do, as the steps may change it.
  absl::Status AddUnder(Slot condition, int line, const std::function<absl::Status()>& add) {
    if (!condition.exists()) return add();
    const int jump = next_step();
    condition.negated = !condition.negated;
    layout_.AddStep({Step::Jump{}, condition, line});
    own_jumps_.insert(jump);
    absl::Status status = add();
    kernel_.steps[jump].action = Step::Jump{next_step()};
    return status;
  }

  absl::StatusOr<Step::SaveFrame> FrameOf(const ptx::Function& function) {
    Step::SaveFrame save{frames_[&function].own_slots, {}};
    for (int i = 0; i < std::ssize(function.register_bits); ++i)
      save.slots.push_back(layout_.Register(function, i).index);
    const auto in_register = [&](int symbol) { return module_.symbols[symbol].in_register >= 0; };
    if (std::ranges::any_of(function.parameters, in_register) ||
        std::ranges::any_of(function.results, in_register))
      return absl::UnimplementedError("the emulator lacks recursion with parameters in .reg");
    for (const int symbol : function.parameters)
      save.parameters.emplace_back(layout_.AddressOf(symbol), module_.symbols[symbol].bytes);
    return save;
  }

  absl::Status AddCall(const ptx::Function& caller, const ptx::Call& call,
                       const ptx::Function& callee, int line) {
    const Step step{.line = line};
    const int saved_at = next_step();
    const bool may_come_back = graph_.IsRecursive(caller) && graph_.IsRecursive(callee);
    if (may_come_back) {
      ASSIGN_OR_RETURN(Step::SaveFrame save, FrameOf(caller));
      layout_.AddStep({std::move(save), {}, line});
    }
    RETURN_IF_ERROR(AddCopies(call.arguments, callee, true, step));
    calls_.emplace_back(next_step(), &callee);
    layout_.AddStep({Step::Call{.way_back = frames_[&callee].way_back}, {}, line});
    if (may_come_back) layout_.AddStep({Step::RestoreFrame{saved_at}, {}, line});
    return AddCopies(call.results, callee, false, step);
  }

  // Compares the pointer with each function that it may be.
  absl::Status AddIndirectCall(const ptx::Function& caller, const ptx::Call& call, int line) {
    ASSIGN_OR_RETURN(const Slot pointer, layout_.Source(*call.pointer, ir::Type::kU64));
    std::vector<int> ends;
    for (const ptx::Function* callee : call.callees) {
      const Slot is_it =
          layout_.Compute("setp.eq.u64", {pointer, layout_.Constant(layout_.AddressOf(*callee))});
      RETURN_IF_ERROR(AddUnder(is_it, line, [&] {
        RETURN_IF_ERROR(AddCall(caller, call, *callee, line));
        ends.push_back(next_step());
        layout_.AddStep({Step::Nothing{}, {}, line});
        return absl::OkStatus();
      }));
    }
    layout_.AddStep(
        {Step::Fail{absl::FailedPreconditionError(
             "undefined behaviour: a call through a pointer to no function with these parameters")},
         {},
         line});
    for (const int end : ends) {
      kernel_.steps[end].action = Step::Jump{next_step()};
      own_jumps_.insert(end);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Step::Action> DecodeCall(const ptx::Function& caller, const ptx::Call& call,
                                          const Step& step) {
    if (call.callees.empty() && call.name == "vprintf") {
      if (call.arguments.size() != 2) return BadInput("vprintf takes two arguments");
      Step::Print print;
      ASSIGN_OR_RETURN(print.format, ArgumentOfPrint(call.arguments[0], step));
      ASSIGN_OR_RETURN(print.arguments, ArgumentOfPrint(call.arguments[1], step));
      return print;
    }
    if (call.callees.empty() && call.name == "__assertfail") return Trap();
    if (call.callees.empty() && call.pointer == nullptr)
      return absl::UnimplementedError("the emulator lacks calls to " + call.name);
    RETURN_IF_ERROR(AddUnder(step.guard, step.line, [&] {
      return call.pointer != nullptr ? AddIndirectCall(caller, call, step.line)
                                     : AddCall(caller, call, *call.callees[0], step.line);
    }));
    return Step::Nothing{};
  }

  const ptx::Module& module_;
  DecodeOptions options_;
  const ptx::CallGraph& graph_;
  const std::vector<const ptx::Function*>& functions_;
  Kernel kernel_;
  Layout layout_;
  absl::flat_hash_map<const ptx::Function*, Frame> frames_;
  std::vector<std::pair<int, const ptx::Function*>> calls_;
  absl::flat_hash_set<int> own_jumps_;  // The steps that jump within one instruction.
};

}  // namespace

absl::StatusOr<Kernel> DecodeKernel(const ptx::Module& module, std::string_view name,
                                    const DecodeOptions& options) {
  ASSIGN_OR_RETURN(const ptx::Function* kernel, module.FindKernel(name));
  const ptx::CallGraph graph(module, *kernel);
  return Linker(module, graph, options).Link();
}

}  // namespace warpsmith::oracles
