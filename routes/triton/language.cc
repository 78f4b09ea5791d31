#include "routes/triton/language.h"

#include <bit>

#include "ir/program/tile_rules.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::routes::triton {
namespace {

bool IsPowerOfTwo(int number) { return std::has_single_bit(static_cast<unsigned>(number)); }

// All of a tile, or one value for each of a statement's columns.
bool IsWholeTile(const ir::Program& program, const ir::Operand& view, int columns) {
  if (view.is_constant()) return true;
  const int size = program.Of(view).size;
  return view.start == ir::Index{} &&
         (size == 1 || (size == columns && view.strides == std::vector{1}));
}

bool IsOnWholeTiles(const ir::Program& program, const ir::Statement& statement) {
  const ir::CollectiveStmt* across = AsTileCollective(statement);
  const auto* recast = statement.As<ir::RecastStmt>();
  const int columns =
      across != nullptr ? across->collective->instruction.result.count : statement.elements();
  bool fits = statement.shape().size() <= 1;
  if (const ir::Operand* target = statement.target())
    fits = fits && program.Of(*target).size == columns && IsWholeTile(program, *target, columns);
  for (size_t i = 0; i < statement.sources().size(); ++i) {
    const ir::Operand& source = statement.sources()[i];
    int count = across != nullptr ? across->collective->instruction.operands[i].count : columns;
    if (recast != nullptr) count = program.RecastSources(*recast);
    fits = fits && IsWholeTile(program, source, count);
    if (recast != nullptr)
      fits = fits && program.Of(source).size == count &&
             std::max(count, columns) == 2 * std::min(count, columns);
  }
  const ir::Guard* guard = statement.condition();
  return fits && (guard == nullptr || IsWholeTile(program, guard->predicate, 1));
}

// Other threads of the hardware may store a row in each statement, and no barrier orders them.
bool StoresOverlap(const ir::Program& program) {
  std::vector<bool> stored(program.output_bytes);
  bool overlap = false;
  const auto mark = [&](int first, int bytes) {
    for (int i = first; i < first + bytes; ++i) {
      overlap = overlap || stored[i];
      stored[i] = true;
    }
  };
  ForEachStatement(program.body, [&](const ir::Statement& statement) {
    const ir::CollectiveStmt* across = AsTileCollective(statement);
    if (const auto* store = statement.As<ir::StoreStmt>()) {
      overlap = overlap || store->address.at.dynamic();
      mark(store->address.at.offset, program.AccessBytes(*store));
    } else if (across != nullptr && across->collective->kind == ir::Collective::kTileStore) {
      const ir::Fragment& values = across->collective->instruction.operands[0];
      mark(static_cast<int>(across->sources[2].constant), values.count * SizeOf(values.type));
    }
  });
  return overlap;
}

absl::Status VerifyForTriton(const ir::Program& program) {
  RETURN_IF_ERROR(Require(
      IsPowerOfTwo(program.threads) && program.cluster == 1 && program.tiles.empty() &&
          program.tensors.empty() &&
          std::ranges::all_of(program.variables, IsPowerOfTwo, &ir::Variable::size),
      "on the triton route, threads and the sizes of variables are powers of two, and there is no "
      "shared memory, tensor or cluster"));
  RETURN_IF_ERROR(CheckUniformControl(program));
  const std::vector<bool> uniform = UniformVariables(program);
  const auto is_unfit = [&](const ir::Statement& statement) {
    const auto* loop = statement.As<ir::LoopStmt>();
    return (statement.Is<ir::CollectiveStmt>() && AsTileCollective(statement) == nullptr) ||
           statement.Is<ir::SwitchStmt>() || (loop != nullptr && loop->side_entry) ||
           (statement.op() != nullptr && statement.op()->declares_table()) ||
           !IsOnWholeTiles(program, statement);
  };
  RETURN_IF_ERROR(Require(!AnyStatement(program.body, is_unfit),
                          "on the triton route a statement works on whole variables, and there is "
                          "no switch, side entry or collective of a warp"));
  return Require(!StoresOverlap(program), "on the triton route no two stores overlap");
}

int ThreadsOf(const ir::Build& build) { return ir::kWarpSize * WarpsOf(build); }

}  // namespace

constinit const ir::Language kLanguage = {
    .name = "triton",
    .title = "Triton",
    .extension = ".py",
    .comment = "#",
    .options = BitOf(ir::BuildOption::kFmad) | ir::OptionsWhere([](const ir::BuildOptionRow& row) {
                 return row.choice == "warps" || row.choice == "stages";
               }),
    .has_tma = false,
    .has_calls = false,
    .kernels_in_module = 1,
    .spellings = Spellings,
    .weight_of_spelled_ops = 24,
    .keeps_to_spelled_ops = true,
    .threads_of_tiles = ThreadsOf,
    .verify = VerifyForTriton};

std::string TypeName(ir::Type type) {
  switch (type) {
    case ir::Type::kPred: return "tl.int1";
    case ir::Type::kF16: return "tl.float16";
    case ir::Type::kBf16: return "tl.bfloat16";
    case ir::Type::kF32: return "tl.float32";
    case ir::Type::kF64: return "tl.float64";
    case ir::Type::kE4m3: return "tl.float8e4nv";
    case ir::Type::kE5m2: return "tl.float8e5";
    default: return Cat(IsSigned(type) && Lanes(type) == 1 ? "tl.int" : "tl.uint", Bits(type));
  }
}

int WarpsOf(const ir::Build& build) {
  if (build.Has(ir::BuildOption::kOneWarp)) return 1;
  if (build.Has(ir::BuildOption::kTwoWarps)) return 2;
  return build.Has(ir::BuildOption::kEightWarps) ? 8 : 4;
}

int StagesOf(const ir::Build& build) {
  if (build.Has(ir::BuildOption::kOneStage)) return 1;
  if (build.Has(ir::BuildOption::kTwoStages)) return 2;
  return build.Has(ir::BuildOption::kFourStages) ? 4 : 3;
}

}  // namespace warpsmith::routes::triton
