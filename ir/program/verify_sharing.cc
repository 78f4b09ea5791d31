#include "ir/program/verify_sharing.h"

#include <algorithm>

#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

bool Fits(const Statement& statement, Option option) {
  const bool tma = statement.is_copy() && statement.kind != Statement::kAsyncLoad;
  switch (option) {
    case Option::kAbsolute:
      return statement.space == Space::kTile && statement.kind != Statement::kStore;
    case Option::kElect: return tma;
    case Option::kOuter:
      return statement.kind == Statement::kBreak || statement.kind == Statement::kContinue;
    case Option::kSideEntry: return statement.kind == Statement::kLoop;
    case Option::kNoInline:
    case Option::kExtern: return statement.kind == Statement::kCall;
    case Option::kLate:
      return statement.is_copy() && statement.uses_tile() && !statement.is_pipeline();
    case Option::kMulticast: return statement.kind == Statement::kTmaLoad;
    case Option::kMbarrier: return statement.kind == Statement::kAsyncLoad;
    case Option::kRelease:
    case Option::kProducer:
      return tma && statement.is_pipeline() && !statement.Has(Option::kMulticast);
    default: return statement.is_copy();
  }
}

absl::Status CheckTile(const Tile& tile, int threads) {
  RETURN_IF_ERROR(Require(tile.slice >= 1 && int64_t{tile.slice} * threads <= tile.bytes,
                          "a tile holds a slice for every thread"));
  RETURN_IF_ERROR(Require(tile.stages >= 1 && tile.stages <= 8, "a tile has 1 to 8 stages"));
  return Require(
      tile.swizzle == 0 || ((tile.swizzle == 32 || tile.swizzle == 64 || tile.swizzle == 128) &&
                            tile.bytes % tile.swizzle == 0),
      "a tile's swizzle is 32, 64 or 128, and divides its size");
}

}  // namespace

absl::Status SharingVerifier::CheckTensor(const Tensor& tensor) const {
  const TensorShape& shape = tensor.shape;
  if (tensor.home == Tensor::kNoMap) {
    const auto whole = [&](const std::vector<int>& size) {
      return size.size() == 1 && size[0] > 0 && size[0] * SizeOf(shape.element) % kChunkBytes == 0;
    };
    return Require(
        shape.element != Type::kPred && whole(shape.extents) && whole(shape.box) &&
            OptionsOf(shape).empty(),
        "a buffer and its box have one dimension of whole 16-byte chunks, and no options");
  }
  RETURN_IF_ERROR(Require(arch_.number >= 90, "TMA needs sm_90"));
  RETURN_IF_ERROR(CheckTensorShape(shape));
  for (int i = 1; i < shape.rank(); ++i) {
    RETURN_IF_ERROR(Require(shape.pitch(i) >= shape.pitch(i - 1) * shape.extents[i - 1],
                            "a pitch spans the dimension before it"));
  }
  if (tensor.home != Tensor::kEdited) return absl::OkStatus();
  RETURN_IF_ERROR(CheckTensorShape(tensor.original));
  return Require(!arch_.suffix.empty() && !shape.im2col() && !tensor.original.im2col(),
                 "only tiled maps can be edited, on a target such as sm_90a");
}

absl::Status SharingVerifier::CheckDeclarations() const {
  RETURN_IF_ERROR(Require(program_.blocks >= 1 && program_.blocks <= kMaxBlocks &&
                              program_.cluster >= 1 && program_.cluster <= 8 &&
                              program_.blocks % program_.cluster == 0,
                          "a kernel has 1 to 16 blocks, in whole clusters of 1 to 8"));
  RETURN_IF_ERROR(Require(program_.cluster == 1 || arch_.number >= 90, "clusters need sm_90"));
  RETURN_IF_ERROR(Require(program_.tensors.size() <= 8 && program_.tiles.size() <= 8,
                          "a kernel has at most 8 tensors and 8 tiles"));
  for (const Tensor& tensor : program_.tensors) RETURN_IF_ERROR(CheckTensor(tensor));
  int64_t shared = 0;
  for (const Tile& tile : program_.tiles) {
    RETURN_IF_ERROR(CheckTile(tile, program_.threads));
    shared += int64_t{RoundUp(tile.bytes, 1024)} * tile.stages;
  }
  return Require(shared <= kMaxTileBytes, "tiles take at most 40 KiB together");
}

