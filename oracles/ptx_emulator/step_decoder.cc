#include "oracles/ptx_emulator/step_decoder.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/ops/leeway.h"
#include "ir/ops/op_table.h"
#include "oracles/machine/memory.h"
#include "oracles/ptx_emulator/combine.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

using ptx::StateSpace;

absl::Status StepDecoder::Decode(const DecodeOptions& options) {
  absl::Status known = DecodeKnown();
  if (absl::IsUnimplemented(known) && options.unknown != DecodeOptions::kFails &&
      DecodeUnknown(options.unknown == DecodeOptions::kGivesZero ? layout_.Constant(0)
                                                                 : layout_.Unknown()))
    return absl::OkStatus();
  if (step_.kind != Step::kOp || step_.op == nullptr) return known;
  const Op& op = *step_.op;
  const bool unnamed = op.name.find(".r") == std::string::npos &&
                       (op.mnemonic == "add" || op.mnemonic == "sub" || op.mnemonic == "mul");
  step_.may_fuse |= CanFuse(op) && (options.fusing == DecodeOptions::kAllFusing ||
                                    (options.fusing == DecodeOptions::kUnnamed && unnamed));
  step_.may_flush |= options.may_flush && CanFlush(op);
  return known;
}

// Only an instruction that plainly does nothing but write registers.
bool StepDecoder::DecodeUnknown(Slot value) {
  const auto is_address = [](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::kAddress;
  };
  const std::string_view mnemonic = instruction_.mnemonic();
  const bool steers = mnemonic.starts_with("bar") || mnemonic.starts_with("stack") ||
                      mnemonic == "wgmma" || mnemonic == "tcgen05";
  if (operands_.size() < 2 || std::ranges::any_of(instruction_.operands, is_address) || steers)
    return false;
  step_ = {.kind = Step::kFill, .line = step_.line, .guard = step_.guard, .operands = {value}};
  ptx::ForEachOperand(operands_[0], [&](const ptx::Operand& part) {
    if (part.kind == ptx::Operand::kRegister)
      step_.results.push_back(layout_.Result(part).value_or(Slot{}));
  });
  return true;
}

absl::Status StepDecoder::DecodeKnown() {
  const bool has_list =
      std::ranges::any_of(operands_, [](const auto& o) { return o.kind == ptx::Operand::kList; });
  const auto runs = [&](const Op* op) {
    return op != nullptr && op->meaning != nullptr && !has_list;
  };
  const Op* op = OpTable::Get().Find(instruction_.opcode);
  if (runs(op)) return DecodeOp(*op);
  words_ = Split(instruction_.opcode, '.');
  step_.may_fuse = Take(kMayFuse.substr(1));
  step_.may_flush = Take(kMayFlush.substr(1));
  if (step_.may_fuse || step_.may_flush) op = OpTable::Get().Find(absl::StrJoin(words_, "."));
  if (runs(op)) return DecodeOp(*op);
  if (words_[0] == "setp" && operands_.size() >= 3 && Items(operands_[0]).size() == 2) {
    const bool packed = words_.back().ends_with("x2");
    step_.mode = packed ? Mode::kUp : Mode::kPlain;
    const std::string name = absl::StrJoin(words_, ".");
    op = OpTable::Get().Find(name.substr(0, name.size() - (packed ? 2 : 0)));
    return op != nullptr ? DecodeOp(*op) : Lacks();
  }
  // These change only the timing.
  if (Take("membar") || Take("prefetchu") || Take("applypriority") || Take("pmevent") ||
      Take("prefetch") || Take("nanosleep") || Take("setmaxnreg") || Take("griddepcontrol"))
    return absl::OkStatus();
  const std::string mnemonic = words_[0];
  words_.erase(words_.begin());
  RETURN_IF_ERROR(DecodeFamily(mnemonic));
  // A qualifier that nothing took could change the meaning.
  return words_.empty() ? absl::OkStatus() : Lacks();
}

std::span<const ptx::Operand> StepDecoder::Items(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::kList ? operand.items : std::span(&operand, 1);
}

absl::Status StepDecoder::Lacks() const {
  return absl::UnimplementedError(Cat("the emulator lacks this form of ", instruction_.opcode));
}

void StepDecoder::Ignore(Words words) {
  for (const std::string_view word : words) Take(word);
}

void StepDecoder::IgnoreOrdering() {
  Ignore({"weak", "relaxed", "acquire", "release", "acq_rel", "volatile", "cta", "cluster", "gpu",
          "sys"});
}

void StepDecoder::IgnoreCacheHints() {
  if (Take("L2::cache_hint") && !operands_.empty())
    operands_ = operands_.first(operands_.size() - 1);
  std::erase_if(words_, [](const std::string& word) {
    return word.starts_with("L1::") || word.starts_with("L2::");
  });
}

absl::Status StepDecoder::TakeType() {
  const auto word = std::find_if(words_.rbegin(), words_.rend(),
                                 [](const std::string& w) { return ParseType(w).has_value(); });
  if (word == words_.rend()) return Lacks();
  step_.type = ParseType(*word).value_or(Type::kB32);
  words_.erase(std::next(word).base());
  return absl::OkStatus();
}

