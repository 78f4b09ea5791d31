#include "oracles/ptx_emulator/decode/step_decoder.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "ir/ops/leeway.h"
#include "ir/ops/op_table.h"
#include "oracles/machine/memory.h"
#include "support/text.h"

namespace warpsmith::oracles {

using ptx::StateSpace;

absl::StatusOr<Step::Action> StepDecoder::Decode() {
  Action action = DecodeKnown();
  if (absl::IsUnimplemented(status_) && options_.unknown != DecodeOptions::kFails) {
    const bool zero = options_.unknown == DecodeOptions::kGivesZero;
    if (auto fill = DecodeUnknown(zero ? layout_.Constant(0) : layout_.Unknown()))
      return *std::move(fill);
  }
  if (!status_.ok()) return status_;
  if (const auto* compute = std::get_if<Step::Compute>(&action)) return WithLeeway(*compute);
  return action;
}

Step::Compute StepDecoder::WithLeeway(Step::Compute compute) const {
  const ir::Op& op = *compute.op;
  compute.may_fuse =
      may_fuse_ ||
      (CanFuse(op) && (options_.fusing == DecodeOptions::kAllFusing ||
                       (options_.fusing == DecodeOptions::kUnnamed && IsUnrounded(op))));
  compute.may_flush = may_flush_ || (options_.may_flush && CanFlush(op));
  return compute;
}

// Only an instruction that plainly does nothing but write registers.
std::optional<Step::Fill> StepDecoder::DecodeUnknown(Slot value) {
  const auto is_address = [](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::kAddress;
  };
  const std::string_view mnemonic = instruction_.mnemonic();
  const bool steers = mnemonic.starts_with("bar") || mnemonic.starts_with("stack") ||
                      mnemonic == "wgmma" || mnemonic == "tcgen05";
  if (operands_.size() < 2 || std::ranges::any_of(instruction_.operands, is_address) || steers)
    return std::nullopt;
  Step::Fill fill{value};
  ptx::ForEachOperand(operands_[0], [&](const ptx::Operand& part) {
    if (part.kind == ptx::Operand::kRegister)
      fill.results.push_back(layout_.Result(part).value_or(Slot{}));
  });
  return fill;
}

Step::Action StepDecoder::DecodeKnown() {
  const bool has_list =
      std::ranges::any_of(operands_, [](const auto& o) { return o.kind == ptx::Operand::kList; });
  const auto runs = [&](const ir::Op& op) { return op.meaning != nullptr && !has_list; };
  const ir::Op* op = ir::OpTable::Get().Find(instruction_.opcode);
  if (instruction_.opcode.ends_with(".f32x2")) return DecodePairs();
  if (IsOneOf(instruction_.mnemonic(), {"add", "sub", "fma"}) &&
      (instruction_.opcode.ends_with(".f32.f16") || instruction_.opcode.ends_with(".f32.bf16")))
    return DecodeMixedPrecision();
  if (operands_.size() == 4 && IsOneOf(instruction_.mnemonic(), {"min", "max"}))
    return DecodeExtremeOfThree();
  if (op != nullptr && op->Says("rs") && has_list) return DecodeStochasticQuad();
  if (op != nullptr && runs(*op)) return DecodeOp(*op);
  words_ = Split(instruction_.opcode, '.');
  may_fuse_ = Take(ir::kMayFuse.substr(1));
  may_flush_ = Take(ir::kMayFlush.substr(1));
  if (may_fuse_ || may_flush_) op = ir::OpTable::Get().Find(absl::StrJoin(words_, "."));
  if (op != nullptr && runs(*op)) return DecodeOp(*op);
  if (words_[0] == "setp" && operands_.size() >= 3 && Items(operands_[0]).size() == 2) {
    const bool packed = words_.back().ends_with("x2");
    const std::string name = absl::StrJoin(words_, ".");
    op = ir::OpTable::Get().Find(name.substr(0, name.size() - (packed ? 2 : 0)));
    if (op == nullptr) return Lacks();
    Step::Compute compare = DecodeOp(*op);
    compare.second = packed ? Step::Compute::kUpperLane : Step::Compute::kOpposite;
    return compare;
  }
  if (Take("membar")) return Step::Fence{};
  // These change only the timing.
  if (Take("prefetchu") || Take("applypriority") || Take("pmevent") || Take("prefetch") ||
      Take("nanosleep") || Take("setmaxnreg") || Take("griddepcontrol"))
    return Step::Nothing{};
  const std::string mnemonic = words_[0];
  words_.erase(words_.begin());
  Action action = DecodeFamily(mnemonic);
  // A qualifier that nothing took could change the meaning.
  if (!words_.empty()) return Lacks();
  return action;
}

std::span<const ptx::Operand> StepDecoder::Items(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::kList ? operand.items : std::span(&operand, 1);
}

Step::Action StepDecoder::Lacks() {
  status_.Update(
      absl::UnimplementedError(Cat("the emulator lacks this form of ", instruction_.opcode)));
  return Step::Nothing{};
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

ir::Type StepDecoder::TakeType() {
  // Such a register is a vector of its halves.
  if (Take("b128")) return ir::Type::kB64;
  for (size_t i = words_.size(); i-- > 0;) {
    if (const std::optional<ir::Type> type = ir::ParseType(words_[i])) {
      words_.erase(words_.begin() + static_cast<ptrdiff_t>(i));
      return *type;
    }
  }
  Lacks();
  return ir::Type::kB32;
}

StateSpace StepDecoder::TakeSpace() {
  if (Take("global")) return StateSpace::kGlobal;
  if (Take("const")) return StateSpace::kConst;
  if (Take("shared") || Take("shared::cta") || Take("shared::cluster")) return StateSpace::kShared;
  if (Take("local")) return StateSpace::kLocal;
  if (Take("param") || Take("param::entry") || Take("param::func")) return StateSpace::kParam;
  return StateSpace::kGeneric;
}

ir::Reduction StepDecoder::TakeReduction() {
  ir::Reduction reduction = ir::Reduction::kNone;
  for (size_t i = 1; i < ir::kReductionNames.size(); ++i) {
    if (Take(ir::kReductionNames[i])) reduction = static_cast<ir::Reduction>(i);
  }
  return reduction;
}

Slot StepDecoder::Checked(const absl::StatusOr<Slot>& slot) {
  status_.Update(slot.status());
  return slot.value_or(Slot{});
}

Slots StepDecoder::Sources(std::span<const ptx::Operand> operands, ir::Type type) {
  Slots sources;
  for (const ptx::Operand& operand : operands) {
    // A source may add steps, which must not run for an instruction that fails.
    for (const ptx::Operand& item : Items(operand))
      sources.push_back(status_.ok() ? Checked(layout_.Source(item, type)) : Slot{});
  }
  return sources;
}

Slots StepDecoder::Results(const ptx::Operand& operand) {
  Slots results;
  for (const ptx::Operand& item : Items(operand)) results.push_back(Checked(layout_.Result(item)));
  if (!results.empty()) return results;
  Lacks();
  return Slots(1);
}

Address StepDecoder::AddressOf(const ptx::Operand& address, StateSpace space) {
  if (address.kind != ptx::Operand::kAddress || address.items.empty()) Lacks();
  if (!status_.ok()) return {};
  const ptx::Operand& base = address.items[0];
  return {Checked(layout_.Base(base, ir::Type::kU64)), static_cast<int64_t>(base.offset()),
          base.kind == ptx::Operand::kSymbol ? layout_.SpaceOf(base.index) : space};
}

StepDecoder::Operands StepDecoder::ResultsAndSources(size_t count, ir::Type type) {
  if (operands_.size() == count) {
    Operands found{Results(operands_[0]), Sources(operands_.subspan(1), type)};
    if (found.sources.size() + 1 >= count) return found;
  }
  Lacks();
  return {Slots(1), Slots(count - 1)};
}

Step::Compute StepDecoder::DecodeOp(const ir::Op& op) {
  Step::Compute compute{&op};
  if (operands_.size() != op.operands.size() + 1) Lacks();
  for (int i = 0; i < op.arity() && status_.ok(); ++i) {
    for (const ptx::Operand& item : Items(operands_[i + 1]))
      compute.operands.push_back(Checked(layout_.Source(item, op.operands[i])));
  }
  if (compute.operands.size() != op.operands.size()) Lacks();
  if (!status_.ok()) return compute;
  const Slots results = Results(operands_[0]);
  compute.result = results[0];
  compute.second_result = SecondOf(results);
  return compute;
}

Step::Action StepDecoder::DecodeCarry(const std::string& mnemonic) {
  const bool writes = Take("cc");
  const bool reads = mnemonic.size() == 4;
  const ir::Op* op = ir::OpTable::Get().Find(
      Cat(mnemonic.substr(0, 3), ".", absl::StrJoin(std::exchange(words_, {}), ".")));
  if (op == nullptr || !IsInteger(op->type) || op->result != op->type || Lanes(op->type) > 1 ||
      op->Has(ir::Flag::kSat))
    return Lacks();
  const Step::Compute sum = DecodeOp(*op);
  if (!status_.ok() || Items(operands_[0]).size() != 1) return Lacks();
  return Step::Carry{op, sum.operands, sum.result, reads ? layout_.Carry() : layout_.Constant(0),
                     writes ? layout_.Carry() : Slot{}};
}

Step::Action StepDecoder::DecodeFamily(const std::string& mnemonic) {
  const auto is = [&](Words names) { return std::ranges::find(names, mnemonic) != names.end(); };
  if (is({"mov"})) return DecodePacking();
  if (is({"add", "addc", "sub", "subc", "mad", "madc"})) return DecodeCarry(mnemonic);
  if (is({"set", "setp"})) return DecodeComparison(mnemonic == "setp");
  if (is({"cvta"})) return DecodeCvta();
  if (is({"mapa", "getctarank", "isspacep"})) return DecodeAddressQuery(mnemonic);
  if (is({"st", "red"}) && Take("async") && Take("mbarrier::complete_tx::bytes"))
    return DecodeAsyncStore(mnemonic == "red");
  if (is({"tcgen05"})) return DecodeTensorMemory();
  if (is({"clusterlaunchcontrol"})) return DecodeLaunchControl();
  if (is({"ld", "ldu", "st"})) return DecodeAccess(mnemonic != "st");
  if (is({"atom", "red"})) return DecodeAtomic(mnemonic == "atom");
  if (is({"bar", "barrier"})) return DecodeBarrier();
  if (is({"shfl", "vote", "match", "redux", "elect", "activemask"})) return DecodeWarp(mnemonic);
  if (is({"ldmatrix", "stmatrix", "movmatrix"})) return DecodeMatrixMove(mnemonic);
  if (is({"mma"})) return DecodeMma();
  if (is({"wmma"})) return DecodeWmma();
  if (is({"alloca", "stacksave", "stackrestore"})) return DecodeStack(mnemonic);
  if (is({"wgmma"})) return DecodeWgmma();
  if (is({"fence"})) return DecodeFence();
  if (is({"mbarrier"})) return DecodeMbarrier();
  if (is({"cp"}) && Take("async")) return DecodeCopy();
  if (is({"tensormap"})) return DecodeTensorMap();
  if (is({"createpolicy"}) && !operands_.empty()) {
    words_.clear();
    return Step::Repack{{layout_.Unknown()}, {Results(operands_[0])[0]}, ir::Type::kB64};
  }
  status_ = absl::UnimplementedError(Cat("the emulator lacks ", instruction_.opcode));
  return Step::Nothing{};
}

Step::Action StepDecoder::DecodePacking() {
  const ir::Type type = TakeType();
  if (Take("v2") || Take("v4") || instruction_.opcode.ends_with("b128"))
    return DecodeVectorMove(type);
  const auto [results, sources] = ResultsAndSources(2, ir::Type::kB64);
  const size_t parts = results.size() * sources.size();
  if (parts != 1 && parts != 2 && parts != 4) return Lacks();
  if (results.size() > 1 && sources.size() > 1) return Lacks();
  return Step::Repack{sources, results, type};
}

// A move for each lane. All are read first, as they may change places.
Step::Action StepDecoder::DecodeVectorMove(ir::Type type) {
  auto [results, sources] = ResultsAndSources(2, type);
  if (!status_.ok() || results.size() != sources.size() || Bits(type) < 16) return Lacks();
  for (Slot& source : sources) source = layout_.Compute(Cat("mov.b", Bits(type)), {source});
  for (size_t i = results.size() - 1; i > 0; --i)
    AddStep(Step::Repack{{sources[i]}, {results[i]}, type});
  return Step::Repack{{sources[0]}, {results[0]}, type};
}

// Generic addresses are windows, so this is an addition.
Step::Action StepDecoder::DecodeCvta() {
  if (TakeType() != ir::Type::kU64) return Lacks();
  const StateSpace space = TakeSpace();
  const auto [results, sources] = ResultsAndSources(2, ir::Type::kU64);
  uint64_t window = space == StateSpace::kShared ? kSharedWindow : 0;
  if (space == StateSpace::kLocal) window = kLocalWindow;
  return Step::Compute{ir::OpTable::Get().Find(Take("to") ? "sub.u64" : "add.u64"),
                       {sources[0], layout_.Constant(window)},
                       results[0]};
}

Step::Action StepDecoder::DecodeAddressQuery(const std::string& mnemonic) {
  const bool of_any_block = Take("shared::cluster");
  if (mnemonic == "isspacep") {
    const StateSpace space = of_any_block ? StateSpace::kShared : TakeSpace();
    if (space == StateSpace::kConst || space == StateSpace::kParam) return Lacks();
    const auto [results, sources] = ResultsAndSources(2, ir::Type::kU64);
    return Step::IsInSpace{sources[0], results[0], space, of_any_block};
  }
  TakeType();
  const auto [results, sources] = ResultsAndSources(mnemonic == "mapa" ? 3 : 2, ir::Type::kU64);
  if (mnemonic == "mapa") return Step::MapToBlock{sources[0], sources[1], results[0]};
  return Step::BlockOfAddress{sources[0], results[0]};
}

Step::Action StepDecoder::DecodeAccess(bool load) {
  if (!load && Take("bulk")) {
    Take("weak");
    if (operands_.size() != 3) return Lacks();
    return Step::ZeroFill{AddressOf(operands_[0], TakeSpace()),
                          Checked(layout_.Source(operands_[1], ir::Type::kU64))};
  }
  const ir::Type type = TakeType();
  const StateSpace space = TakeSpace();
  const bool releases = Take("release");
  const bool is_strong = Take("volatile") || Take("relaxed") || Take("acquire") || releases;
  IgnoreOrdering();
  IgnoreCacheHints();
  Ignore({"unified", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "v2", "v4", "v8"});
  if (operands_.size() < 2 || Items(operands_[load ? 0 : 1]).empty()) return Lacks();
  const Address address = AddressOf(operands_[load ? 1 : 0], space);
  if (load)
    return Step::Load{address, Results(operands_[0]), type, is_strong, instruction_.unused_bytes};
  return Step::Store{address, Sources(operands_.subspan(1, 1), type), type, is_strong, releases};
}

Step::Action StepDecoder::DecodeAtomic(bool has_result) {
  const ir::Type type = TakeType();
  const StateSpace space = TakeSpace();
  Step::Atomic atomic{Combiner::Of(TakeReduction(), type)};
  atomic.releases = Take("release") || Take("acq_rel");
  IgnoreOrdering();
  IgnoreCacheHints();
  Take("noftz");
  const size_t count = TakeChoice<size_t>(1, {{"v2", 2}, {"v4", 4}, {"v8", 8}});
  const bool compares = Take("cas");
  const bool swaps = compares || Take("exch");
  const size_t first = has_result ? 1 : 0;
  if (operands_.size() != first + (compares ? 3 : 2)) return Lacks();
  if (!swaps && !atomic.combiner.is_possible()) return Lacks();
  const Slots results = has_result ? Results(operands_[0]) : Slots(count);
  atomic.address = AddressOf(operands_[first], space);
  Slots sources = Sources(operands_.subspan(first + 1), type);
  if (swaps && results.size() == 2 && sources.size() == (compares ? 4 : 2)) {
    if (compares)
      std::tie(atomic.compared, atomic.upper_compared) = std::pair(sources[0], sources[1]);
    std::tie(atomic.operand, atomic.upper_operand) =
        std::pair(sources[sources.size() - 2], sources.back());
    std::tie(atomic.result, atomic.upper_result) = std::pair(results[0], results[1]);
    return atomic;
  }
  if (!status_.ok() || sources.size() != (compares ? 2 : count) || results.size() != count)
    return Lacks();
  if (compares) atomic.compared = sources[0];
  if (count > 1) {
    // Each element is an atomic of its own, and a result may be a source of the next.
    atomic.address.base = layout_.Compute("mov.b64", {atomic.address.base});
    for (Slot& source : sources) source = layout_.Compute(Cat("mov.b", Bits(type)), {source});
    // The whole vector must be aligned.
    const Slot rest = layout_.Compute(
        "and.b64",
        {layout_.Compute("add.u64", {atomic.address.base, layout_.Constant(atomic.address.offset)}),
         layout_.Constant((count * SizeOf(type)) - 1)});
    Slot is_misaligned = layout_.Compute("setp.ne.u64", {rest, layout_.Constant(0)});
    if (guard_.exists()) is_misaligned = layout_.Compute("and.pred", {is_misaligned, guard_});
    layout_.AddStep({Step::Fail{absl::FailedPreconditionError(
                         "undefined behaviour: a vector atomic is misaligned")},
                     is_misaligned, instruction_.line});
  }
  for (size_t i = 0;; ++i, atomic.address.offset += SizeOf(type)) {
    atomic.operand = compares ? sources[1] : sources[i];
    atomic.result = results[i];
    if (i + 1 == count) return atomic;
    AddStep(atomic);
  }
}

Step::Action StepDecoder::DecodeStack(const std::string& mnemonic) {
  constexpr uint64_t kLeastAlignment = 8;
  const ir::Type type = TakeType();
  Take("local");
  if (operands_.empty()) return Lacks();
  const Slot top = layout_.StackPointer();
  if (mnemonic == "stackrestore")
    return Step::Repack{Sources(operands_.first(1), type), {top}, type};
  if (mnemonic == "stacksave") return Step::Repack{{top}, Results(operands_[0]), type};
  if (operands_.size() < 2) return Lacks();
  const uint64_t alignment = operands_.size() > 2 ? operands_[2].bits : 0;
  return Step::Alloca{
      Checked(layout_.Source(operands_[1], type)), Results(operands_[0])[0], top,
      static_cast<int>(std::clamp<uint64_t>(alignment, kLeastAlignment, kStackBytes))};
}

}  // namespace warpsmith::oracles
