#include "oracles/emulator/decode_step.h"

#include <algorithm>

#include "ir/op_table.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "oracles/emulator/memory.h"

namespace warpsmith {
namespace {

using ptx::StateSpace;
using Words = std::initializer_list<std::string_view>;

std::span<const ptx::Operand> Items(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::kList ? std::span(operand.items) : std::span(&operand, 1);
}

class StepDecoder {
 public:
  StepDecoder(const ptx::Instruction& instruction, Layout& layout, Step& step)
      : instruction_(instruction), operands_(instruction.operands), layout_(layout), step_(step) {}

  absl::Status Decode() {
    const bool has_list =
        std::ranges::any_of(operands_, [](const auto& o) { return o.kind == ptx::Operand::kList; });
    const Op* op = OpTable::Get().Find(instruction_.opcode);
    if (op != nullptr && op->meaning != nullptr && !has_list) return DecodeOp(*op);

    words_ = Split(instruction_.opcode, '.');
    if (Take("fence") || Take("membar") || Take("prefetch") || Take("nanosleep"))
      return absl::OkStatus();
    RETURN_IF_ERROR(DecodeOther());
    // A qualifier that nothing took could change the meaning.
    return words_.empty() ? absl::OkStatus() : Lacks();
  }

 private:
  absl::Status Lacks() const {
    return absl::UnimplementedError("the emulator lacks this form of " + instruction_.opcode);
  }

  bool Take(std::string_view word) { return std::erase(words_, word) > 0; }
  void Ignore(Words words) {
    for (const std::string_view word : words) Take(word);
  }
  void IgnoreOrdering() {
    Ignore({"weak", "relaxed", "acquire", "release", "volatile", "cta", "cluster", "gpu", "sys"});
  }

  absl::Status TakeType() {
    const auto type = words_.empty() ? std::nullopt : ParseType(words_.back());
    if (!type) return Lacks();
    step_.type = *type;
    words_.pop_back();
    return absl::OkStatus();
  }

  void TakeSpace() {
    if (Take("global")) step_.space = StateSpace::kGlobal;
    if (Take("const")) step_.space = StateSpace::kConst;
    if (Take("shared") || Take("shared::cta")) step_.space = StateSpace::kShared;
    if (Take("local")) step_.space = StateSpace::kLocal;
    if (Take("param") || Take("param::entry") || Take("param::func"))
      step_.space = StateSpace::kParam;
  }

  absl::Status AddSources(std::span<const ptx::Operand> operands, Type type) {
    for (const ptx::Operand& operand : operands) {
      ASSIGN_OR_RETURN(step_.operands.emplace_back(), layout_.Source(operand, type));
    }
    return absl::OkStatus();
  }

  absl::Status AddResults(const ptx::Operand& operand) {
    for (const ptx::Operand& item : Items(operand)) {
      ASSIGN_OR_RETURN(step_.results.emplace_back(), layout_.Result(item));
    }
    return absl::OkStatus();
  }

  absl::Status AddAddress(const ptx::Operand& address, int64_t& offset) {
    if (address.kind != ptx::Operand::kAddress || address.items.empty()) return Lacks();
    const ptx::Operand& base = address.items[0];
    if (base.kind == ptx::Operand::kRegister) offset = static_cast<int64_t>(base.bits);
    return AddSources({&base, 1}, Type::kU64);
  }

  absl::Status DecodeOp(const Op& op) {
    if (operands_.size() != op.operands.size() + 1) return Lacks();
    step_.kind = Step::kOp;
    step_.op = &op;
    for (int i = 0; i < op.arity(); ++i)
      RETURN_IF_ERROR(AddSources({&operands_[i + 1], 1}, op.operands[i]));
    return AddResults(operands_[0]);
  }

  absl::Status DecodeOther() {
    const std::string mnemonic = words_[0];
    words_.erase(words_.begin());
    if (mnemonic == "mov") return DecodePacking();
    if (mnemonic == "cvta") return DecodeCvta();
    if (mnemonic == "ld" || mnemonic == "ldu" || mnemonic == "st")
      return DecodeAccess(mnemonic != "st");
    if (mnemonic == "bar" || mnemonic == "barrier") return DecodeBarrier();
    if (mnemonic == "mbarrier") return DecodeMbarrier();
    if (mnemonic == "cp" && Take("async") && Take("bulk")) return DecodeBulkCopy();
    return absl::UnimplementedError("the emulator lacks " + instruction_.opcode);
  }

  absl::Status DecodePacking() {
    RETURN_IF_ERROR(TakeType());
    if (operands_.size() != 2) return Lacks();
    RETURN_IF_ERROR(AddResults(operands_[0]));
    RETURN_IF_ERROR(AddSources(Items(operands_[1]), Type::kB64));
    step_.kind = step_.results.size() > 1 ? Step::kUnpack : Step::kPack;
    const size_t parts = step_.results.size() * step_.operands.size();
    const bool fits = (parts == 1 || parts == 2 || parts == 4) &&
                      (step_.results.size() == 1 || step_.operands.size() == 1);
    return fits ? absl::OkStatus() : Lacks();
  }

