// Barriers, the instructions of a warp, and matrices.

#include <array>

#include "oracles/ptx_emulator/combine.h"
#include "oracles/ptx_emulator/step_decoder.h"
#include "support/status_macros.h"

namespace warpsmith {

absl::Status StepDecoder::DecodeBarrier() {
  Ignore({"aligned", "cta"});
  if (Take("cluster")) {
    IgnoreOrdering();
    step_.kind = Take("arrive") ? Step::kClusterArrive : Step::kClusterWait;
    return step_.kind == Step::kClusterArrive || Take("wait") ? absl::OkStatus() : Lacks();
  }
  step_.kind = Take("warp") ? Step::kWarpBarrier : Step::kBarrier;
  TakeMode(
      {{"arrive", Mode::kArrive}, {"popc", Mode::kCount}, {"and", Mode::kAll}, {"or", Mode::kAny}});
  Ignore({"sync", "u32", "pred"});
  const bool votes = Take("red");
  if (operands_.size() < (votes ? 3 : 1)) return Lacks();
  if (votes) RETURN_IF_ERROR(AddResults(operands_[0]));
  RETURN_IF_ERROR(
      AddSources(votes ? operands_.subspan(1, operands_.size() - 2) : operands_, Type::kU32));
  if (votes) RETURN_IF_ERROR(AddSources(operands_.last(1), Type::kPred));
  const size_t wanted = votes ? 3 : 2;
  if (step_.kind == Step::kBarrier && step_.operands.size() + 1 == wanted)
    step_.operands.insert(step_.operands.begin() + 1, layout_.Constant(0));
  return step_.operands.size() == (step_.kind == Step::kBarrier ? wanted : 1) ? absl::OkStatus()
                                                                              : Lacks();
}

absl::Status StepDecoder::DecodeWarp(const std::string& mnemonic) {
  if (mnemonic == "activemask") {
    step_.kind = Step::kActiveMask;
    RETURN_IF_ERROR(TakeType());
    return AddOperands(1, Type::kB32);
  }
  if (!Take("sync")) return Lacks();
  if (mnemonic == "elect") {
    step_.kind = Step::kElect;
    RETURN_IF_ERROR(AddOperands(2, Type::kB32));
    return step_.results.size() == 2 ? absl::OkStatus() : Lacks();
  }
  RETURN_IF_ERROR(TakeType());
  if (mnemonic == "redux") {
    step_.kind = Step::kRedux;
    TakeReduction();
    step_.op = CombiningOp(step_.reduction, step_.type, false);
    return step_.op != nullptr && IsInteger(step_.type) ? AddOperands(3, step_.type) : Lacks();
  }
  TakeMode({{"up", Mode::kUp},
            {"down", Mode::kDown},
            {"bfly", Mode::kButterfly},
            {"idx", Mode::kIndex},
            {"all", Mode::kAll},
            {"any", Mode::kAny},
            {"uni", Mode::kUniform},
            {"ballot", Mode::kBallot}});
  if (mnemonic == "shfl") {
    step_.kind = Step::kShuffle;
    return AddOperands(5, Type::kB32);
  }
  step_.kind = mnemonic == "vote" ? Step::kVote : Step::kMatch;
  RETURN_IF_ERROR(AddOperands(3, Type::kB64));
  if (step_.kind == Step::kVote && operands_[1].kind == ptx::Operand::kInteger) {
    ASSIGN_OR_RETURN(step_.operands[0], layout_.Source(operands_[1], Type::kPred));
  }
  return absl::OkStatus();
}

absl::Status StepDecoder::DecodeMatrixMove(const std::string& mnemonic) {
  Ignore({"sync", "aligned", "m8n8", "b16", "x1", "x2", "x4"});
  TakeMode({{"trans", Mode::kTransposed}});
  if (mnemonic == "movmatrix") {
    step_.kind = Step::kMoveMatrix;
    return AddOperands(2, Type::kB32);
  }
  const bool load = mnemonic == "ldmatrix";
  if (operands_.size() != 2 || Items(operands_[load ? 0 : 1]).size() > 4) return Lacks();
  step_.kind = load ? Step::kLoadMatrix : Step::kStoreMatrix;
  RETURN_IF_ERROR(AddAddress(operands_[load ? 1 : 0], TakeSpace()));
  return load ? AddResults(operands_[0]) : AddSources(operands_.last(1), Type::kB32);
}

absl::Status StepDecoder::DecodeMma() {
  const std::optional<MatrixForm> form = ParseMatrixForm(instruction_.opcode);
  if (!form || instruction_.opcode.find(".row.col") == std::string::npos) return Lacks();
  step_.kind = Step::kMma;
  step_.matrix = *form;
  TakeMode({{"satfinite", Mode::kSaturating}});
  Ignore({"sync", "aligned", "row", "col", "rn"});
  // Only the shape and the types may be left.
  if (std::exchange(words_, {}).size() != 5) return Lacks();
  if (operands_.size() != 4) return Lacks();
  RETURN_IF_ERROR(AddResults(operands_[0]));
  const std::array types = {form->a, form->b, form->accumulator};
  // Here ptxas cuts an f64 literal off where an f32 is wanted, so as bits such a one is refused.
  for (size_t i = 0; i < types.size(); ++i)
    RETURN_IF_ERROR(
        AddSources(operands_.subspan(i + 1, 1), types[i] == Type::kF64 ? types[i] : Type::kB32));
  return std::ssize(step_.results) == form->c_registers() &&
                 std::ssize(step_.operands) ==
                     form->a_registers() + form->b_registers() + form->c_registers()
             ? absl::OkStatus()
             : Lacks();
}

absl::Status StepDecoder::DecodeWgmma() {
  Ignore({"sync", "aligned"});
  if (Take("fence")) return absl::OkStatus();
  if (!Take("mma_async")) return DecodeGroup(kMatrixReads);
  const std::optional<MatrixForm> form = ParseMatrixForm(instruction_.opcode);
  TakeMode({{"satfinite", Mode::kSaturating}});
  if (!form || std::exchange(words_, {}).size() != 4 || Bits(form->a) < 8 || operands_.size() < 4)
    return Lacks();
  step_.kind = Step::kWgmma;
  step_.matrix = *form;
  const bool a_in_registers = operands_[1].kind == ptx::Operand::kList;
  const size_t signs = IsFloat(form->a) ? 2 : 0;
  size_t transposes = a_in_registers ? 1 : 2;
  if (Bits(form->a) != 16) transposes = 0;
  RETURN_IF_ERROR(AddOperands(4 + signs + transposes, Type::kB64));
  // The flags that this form lacks take their plain values.
  auto& operands = step_.operands;
  operands.insert(operands.end() - transposes, 2 - signs, layout_.Constant(1));
  operands.insert(operands.end() - transposes, 2 - transposes, layout_.Constant(0));
  const bool whole =
      std::ranges::all_of(step_.results, [](const Slot& slot) { return slot.index >= 0; });
  return whole && std::ssize(step_.results) == form->c_registers() &&
                 std::ssize(operands) == 6 + (a_in_registers ? form->a_registers() : 1)
             ? absl::OkStatus()
             : Lacks();
}

}  // namespace warpsmith
