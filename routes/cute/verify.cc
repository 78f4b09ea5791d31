#include "routes/cute/verify.h"

#include <algorithm>

#include "ir/program/features.h"
#include "support/text.h"

namespace warpsmith {
namespace {

auto KindOf(const Statement& copy) {
  const auto* load = copy.As<TmaLoadStmt>();
  return std::tuple(copy.action.index(), copy.reduction(), load != nullptr && load->multicast);
}

bool FitsItsAtom(const Program& program, const Statement& copy) {
  const Statement* first = CopyOfAtom(program, *copy.tensor());
  if (!copy.Is<TmaPrefetchStmt>()) return KindOf(copy) == KindOf(*first);
  return first == nullptr || first->Is<TmaLoadStmt>();
}

}  // namespace

bool HasAtom(const TensorShape& shape) {
  const TensorShape plain{.element = shape.element,
                          .extents = shape.extents,
                          .box = shape.box,
                          .pitches = shape.pitches,
                          .swizzle = shape.swizzle};
  // The DSL moves the dimensions in which the box is 1 to the end.
  const auto is_long = [](int extent) { return extent > 1; };
  return shape == plain && shape.element != Type::kTf32 &&
         shape.box_bytes() == shape.tile_bytes() && std::ranges::is_partitioned(shape.box, is_long);
}

const Statement* CopyOfAtom(const Program& program, int tensor) {
  const Statement* first = nullptr;
  ForEachStatement(program.body, [&](const Statement& one) {
    if (first == nullptr && one.Is<TileLoadStmt, TmaStoreStmt>() && *one.tensor() == tensor)
      first = &one;
  });
  return first;
}

absl::Status VerifyForCute(const Program& program) {
  // The DSL would not know that such inline PTX must stay where the whole warp runs it.
  if (FeaturesOf(program)[kCooperation]) return BadInput("the cute route has no cooperation");
  for (const Tensor& tensor : program.tensors) {
    if (tensor.home == Tensor::kNoMap) continue;
    if (tensor.home != Tensor::kParameter && tensor.home != Tensor::kOverride)
      return BadInput("on the cute route a map is a parameter or an override");
    if (!HasAtom(tensor.shape)) return BadInput("CuTe DSL has no TMA atom for one of the tensors");
  }
  const auto is_unfit = [&](const Statement& one) {
    const auto* copy = one.As<CopyStmt>();
    return copy != nullptr && program.tensors[copy->tensor].home != Tensor::kNoMap &&
           (!copy->elect || !FitsItsAtom(program, one));
  };
  if (AnyStatement(program.body, is_unfit))
    return BadInput("on the cute route the copies of a map are of one kind, and have `elect`");
  return absl::OkStatus();
}

}  // namespace warpsmith
