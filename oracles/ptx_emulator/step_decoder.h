// Turns one instruction into a Step. Each family has a source file of its own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "oracles/ptx_emulator/layout.h"

namespace warpsmith {

class StepDecoder {
 public:
  StepDecoder(const ptx::Instruction& instruction, Layout& layout, Step& step)
      : instruction_(instruction), operands_(instruction.operands), layout_(layout), step_(step) {}

  // All but branches, calls and the ends of threads.
  absl::Status Decode(const DecodeOptions& options);

 private:
  using Words = std::initializer_list<std::string_view>;

  static std::span<const ptx::Operand> Items(const ptx::Operand& operand);
  absl::Status Lacks() const;
  bool Take(std::string_view word) { return std::erase(words_, word) > 0; }
  void Ignore(Words words);
  void IgnoreOrdering();
  // Also drops the operand that holds a cache policy.
  void IgnoreCacheHints();
  absl::Status TakeType();
  ptx::StateSpace TakeSpace();
  void TakeReduction();
  void TakeMode(std::initializer_list<std::pair<std::string_view, Mode>> modes);
  absl::Status AddSources(std::span<const ptx::Operand> operands, Type type);
  absl::Status AddResults(const ptx::Operand& operand);
  absl::Status AddAddress(const ptx::Operand& address, ptx::StateSpace space);
  // Results, then sources of `type`, with so many operands in all.
  absl::Status AddOperands(size_t count, Type type);

  // step_decoder.cc
  absl::Status DecodeKnown();
  absl::Status DecodeOp(const Op& op);
  absl::Status DecodeCarry(const std::string& mnemonic);
  bool DecodeUnknown(Slot value);
  absl::Status DecodeFamily(const std::string& mnemonic);
  absl::Status DecodePacking();
  absl::Status DecodeVectorMove();
  absl::Status DecodeCvta();
  absl::Status DecodeAddressQuery(const std::string& mnemonic);
  absl::Status DecodeAccess(bool load);
  absl::Status DecodeAtomic(bool has_result);

  // decode_cooperation.cc
  absl::Status DecodeBarrier();
  absl::Status DecodeWarp(const std::string& mnemonic);
  absl::Status DecodeMatrixMove(const std::string& mnemonic);
  absl::Status DecodeMma();
  absl::Status DecodeWgmma();

  // decode_async.cc
  absl::Status DecodeFence();
  absl::Status DecodeMbarrier();
  absl::Status DecodeGroup(Queue queue);
  absl::Status DecodeCopy();
  absl::Status DecodeAsyncCopy();
  absl::Status DecodeBulkCopy();
  absl::Status DecodeTensorCopy();
  absl::Status DecodeTensorMap();

  const ptx::Instruction& instruction_;
  std::span<const ptx::Operand> operands_;
  Layout& layout_;
  Step& step_;
  std::vector<std::string> words_;  // Of the opcode, those not yet understood.
};

}  // namespace warpsmith
