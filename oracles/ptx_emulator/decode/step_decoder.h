// Turns one instruction into the action of a Step. Each family has a source file of its own.
//
// The first error sticks. After it the readers of operands give placeholders, so a decoder returns
// early only where it would look at an operand that is not there.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/ptx_emulator/decode/layout.h"

namespace warpsmith::oracles {

class StepDecoder {
 public:
  StepDecoder(const ptx::Instruction& instruction, Slot guard, Layout& layout,
              const DecodeOptions& options)
      : instruction_(instruction),
        options_(options),
        operands_(instruction.operands),
        guard_(guard),
        layout_(layout) {}

  // All but branches, calls and the ends of threads.
  absl::StatusOr<Step::Action> Decode();

 private:
  using Action = Step::Action;
  using Words = std::initializer_list<std::string_view>;
  struct Operands {
    Slots results;
    Slots sources;
  };

  static std::span<const ptx::Operand> Items(const ptx::Operand& operand);
  static Slot SecondOf(const Slots& slots) { return slots.size() > 1 ? slots[1] : Slot{}; }
  // Notes that the emulator lacks this form.
  Action Lacks();
  bool Take(std::string_view word) { return std::erase(words_, word) > 0; }
  template <typename Choice>
  Choice TakeChoice(Choice choice,
                    std::initializer_list<std::pair<std::string_view, Choice>> choices) {
    for (const auto& [word, named] : choices) {
      if (Take(word)) choice = named;
    }
    return choice;
  }
  void Ignore(Words words);
  void IgnoreOrdering();
  // Also drops the operand that holds a cache policy.
  void IgnoreCacheHints();
  ir::Type TakeType();
  ptx::StateSpace TakeSpace();
  ir::Reduction TakeReduction();
  Slot Checked(const absl::StatusOr<Slot>& slot);
  // The items of a list count one by one.
  Slots Sources(std::span<const ptx::Operand> operands, ir::Type type);
  // There is at least one.
  Slots Results(const ptx::Operand& operand);
  Address AddressOf(const ptx::Operand& address, ptx::StateSpace space);
  // Results, then sources of `type`, with so many operands in all.
  Operands ResultsAndSources(size_t count, ir::Type type);

  // step_decoder.cc
  Action DecodeKnown();
  Step::Compute DecodeOp(const ir::Op& op);
  Action DecodeCarry(const std::string& mnemonic);
  std::optional<Step::Fill> DecodeUnknown(Slot value);
  Action DecodeFamily(const std::string& mnemonic);
  Action DecodePacking();
  Action DecodeVectorMove(ir::Type type);
  Action DecodeCvta();
  Action DecodeAddressQuery(const std::string& mnemonic);
  Action DecodeAccess(bool load);
  Action DecodeAtomic(bool has_result);
  Action DecodeStack(const std::string& mnemonic);
  Step::Compute WithLeeway(Step::Compute compute) const;
  // Adds a step before that of the instruction, under its guard.
  void AddStep(Action action) { layout_.AddStep({std::move(action), guard_, instruction_.line}); }

  // decode_comparisons.cc
  Action DecodeComparison(bool gives_predicates);

  // decode_floats.cc
  Action DecodePairs();
  Action DecodeMixedPrecision();
  Action DecodeExtremeOfThree();
  Action DecodeStochasticQuad();

  // decode_cooperation.cc
  Action DecodeBarrier();
  Action DecodeWarp(const std::string& mnemonic);
  Action DecodeMatrixMove(const std::string& mnemonic);
  Action DecodeMma();
  Action DecodeWgmma();
  Action DecodeWmma();

  // decode_tensor_memory.cc
  Action DecodeTensorMemory();
  Action DecodeTensorAccess(bool is_load);
  Action DecodeTensorFill(bool is_pair);
  Action DecodeTensorMma(bool is_pair);
  Slot TensorAddress(const ptx::Operand& operand);

  // decode_async.cc
  Action DecodeAsyncStore(bool reduces);
  Action DecodeLaunchControl();
  Action DecodeFence();
  Action DecodeMbarrier();
  Action DecodeGroup(Queue queue);
  Action DecodeCopy();
  Action DecodeAsyncCopy();
  Action DecodeBulkCopy(ir::Reduction reduction, bool multicast);
  Action DecodeTensorCopy(ir::Reduction reduction, bool multicast);
  Action DecodeTensorMap();

  const ptx::Instruction& instruction_;
  const DecodeOptions& options_;
  std::span<const ptx::Operand> operands_;
  Slot guard_;
  Layout& layout_;
  std::vector<std::string> words_;  // Of the opcode, those not yet understood.
  bool may_fuse_ = false;           // As the opcode says.
  bool may_flush_ = false;
  absl::Status status_;
};

}  // namespace warpsmith::oracles