absl::Status SharingVerifier::CheckOptions(const Statement& statement) const {
  for (size_t i = 0; i < kOptionWords.size(); ++i) {
    if (statement.Has(static_cast<Option>(i)) && !Fits(statement, static_cast<Option>(i)))
      return BadInput("'", kOptionWords[i], "' does not fit this statement");
  }
  RETURN_IF_ERROR(Require(!statement.kept || statement.kind == Statement::kAsyncLoad,
                          "only an async_load has 'kept'"));
  RETURN_IF_ERROR(Require(statement.reduction == Reduction::kNone ||
                              statement.kind == Statement::kTmaStore ||
                              statement.kind == Statement::kAtomic,
                          "only a tma_store or an atomic has 'reduce'"));
  RETURN_IF_ERROR(Require(!statement.Has(Option::kMulticast) || program_.cluster > 1,
                          "a multicast needs a cluster"));
  RETURN_IF_ERROR(Require(!statement.Has(Option::kProducer) || program_.threads > kWarpSize,
                          "a producer warp needs another to consume"));
  return Require(program_.threads % kWarpSize == 0 ||
                     (statement.collective == nullptr && !statement.Has(Option::kElect) &&
                      !statement.Has(Option::kRelease) && !statement.Has(Option::kProducer)),
                 "this statement needs whole warps");
}

absl::Status SharingVerifier::CheckSliceOwner(const Statement& statement) const {
  const Index& peer = statement.peer;
  const Index& rank = statement.rank;
  if (peer == Index{} && rank == Index{}) return absl::OkStatus();
  RETURN_IF_ERROR(
      Require(statement.space == Space::kTile && peer.offset >= 0 && rank.offset >= 0,
              "only an access of a tile has a peer or a rank, and neither is negative"));
  RETURN_IF_ERROR(Require(rank == Index{} || program_.cluster > 1, "a rank needs a cluster"));
  return Require(statement.kind != Statement::kStore ||
                     (IsUniform(program_, peer) && IsUniform(program_, rank)),
                 "the peer and rank of a store are constants or parameters, so that no two meet");
}

absl::Status SharingVerifier::CheckCollective(const Statement& statement, Company company) const {
  const Collective& collective = *statement.collective;
  if (!collective.BuildsFor(arch_)) return BadInput(arch_.name(), " lacks ", collective.name);
  if (!collective.uses_tile()) return absl::OkStatus();
  const Tile& tile = program_.tiles[statement.tile];
  const Index& at = statement.index;
  if (collective.kind != Collective::kWgmma) {
    return Require(at.offset >= 0 && at.highest() + kChunkBytes <= tile.slice &&
                       (at.offset | at.step | tile.slice) % kChunkBytes == 0,
                   "a row of a matrix is 16 aligned bytes of its thread's slice");
  }
  const int present = program_.threads - (company == Company::kWarps ? kWarpSize : 0);
  RETURN_IF_ERROR(Require(
      present >= kWarpgroupSize && present / kWarpgroupSize == program_.threads / kWarpgroupSize,
      "a wgmma needs a warpgroup, and no producer in one"));
  return Require(
      !at.dynamic() && at.offset >= 0 && at.offset % std::max(8 * tile.swizzle, kChunkBytes) == 0 &&
          at.offset + LayoutOf(collective, tile.swizzle, true).bytes <= tile.bytes &&
          (!collective.a_in_tile || LayoutOf(collective, tile.swizzle, false).bytes <= tile.bytes),
      "the matrices of a wgmma lie in its tile, at a constant multiple of 8 swizzled rows");
}

absl::Status SharingVerifier::CheckCoordinates(const Statement& copy) const {
  const Tensor& tensor = program_.tensors[copy.tensor];
  // The rules are bounds and alignments, so the two lowest corners and the highest stand for all.
  for (const int choice : {0, 1, kMaxElements}) {
    std::vector<int64_t> corner;
    corner.reserve(copy.coordinates.size());
    for (const Index& index : copy.coordinates)
      corner.push_back(index.offset + (index.step * std::min(choice, index.count - 1)));
    RETURN_IF_ERROR(CheckCorner(tensor.shape, corner, copy.kind == Statement::kTmaStore));
  }
  RETURN_IF_ERROR(
      Require(copy.kind != Statement::kTmaStore || !tensor.shape.im2col() || program_.blocks == 1,
              "an im2col store needs a kernel of one block"));
  if (tensor.home != Tensor::kNoMap) return absl::OkStatus();
  const int boxes =
      copy.kind == Statement::kTmaStore ? program_.blocks : std::max(copy.index.highest(), 1);
  const Index& start = copy.coordinates[0];
  return Require(start.offset >= 0 && start.highest() + tensor.shape.box[0] +
                                              (int64_t{boxes - 1} * Advance(program_, copy)) <=
                                          tensor.shape.extents[0],
                 "a copy reaches past its buffer");
}

