// Fences, mbarriers, asynchronous copies and tensor maps.

#include <algorithm>

#include "oracles/ptx_emulator/combine.h"
#include "oracles/ptx_emulator/step_decoder.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {

using ptx::StateSpace;

// Barriers and arrivals are taken to order memory whatever their semantics, so plain fences add
// nothing.
absl::Status StepDecoder::DecodeFence() {
  if (Take("async")) step_.kind = Step::kProxyFence;
  if (Take("tensormap::generic"))
    step_.kind = Take("acquire") ? Step::kMapAcquire : Step::kMapRelease;
  words_.clear();
  if (step_.kind != Step::kMapAcquire) return absl::OkStatus();
  return operands_.empty() ? Lacks() : AddAddress(operands_[0], StateSpace::kGeneric);
}

absl::Status StepDecoder::DecodeMbarrier() {
  RETURN_IF_ERROR(TakeType());
  const StateSpace space = TakeSpace();
  IgnoreOrdering();
  Ignore({"parity", "noComplete"});
  if (Take("inval")) return absl::OkStatus();
  TakeMode({{"expect_tx", Mode::kExpect}});
  if (Take("init")) {
    step_.kind = Step::kMbarrierInit;
  } else if (Take("arrive")) {
    step_.kind = Step::kMbarrierArrive;
  } else if (Take("try_wait") || Take("test_wait")) {
    step_.kind = Step::kMbarrierWait;
  } else if (step_.mode == Mode::kExpect) {
    step_.kind = Step::kMbarrierExpect;
  }
  const size_t first =
      step_.kind == Step::kMbarrierInit || step_.kind == Step::kMbarrierExpect ? 0 : 1;
  if (step_.kind == Step::kNothing || operands_.size() <= first) return Lacks();
  if (first == 1) RETURN_IF_ERROR(AddResults(operands_[0]));
  RETURN_IF_ERROR(AddAddress(operands_[first], space));
  RETURN_IF_ERROR(AddSources(operands_.subspan(first + 1), Type::kU64));
  if (!step_.operands.empty()) return absl::OkStatus();
  step_.operands.push_back(layout_.Constant(1));
  return step_.kind == Step::kMbarrierArrive ? absl::OkStatus() : Lacks();
}

absl::Status StepDecoder::DecodeGroup(Queue queue) {
  step_.queue = queue;
  if (Take("commit_group")) {
    step_.kind = Step::kCommitGroup;
    return absl::OkStatus();
  }
  step_.kind = queue == kMatrixReads ? Step::kAwaitMatrices : Step::kAwaitGroups;
  if (Take("read")) step_.queue = kBulkReads;
  TakeMode({{"wait_all", Mode::kAll}});
  if (step_.mode == Mode::kAll) return absl::OkStatus();
  if (!Take("wait_group") || operands_.size() != 1 || operands_[0].kind != ptx::Operand::kInteger)
    return Lacks();
  step_.size = static_cast<int64_t>(operands_[0].bits);
  return absl::OkStatus();
}

absl::Status StepDecoder::DecodeCopy() {
  const bool bulk = Take("bulk");
  if (!words_.empty() && (words_[0] == "commit_group" || words_[0].starts_with("wait_")))
    return DecodeGroup(bulk ? kBulkWrites : kAsyncCopies);
  IgnoreCacheHints();
  if (!bulk) return DecodeAsyncCopy();
  if (Take("reduce")) TakeReduction();
  TakeMode({{"multicast::cluster", Mode::kMulticast}});
  return Take("tensor") ? DecodeTensorCopy() : DecodeBulkCopy();
}

absl::Status StepDecoder::DecodeAsyncCopy() {
  if (Take("mbarrier") && Take("arrive") && Take("b64") && operands_.size() == 1) {
    step_.kind = Step::kMbarrierTrackCopies;
    step_.operands = {layout_.Constant(Take("noinc") ? 1 : 0)};
    return AddAddress(operands_[0], TakeSpace());
  }
  Ignore({"ca", "cg", "shared", "shared::cta", "global"});
  if (operands_.size() < 3 || operands_[2].kind != ptx::Operand::kInteger) return Lacks();
  step_.kind = Step::kAsyncCopy;
  step_.size = static_cast<int64_t>(operands_[2].bits);
  if (step_.size != 4 && step_.size != 8 && step_.size != 16) return Lacks();
  RETURN_IF_ERROR(AddAddress(operands_[0], StateSpace::kShared));
  RETURN_IF_ERROR(AddAddress(operands_[1], StateSpace::kGlobal));
  return AddSources(operands_.subspan(3), Type::kU32);
}

