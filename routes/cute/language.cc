#include "routes/cute/language.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::routes {
namespace {

auto KindOf(const ir::Statement& copy) {
  const auto* load = copy.As<ir::TmaLoadStmt>();
  return std::tuple(copy.action.index(), copy.reduction(), load != nullptr && load->multicast);
}

bool FitsItsAtom(const ir::Program& program, const ir::Statement& copy) {
  const ir::Statement* first = CopyOfAtom(program, *copy.tensor());
  if (!copy.Is<ir::TmaPrefetchStmt>()) return KindOf(copy) == KindOf(*first);
  return first == nullptr || first->Is<ir::TmaLoadStmt>();
}

// Whether the DSL's TMA atoms have such a descriptor, with its dimensions in this order.
bool HasAtom(const ir::TensorShape& shape) {
  const ir::TensorShape plain{.element = shape.element,
                              .extents = shape.extents,
                              .box = shape.box,
                              .pitches = shape.pitches,
                              .swizzle = shape.swizzle};
  // The DSL moves the dimensions in which the box is 1 to the end.
  const auto is_long = [](int extent) { return extent > 1; };
  return shape == plain && shape.element != ir::Type::kTf32 &&
         shape.box_bytes() == shape.tile_bytes() && std::ranges::is_partitioned(shape.box, is_long);
}

// The others would be inline PTX, which the DSL does not know to keep where a whole warp runs it.
bool HasCollective(const ir::Collective& collective) {
  return collective.takes_mask() || !CuteCall(collective.instruction).empty();
}

absl::Status VerifyForCute(const ir::Program& program) {
  for (const ir::Tensor& tensor : program.tensors) {
    if (tensor.home == ir::Tensor::kNoMap) continue;
    if (tensor.home != ir::Tensor::kParameter && tensor.home != ir::Tensor::kOverride)
      return BadInput("on the cute route a map is a parameter or an override");
    if (!HasAtom(tensor.shape)) return BadInput("CuTe DSL has no TMA atom for one of the tensors");
  }
  const auto is_later = [](const ir::CopyStmt& copy) { return copy.rows || copy.own_block; };
  if (ir::Any<ir::CopyStmt>(program.body, is_later) || program.OutputAlignment() > 16)
    return BadInput("the cute route has no `rows`, no `own_block` and no store of 32 bytes");
  const auto is_unfit = [&](const ir::Statement& one) {
    const auto* copy = one.As<ir::CopyStmt>();
    return copy != nullptr && program.tensors[copy->tensor].home != ir::Tensor::kNoMap &&
           (!copy->elect || !FitsItsAtom(program, one));
  };
  if (ir::AnyStatement(program.body, is_unfit))
    return BadInput("on the cute route the copies of a map are of one kind, and have `elect`");
  return absl::OkStatus();
}

}  // namespace

constinit const ir::Language kCuteLanguage = {
    .name = "cute",
    .title = "CuTe DSL",
    .extension = ".py",
    .comment = "#",
    .options = BitOf(ir::BuildOption::kLineInfo) | BitOf(ir::BuildOption::kFmad) |
               BitOf(ir::BuildOption::kOptLevel1) | BitOf(ir::BuildOption::kOptLevel2),
    .always_fuses = true,
    .has_layouts = true,
    .always_links = true,
    // More would save little, and make a module that fails cost more.
    .kernels_in_module = 8,
    .spellings = CuteSpellings,
    .weight_of_spelled_ops = 24,
    .has_tma_atom = HasAtom,
    .has_collective = HasCollective,
    .verify = VerifyForCute};

std::string CuteOptions(const ir::Build& build) {
  std::string options = "--gpu-arch " + build.arch.name();
  if (build.level == ir::Level::kDebug) options += " --opt-level 0";
  if (build.Has(ir::BuildOption::kOptLevel1)) options += " --opt-level 1";
  if (build.Has(ir::BuildOption::kOptLevel2)) options += " --opt-level 2";
  if (build.Has(ir::BuildOption::kLineInfo)) options += " --generate-line-info";
  std::string for_ptxas;
  if (build.level < ir::Level::kO3)
    Append(for_ptxas, " --opt-level=", static_cast<int>(build.level));
  if (build.max_registers != 0) Append(for_ptxas, " --maxrregcount=", build.max_registers);
  return for_ptxas.empty() ? options : Cat(options, " --ptxas-options='", for_ptxas.substr(1), "'");
}

std::string CuteType(ir::Type type) {
  switch (type) {
    case ir::Type::kPred: return "Boolean";
    case ir::Type::kF16: return "Float16";
    case ir::Type::kBf16: return "BFloat16";
    case ir::Type::kF32: return "Float32";
    case ir::Type::kF64: return "Float64";
    case ir::Type::kE4m3: return "Float8E4M3FN";
    case ir::Type::kE5m2: return "Float8E5M2";
    default:
      return (IsSigned(type) && Lanes(type) == 1 ? "Int" : "Uint") + std::to_string(Bits(type));
  }
}

const ir::Statement* CopyOfAtom(const ir::Program& program, int tensor) {
  return FindStatement(program.body, [&](const ir::Statement& one) {
    return one.Is<ir::TileLoadStmt, ir::TmaStoreStmt>() && *one.tensor() == tensor;
  });
}

}  // namespace warpsmith::routes
