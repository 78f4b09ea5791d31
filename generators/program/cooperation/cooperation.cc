#include "generators/program/cooperation/cooperation.h"

#include "generators/program/arithmetic/arithmetic.h"
#include "generators/program/cooperation/tiles.h"
#include "generators/program/cooperation/tma.h"
#include "generators/program/memory.h"
#include "generators/program/operands.h"
#include "ir/ops/op_table.h"

namespace warpsmith::generators {
namespace {

std::optional<int> ScratchTile(Builder& builder) {
  Random& random = builder.random();
  std::vector<int>& tiles = builder.scratch_tiles;
  if (HasRoom(builder) && (tiles.empty() || random.Percent(25))) {
    const int slice = random.Pick({8, 16, 16, 32});
    tiles.push_back(NewTile(builder, random.Percent(50), {.slice = slice}));
  }
  if (tiles.empty()) return std::nullopt;
  return random.Pick(tiles);
}

void AddExchange(Builder& builder) {
  const std::optional<int> tile = ScratchTile(builder);
  if (!tile) return;
  const bool push = builder.random().Percent(35);
  if (builder.random().Percent(80)) FillSlice(builder, *tile, push);
  if (builder.random().Percent(80)) LoadSlice(builder, *tile, !push);
}

void AddAtomic(Builder& builder) {
  Random& random = builder.random();
  ir::Program& program = builder.program();
  const ir::Type type = random.Pick({ir::Type::kU32, ir::Type::kU32, ir::Type::kS32, ir::Type::kS32,
                                     ir::Type::kU64, ir::Type::kS64});
  ir::AtomicStmt atomic{
      .value = ScalarOperand(builder, type, true),
      .reduction = static_cast<ir::Reduction>(random.Pick({1, 1, 1, 2, 3, 4, 5, 6}))};
  int room = 32;
  if (HasRoom(builder) && random.Percent(40)) {
    atomic.address = {ir::Space::kTensor, static_cast<int>(program.tensors.size())};
    program.tensors.push_back(
        {{type, {room / SizeOf(type)}, {room / SizeOf(type)}}, ir::Tensor::kNoMap});
  } else if (const std::optional<int> tile = ScratchTile(builder)) {
    atomic.address = {ir::Space::kTile, *tile};
    room = program.tiles[*tile].slice;
    AimAtPeer(builder, atomic.address, false);
  } else {
    return;
  }
  atomic.halves = MayTakeHalves(atomic) && builder.build.Has(ir::Capability::kVectorAtomics) &&
                  random.Percent(60);
  const int places = room / SizeOf(type);
  atomic.address.at = random.Percent(50) ? RunTimeIndex(builder, places, SizeOf(type))
                                         : ir::Index{SizeOf(type) * random.Below(places)};
  const std::optional<ir::Guard> guard = MaybeGuard(builder);
  if (builder.MayUse({atomic})) builder.Add(std::move(atomic), guard);
}

// With many distinct values, lanes seldom match and votes seldom agree.
ir::Operand FewValues(Builder& builder, ir::Type type) {
  const ir::Operand value = ScalarOperand(builder, type, true);
  if (builder.random().Percent(40)) return value;
  const uint64_t mask = builder.random().Pick<uint64_t>({1, 3, 0x80000001}) << (Bits(type) - 32);
  return Compute(builder, Bits(type) == 32 ? "and.b32" : "and.b64",
                 {value, ir::Operand::Constant(mask)});
}

// A step of a reduction or a scan within a warp.
void Combine(Builder& builder, const ir::Operand& own, const ir::Operand& other) {
  const ir::Type type = builder.TypeOf(other);
  const OpChoice choice = ChooseOp(builder, type, [&](const ir::Op& op) {
    return op.arity() == 2 && op.literal_operand < 0 && op.operands[0] == op.operands[1];
  });
  if (choice.op != nullptr) AddWithTarget(builder, {.op = choice.op, .sources = {own, other}});
}

void AddScalarCollective(Builder& builder, ir::Collective::Kind kind) {
  Random& random = builder.random();
  const ir::Collective* drawn = DrawCollective(builder, kind);
  if (drawn == nullptr) return;
  const ir::Collective& collective = *drawn;
  const ir::Type operand = collective.instruction.operands[0].type;
  ir::CollectiveStmt statement{&collective};
  ir::Type result = collective.instruction.result.type;
  bool tainted = false;
  if (kind == ir::Collective::kShuffle) {
    const ir::Operand value =
        ScalarOperand(builder, random.Percent(75) ? ir::Type::kU32 : ir::Type::kF32);
    statement.sources = {value, random.Percent(60)
                                    ? ir::Operand::Constant(random.Pick({0, 1, 1, 2, 4, 8, 16, 31}))
                                    : ScalarOperand(builder, ir::Type::kU32, true)};
    if (result != ir::Type::kPred) result = builder.TypeOf(value);
    // After divergence, the source lane may not be there.
    tainted = result != ir::Type::kPred &&
              (builder.facts(value.variable).tainted || builder.company < ir::Company::kWarps);
  } else {
    statement.sources = {kind == ir::Collective::kMatch ? FewValues(builder, operand)
                                                        : ScalarOperand(builder, operand, true)};
  }
  statement.target = {builder.NewVariable(
      result, 1, tainted || (kind == ir::Collective::kRedux && IsFloat(result)))};
  const ir::Operand own = statement.sources[0];
  const ir::Operand other = statement.target;
  builder.Add(std::move(statement));
  if (kind == ir::Collective::kShuffle && result != ir::Type::kPred && random.Percent(50))
    Combine(builder, own, other);
}

// ptxas refuses an instruction whose operands leave it too few registers under a cap.
bool FitsRegisters(const ir::Collective& collective, const ir::Build& build) {
  if (build.max_registers == 0 || (collective.matrix.m == 0 && !collective.uses_tensor_memory()))
    return true;
  int registers =
      collective.kind == ir::Collective::kWgmma || collective.matrix.a == ir::Type::kF64 ? 30 : 22;
  for (const ir::Fragment& operand : collective.instruction.operands)
    registers += operand.count * SizeOf(operand.type) / 4;
  return registers <= build.max_registers;
}

}  // namespace

const ir::Collective* DrawCollective(Builder& builder, ir::Collective::Kind kind) {
  const ir::Build& target = builder.swarm().target;
  const int cluster = builder.program().cluster;
  if (kind == ir::Collective::kOwnRowAsync && cluster == 1) return nullptr;
  std::vector<const ir::Collective*> fitting;
  for (const ir::Collective& collective : ir::AllCollectives()) {
    if (collective.kind == kind && target.Has(collective.needs) &&
        builder.build.language->Has(collective) &&
        (kind != ir::Collective::kTensorMma || cluster != 2 || collective.suits_pair()) &&
        FitsRegisters(collective, target))
      fitting.insert(fitting.end(), collective.instruction.cuda.empty() ? 1 : 4, &collective);
  }
  return fitting.empty() ? nullptr : builder.random().Pick(fitting);
}

void AddWarpCollective(Builder& builder) {
  AddScalarCollective(builder,
                      builder.random().Pick({ir::Collective::kShuffle, ir::Collective::kShuffle,
                                             ir::Collective::kVote, ir::Collective::kMatch,
                                             ir::Collective::kRedux}));
}

void AddCooperation(Builder& builder, const Scope& scope) {
  const ir::Company company = builder.company;
  switch (builder.random().Pick(builder.swarm().cooperation)) {
    case Cooperation::kWarp:
      if (company >= ir::Company::kLanes) AddWarpCollective(builder);
      break;
    case Cooperation::kBlockVote:
      if (company == ir::Company::kBlock) AddScalarCollective(builder, ir::Collective::kBlockVote);
      break;
    case Cooperation::kExchange: AddExchange(builder); break;
    case Cooperation::kAtomic: AddAtomic(builder); break;
    case Cooperation::kAsyncLoad:
      if (company == ir::Company::kBlock && HasRoom(builder))
        AddLoad(builder, scope, Engine::kThreads);
      break;
    case Cooperation::kMatrixMove:
      if (const auto tile = company >= ir::Company::kWarps ? ScratchTile(builder) : std::nullopt)
        AddMatrixMove(builder, *tile);
      break;
    case Cooperation::kMma:
      if (company >= ir::Company::kWarps) AddMma(builder);
      if (company == ir::Company::kBlock && HasRoom(builder) && builder.random().Percent(20))
        AddWmma(builder);
      break;
    case Cooperation::kOwnRow:
      if (const auto tile = company >= ir::Company::kWarps ? ScratchTile(builder) : std::nullopt)
        AddRowWork(builder, *tile);
      break;
    case Cooperation::kWgmma:
      if (company == ir::Company::kBlock && HasRoom(builder)) AddWgmma(builder, scope);
  }
}

void ReportScratchTiles(Builder& builder) {
  for (const int tile : builder.scratch_tiles) {
    if (const std::optional<int> words = LoadSlice(builder, tile)) StoreVariable(builder, *words);
  }
}

int HoldRegisters(Builder& builder) {
  const int held = LoadVariable(builder, ir::Type::kU32, builder.random().Pick({24, 32, 48}));
  builder.program().variables[held].role = ir::Variable::kRegister;
  builder.facts(held).visible = false;
  return held;
}

void ReleaseRegisters(Builder& builder, int held) {
  const int size = builder.program().variables[held].size;
  const ir::Operand late = ScalarOperand(builder, ir::Type::kU32, true);
  const char* op = builder.random().Pick({"xor.b32", "add.u32", "mul.lo.u32"});
  builder.Add(ir::ApplyStmt{{size}, ir::OpTable::Get().Find(op), Whole(held), {Whole(held), late}});
  StoreVariable(builder, held);
}

}  // namespace warpsmith::generators