absl::Status SharingVerifier::CheckCopy(const Statement& copy) const {
  const Tensor& tensor = program_.tensors[copy.tensor];
  const TensorShape& shape = tensor.shape;
  const bool by_threads = copy.kind == Statement::kAsyncLoad;
  RETURN_IF_ERROR(Require(by_threads || arch_.number >= 90, "TMA needs sm_90"));
  RETURN_IF_ERROR(CheckCoordinates(copy));
  if (copy.reduction != Reduction::kNone && !CopyReduces(copy.reduction, shape.element))
    return BadInput("a copy cannot ", Name(copy.reduction), " ", Name(shape.element));
  RETURN_IF_ERROR(Require(
      copy.blocks.empty()
          ? copy.index == Index{}
          : (by_threads || copy.kind == Statement::kTmaLoad) && copy.index.offset >= 1 &&
                CompanyInside(program_, copy, Company::kBlock) >= Company::kWarps,
      "a pipeline is a load whose passes, at least 1, are a constant or a parameter, and which no "
      "thread jumps out of"));
  if (!copy.uses_tile()) return absl::OkStatus();
  const Tile& tile = program_.tiles[copy.tile];
  RETURN_IF_ERROR(Require(shape.tile_bytes() <= tile.bytes, "the box is larger than the tile"));
  if (!by_threads) return absl::OkStatus();
  RETURN_IF_ERROR(Require(
      tensor.home == Tensor::kNoMap && shape.box_bytes() == int64_t{tile.slice} * program_.threads,
      "an async_load reads a buffer whose box is all slices together"));
  return Require(
      (copy.width == 4 || copy.width == 8 || copy.width == 16) && tile.slice % copy.width == 0 &&
          (!copy.kept || (copy.kept->offset >= 0 && copy.kept->highest() <= copy.width)),
      "an async_load moves a slice in pieces of 4, 8 or 16 bytes, and keeps at most that");
}

absl::Status SharingVerifier::CheckStatement(const Statement& statement, Company company) {
  if (company == Company::kBlock) since_barrier_.clear();
  RETURN_IF_ERROR(CheckOptions(statement));
  RETURN_IF_ERROR(CheckSliceOwner(statement));
  RETURN_IF_ERROR(Require(!statement.uses_tile() ||
                              (statement.tile >= 0 && statement.tile < std::ssize(program_.tiles)),
                          "unknown tile"));
  if (statement.uses_tensor()) {
    RETURN_IF_ERROR(Require(statement.tensor >= 0 && statement.tensor < std::ssize(tensor_used_),
                            "unknown tensor"));
    if (statement.kind != Statement::kTmaPrefetch) {
      RETURN_IF_ERROR(
          Require(!tensor_used_[statement.tensor], "a tensor takes part in one copy or atomic"));
      tensor_used_[statement.tensor] = true;
    }
  }
  const bool guarded = statement.guard && (statement.is_copy() || statement.collective != nullptr);
  if (guarded || company < CompanyNeeded(statement)) {
    return BadInput(CompanyNeeded(statement) == Company::kLanes
                        ? "this statement may have no guard, and no exit or jump may skip it"
                        : "every thread must reach this statement: no guard, divergent branch or "
                          "exit before it");
  }
  if (statement.collective != nullptr) return CheckCollective(statement, company);
  return statement.is_copy() ? CheckCopy(statement) : absl::OkStatus();
}

absl::Status SharingVerifier::CheckRaces(const Statement& statement, Company company) {
  if (statement.is_pipeline()) {
    const std::vector<TileUse> uses = AllUses(program_, statement);
    RETURN_IF_ERROR(Require(std::none_of(uses.begin() + 1, uses.end(),
                                         [&](const TileUse& use) {
                                           return use.tile == statement.tile &&
                                                  (use.writes || use.reach == Reach::kCluster);
                                         }),
                            "in a pipeline, its tile is only read, and only by its own block"));
  }
  if (company == Company::kBlock) return absl::OkStatus();
  for (const TileUse& use : OwnUses(program_, statement)) {
    for (const TileUse& earlier : since_barrier_) {
      RETURN_IF_ERROR(
          Require(BarrierBetween(earlier, use) == Reach::kThread,
                  "this use of a tile needs a barrier, which not all threads would reach"));
    }
    since_barrier_.push_back(use);
  }
  return absl::OkStatus();
}

}  // namespace warpsmith