  // Generic addresses are windows, so this is an addition.
  absl::Status DecodeCvta() {
    RETURN_IF_ERROR(TakeType());
    TakeSpace();
    if (operands_.size() != 2 || step_.type != Type::kU64) return Lacks();
    step_.kind = Step::kOp;
    step_.op = OpTable::Get().Find(Take("to") ? "sub.u64" : "add.u64");
    RETURN_IF_ERROR(AddSources({&operands_[1], 1}, Type::kU64));
    uint64_t window = step_.space == StateSpace::kShared ? kSharedWindow : 0;
    if (step_.space == StateSpace::kLocal) window = kLocalWindow;
    step_.operands.push_back(layout_.Constant(window));
    return AddResults(operands_[0]);
  }

  absl::Status DecodeAccess(bool load) {
    RETURN_IF_ERROR(TakeType());
    TakeSpace();
    IgnoreOrdering();
    Ignore({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "v2", "v4", "v8"});
    std::erase_if(words_, [](const std::string& word) {
      return word.starts_with("L1::") || word.starts_with("L2::");
    });
    if (operands_.size() < 2 || Items(operands_[load ? 0 : 1]).empty()) return Lacks();
    step_.kind = load ? Step::kLoad : Step::kStore;
    RETURN_IF_ERROR(AddAddress(operands_[load ? 1 : 0], step_.offset));
    return load ? AddResults(operands_[0]) : AddSources(Items(operands_[1]), step_.type);
  }

  absl::Status DecodeBarrier() {
    Ignore({"cta", "aligned"});
    if (!Take("sync") || operands_.size() != 1) return Lacks();
    step_.kind = Step::kBarrier;
    return AddSources(operands_, Type::kU32);
  }

  // Operands: the address, then a count, a number of bytes or a phase.
  absl::Status DecodeMbarrier() {
    RETURN_IF_ERROR(TakeType());
    TakeSpace();
    IgnoreOrdering();
    if (Take("inval")) return absl::OkStatus();
    const bool expects = Take("expect_tx");
    if (Take("init")) {
      step_.kind = Step::kMbarrierInit;
    } else if (Take("arrive")) {
      step_.kind = expects ? Step::kMbarrierArriveExpect : Step::kMbarrierArrive;
    } else if (Take("try_wait") || Take("test_wait")) {
      Take("parity");  // The state that an arrival gives is its phase, so both forms wait alike.
      step_.kind = Step::kMbarrierWait;
    } else if (expects) {
      step_.kind = Step::kMbarrierExpect;
    }
    const size_t first =
        step_.kind == Step::kMbarrierInit || step_.kind == Step::kMbarrierExpect ? 0 : 1;
    if (step_.kind == Step::kNothing || operands_.size() <= first) return Lacks();
    if (first == 1) RETURN_IF_ERROR(AddResults(operands_[0]));
    RETURN_IF_ERROR(AddAddress(operands_[first], step_.offset));
    if (operands_.size() > first + 1) return AddSources({&operands_[first + 1], 1}, Type::kU64);
    step_.operands.push_back(layout_.Constant(1));
    return step_.kind == Step::kMbarrierArrive ? absl::OkStatus() : Lacks();
  }

  absl::Status DecodeBulkCopy() {
    // A copy is done as soon as it is issued, so there is nothing to wait for.
    if (Take("commit_group") || Take("wait_group")) {
      Take("read");
      return absl::OkStatus();
    }
    const bool load = Take("mbarrier::complete_tx::bytes");
    if (!Take("tensor") || (!load && !Take("bulk_group")) || operands_.size() < (load ? 3 : 2))
      return Lacks();
    Ignore({"1d", "2d", "3d", "4d", "5d", "tile", "global", "shared::cta", "shared::cluster",
            "L2::cache_hint"});
    const ptx::Operand& box = operands_[load ? 1 : 0];
    if (box.items.size() != 2) return Lacks();
    step_.kind = load ? Step::kTensorLoad : Step::kTensorStore;
    RETURN_IF_ERROR(AddAddress(operands_[load ? 0 : 1], step_.offset));
    RETURN_IF_ERROR(AddAddress(box, step_.map_offset));
    if (load) RETURN_IF_ERROR(AddAddress(operands_[2], step_.barrier_offset));
    return AddSources(Items(box.items[1]), Type::kS32);
  }

  const ptx::Instruction& instruction_;
  const std::vector<ptx::Operand>& operands_;
  Layout& layout_;
  Step& step_;
  std::vector<std::string> words_;  // Of the opcode, those not yet understood.
};

}  // namespace

absl::Status DecodeStep(const ptx::Instruction& instruction, Layout& layout, Step& step) {
  return StepDecoder(instruction, layout, step).Decode();
}

}  // namespace warpsmith