StateSpace StepDecoder::TakeSpace() {
  if (Take("global")) return StateSpace::kGlobal;
  if (Take("const")) return StateSpace::kConst;
  if (Take("shared") || Take("shared::cta") || Take("shared::cluster")) return StateSpace::kShared;
  if (Take("local")) return StateSpace::kLocal;
  if (Take("param") || Take("param::entry") || Take("param::func")) return StateSpace::kParam;
  return StateSpace::kGeneric;
}

void StepDecoder::TakeReduction() {
  for (size_t i = 1; i < kReductionNames.size(); ++i) {
    if (Take(kReductionNames[i])) step_.reduction = static_cast<Reduction>(i);
  }
}

void StepDecoder::TakeMode(std::initializer_list<std::pair<std::string_view, Mode>> modes) {
  for (const auto& [word, mode] : modes) {
    if (Take(word)) step_.mode = mode;
  }
}

absl::Status StepDecoder::AddSources(std::span<const ptx::Operand> operands, Type type) {
  for (const ptx::Operand& operand : operands) {
    for (const ptx::Operand& item : Items(operand)) {
      ASSIGN_OR_RETURN(step_.operands.emplace_back(), layout_.Source(item, type));
    }
  }
  return absl::OkStatus();
}

absl::Status StepDecoder::AddResults(const ptx::Operand& operand) {
  for (const ptx::Operand& item : Items(operand)) {
    ASSIGN_OR_RETURN(step_.results.emplace_back(), layout_.Result(item));
  }
  return step_.results.empty() ? Lacks() : absl::OkStatus();
}

absl::Status StepDecoder::AddAddress(const ptx::Operand& address, StateSpace space) {
  if (address.kind != ptx::Operand::kAddress || address.items.empty()) return Lacks();
  const ptx::Operand& base = address.items[0];
  ASSIGN_OR_RETURN(const Slot slot, layout_.Base(base, Type::kU64));
  step_.addresses.push_back(
      {slot, static_cast<int64_t>(base.offset()),
       base.kind == ptx::Operand::kSymbol ? layout_.SpaceOf(base.index) : space});
  return absl::OkStatus();
}

absl::Status StepDecoder::AddOperands(size_t count, Type type) {
  if (operands_.size() != count) return Lacks();
  RETURN_IF_ERROR(AddResults(operands_[0]));
  RETURN_IF_ERROR(AddSources(operands_.subspan(1), type));
  return step_.operands.size() + 1 >= count ? absl::OkStatus() : Lacks();
}

absl::Status StepDecoder::DecodeOp(const Op& op) {
  if (operands_.size() != op.operands.size() + 1) return Lacks();
  step_.kind = Step::kOp;
  step_.op = &op;
  for (int i = 0; i < op.arity(); ++i)
    RETURN_IF_ERROR(AddSources({&operands_[i + 1], 1}, op.operands[i]));
  return step_.operands.size() == op.operands.size() ? AddResults(operands_[0]) : Lacks();
}

absl::Status StepDecoder::DecodeCarry(const std::string& mnemonic) {
  const bool writes = Take("cc");
  const bool reads = mnemonic.size() == 4;
  const Op* op = OpTable::Get().Find(
      Cat(mnemonic.substr(0, 3), ".", absl::StrJoin(std::exchange(words_, {}), ".")));
  if (op == nullptr || !IsInteger(op->type) || op->result != op->type || Lanes(op->type) > 1 ||
      op->Has(Flag::kSat))
    return Lacks();
  RETURN_IF_ERROR(DecodeOp(*op));
  step_.kind = Step::kCarry;
  step_.operands.push_back(reads ? layout_.Carry() : layout_.Constant(0));
  step_.results.push_back(writes ? layout_.Carry() : Slot{});
  return step_.results.size() == 2 ? absl::OkStatus() : Lacks();
}

absl::Status StepDecoder::DecodeFamily(const std::string& mnemonic) {
  const auto is = [&](Words names) { return std::ranges::find(names, mnemonic) != names.end(); };
  if (is({"mov"})) return DecodePacking();
  if (is({"add", "addc", "sub", "subc", "mad", "madc"})) return DecodeCarry(mnemonic);
  if (is({"cvta"})) return DecodeCvta();
  if (is({"mapa", "getctarank", "isspacep"})) return DecodeAddressQuery(mnemonic);
  if (is({"ld", "ldu", "st"})) return DecodeAccess(mnemonic != "st");
  if (is({"atom", "red"})) return DecodeAtomic(mnemonic == "atom");
  if (is({"bar", "barrier"})) return DecodeBarrier();
  if (is({"shfl", "vote", "match", "redux", "elect", "activemask"})) return DecodeWarp(mnemonic);
  if (is({"ldmatrix", "stmatrix", "movmatrix"})) return DecodeMatrixMove(mnemonic);
  if (is({"mma"})) return DecodeMma();
  if (is({"wgmma"})) return DecodeWgmma();
  if (is({"fence"})) return DecodeFence();
  if (is({"mbarrier"})) return DecodeMbarrier();
  if (is({"cp"}) && Take("async")) return DecodeCopy();
  if (is({"tensormap"})) return DecodeTensorMap();
  if (is({"createpolicy"}) && !operands_.empty()) {
    words_.clear();
    step_.kind = Step::kPack;
    step_.type = Type::kB64;
    step_.operands = {layout_.Unknown()};
    return AddResults(operands_[0]);
  }
  return absl::UnimplementedError(Cat("the emulator lacks ", instruction_.opcode));
}