absl::Status StepDecoder::DecodeBulkCopy() {
  const bool on_mbarrier = Take("mbarrier::complete_tx::bytes");
  if (!on_mbarrier && !Take("bulk_group")) return Lacks();
  const bool from_global = on_mbarrier && Take("global");
  Ignore({"global", "shared::cta", "shared::cluster", "noftz"});
  const size_t count = on_mbarrier ? 4 : 3;
  if (operands_.size() != count + (step_.mode == Mode::kMulticast ? 1 : 0)) return Lacks();
  step_.kind = Step::kBulkCopy;
  if (step_.reduction != Reduction::kNone) {
    RETURN_IF_ERROR(TakeType());
    step_.op = CombiningOp(step_.reduction, step_.type, false);
    if (step_.op == nullptr && step_.reduction < Reduction::kInc) return Lacks();
  }
  RETURN_IF_ERROR(
      AddAddress(operands_[0], on_mbarrier ? StateSpace::kShared : StateSpace::kGlobal));
  RETURN_IF_ERROR(
      AddAddress(operands_[1], from_global ? StateSpace::kGlobal : StateSpace::kShared));
  if (on_mbarrier) RETURN_IF_ERROR(AddAddress(operands_[3], StateSpace::kShared));
  RETURN_IF_ERROR(AddSources(operands_.subspan(2, 1), Type::kU32));
  RETURN_IF_ERROR(AddSources(operands_.subspan(count), Type::kU32));
  return step_.operands.empty() ? Lacks() : absl::OkStatus();
}

absl::Status StepDecoder::DecodeTensorCopy() {
  const bool load = Take("mbarrier::complete_tx::bytes");
  const size_t count = load ? 3 : 2;
  if ((!load && !Take("bulk_group")) || operands_.size() < count) return Lacks();
  step_.im2col = Take(load ? "im2col" : "im2col_no_offs");
  Ignore({"1d", "2d", "3d", "4d", "5d", "tile", "global", "shared::cta", "shared::cluster"});
  const ptx::Operand& box = operands_[load ? 1 : 0];
  if (box.items.size() != 2 || Items(box.items[1]).empty()) return Lacks();
  step_.kind = load ? Step::kTensorLoad : Step::kTensorStore;
  step_.size = std::ssize(Items(box.items[1]));
  RETURN_IF_ERROR(AddAddress(operands_[load ? 0 : 1], StateSpace::kShared));
  RETURN_IF_ERROR(AddAddress(box, StateSpace::kGeneric));
  if (load) RETURN_IF_ERROR(AddAddress(operands_[2], StateSpace::kShared));
  RETURN_IF_ERROR(AddSources({&box.items[1], 1}, Type::kS32));
  return AddSources(operands_.subspan(count), Type::kS32);
}

absl::Status StepDecoder::DecodeTensorMap() {
  if (operands_.size() < 2) return Lacks();
  if (Take("cp_fenceproxy")) {
    words_.clear();
    step_.kind = Step::kMapPublish;
    RETURN_IF_ERROR(AddAddress(operands_[0], StateSpace::kGlobal));
    return AddAddress(operands_[1], StateSpace::kShared);
  }
  // In the order of MapField.
  constexpr std::array kFields = {
      "global_address", "rank",     "global_dim",        "global_stride", "box_dim",
      "element_stride", "elemtype", "interleave_layout", "swizzle_mode",  "fill_mode"};
  const auto* field = std::ranges::find_if(kFields, [&](const char* name) { return Take(name); });
  if (!Take("replace") || field == kFields.end()) return Lacks();
  Ignore({"tile", "b1024"});
  RETURN_IF_ERROR(TakeType());
  step_.kind = Step::kMapReplace;
  step_.field = static_cast<MapField>(field - kFields.begin());
  RETURN_IF_ERROR(AddAddress(operands_[0], TakeSpace()));
  RETURN_IF_ERROR(AddSources(operands_.subspan(1), step_.type));
  return step_.operands.empty() ? Lacks() : absl::OkStatus();
}

}  // namespace warpsmith