absl::Status StepDecoder::DecodePacking() {
  RETURN_IF_ERROR(TakeType());
  if (Take("v2") || Take("v4")) return DecodeVectorMove();
  RETURN_IF_ERROR(AddOperands(2, Type::kB64));
  step_.kind = step_.results.size() > 1 ? Step::kUnpack : Step::kPack;
  const size_t parts = step_.results.size() * step_.operands.size();
  const bool fits = (parts == 1 || parts == 2 || parts == 4) &&
                    (step_.results.size() == 1 || step_.operands.size() == 1);
  return fits ? absl::OkStatus() : Lacks();
}

// A move for each lane. All are read first, as they may change places.
absl::Status StepDecoder::DecodeVectorMove() {
  RETURN_IF_ERROR(AddOperands(2, step_.type));
  if (step_.results.size() != step_.operands.size() || Bits(step_.type) < 16) return Lacks();
  for (Slot& source : step_.operands)
    source = layout_.Compute(Cat("mov.b", Bits(step_.type)), {source});
  step_.kind = Step::kPack;
  while (step_.results.size() > 1) {
    Step lane = step_;
    lane.operands = {step_.operands.back()};
    lane.results = {step_.results.back()};
    layout_.AddStep(std::move(lane));
    step_.operands.pop_back();
    step_.results.pop_back();
  }
  return absl::OkStatus();
}

// Generic addresses are windows, so this is an addition.
absl::Status StepDecoder::DecodeCvta() {
  RETURN_IF_ERROR(TakeType());
  const StateSpace space = TakeSpace();
  if (step_.type != Type::kU64) return Lacks();
  step_.kind = Step::kOp;
  step_.op = OpTable::Get().Find(Take("to") ? "sub.u64" : "add.u64");
  RETURN_IF_ERROR(AddOperands(2, Type::kU64));
  uint64_t window = space == StateSpace::kShared ? kSharedWindow : 0;
  if (space == StateSpace::kLocal) window = kLocalWindow;
  step_.operands.push_back(layout_.Constant(window));
  return absl::OkStatus();
}

absl::Status StepDecoder::DecodeAddressQuery(const std::string& mnemonic) {
  if (Take("shared::cluster")) step_.mode = Mode::kAny;
  if (mnemonic == "isspacep") {
    step_.kind = Step::kIsInSpace;
    step_.space = step_.mode == Mode::kAny ? StateSpace::kShared : TakeSpace();
    if (step_.space == StateSpace::kConst || step_.space == StateSpace::kParam) return Lacks();
  } else {
    step_.kind = mnemonic == "mapa" ? Step::kMapToBlock : Step::kBlockOfAddress;
    RETURN_IF_ERROR(TakeType());
  }
  return AddOperands(mnemonic == "mapa" ? 3 : 2, Type::kU64);
}

absl::Status StepDecoder::DecodeAccess(bool load) {
  RETURN_IF_ERROR(TakeType());
  const StateSpace space = TakeSpace();
  if (Take("volatile") || Take("relaxed") || Take("acquire") || Take("release"))
    step_.mode = Mode::kStrong;
  IgnoreOrdering();
  IgnoreCacheHints();
  Ignore({"unified", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "v2", "v4", "v8"});
  if (operands_.size() < 2 || Items(operands_[load ? 0 : 1]).empty()) return Lacks();
  step_.kind = load ? Step::kLoad : Step::kStore;
  RETURN_IF_ERROR(AddAddress(operands_[load ? 1 : 0], space));
  return load ? AddResults(operands_[0]) : AddSources(operands_.subspan(1, 1), step_.type);
}

absl::Status StepDecoder::DecodeAtomic(bool has_result) {
  RETURN_IF_ERROR(TakeType());
  const StateSpace space = TakeSpace();
  IgnoreOrdering();
  IgnoreCacheHints();
  Take("noftz");
  TakeReduction();
  const bool compares = Take("cas");
  const bool swaps = compares || Take("exch");
  const size_t first = has_result ? 1 : 0;
  if (operands_.size() != first + (compares ? 3 : 2)) return Lacks();
  step_.kind = Step::kAtomic;
  step_.op = CombiningOp(step_.reduction, step_.type, false);
  if (step_.op == nullptr && !swaps && step_.reduction < Reduction::kInc) return Lacks();
  if (has_result) RETURN_IF_ERROR(AddResults(operands_[0]));
  RETURN_IF_ERROR(AddAddress(operands_[first], space));
  RETURN_IF_ERROR(AddSources(operands_.subspan(first + 1), step_.type));
  return step_.operands.empty() ? Lacks() : absl::OkStatus();
}

}  // namespace warpsmith
