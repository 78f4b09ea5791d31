#include "generators/lower/slices.h"

#include "ir/program/sharing.h"

namespace warpsmith {
namespace {

Operand Owner(Code& code, const Statement& statement) {
  const Operand peer = code.ValueOf(statement.peer);
  const int threads = code.source().threads;
  if (statement.Has(Option::kAbsolute)) return code.Remainder(peer, threads);
  return peer == Number(0) ? code.Thread() : code.Remainder(code.Add(code.Thread(), peer), threads);
}

Operand OtherRank(Code& code, const Statement& statement) {
  const Operand distance = code.ValueOf(statement.rank);
  return code.Remainder(code.Add(code.RankInCluster(), distance), code.source().cluster);
}

int VariableOf(Code& code, const Operand& value) {
  return (value.is_constant() ? code.Compute("mov.u32", {value}) : value).variable;
}

bool NeedsZeros(const Program& program, int number) {
  const Tile& tile = program.tiles[number];
  const auto is_load = [&](const Statement& statement) {
    return statement.tile == number &&
           (statement.kind == Statement::kTmaLoad || statement.kind == Statement::kAsyncLoad);
  };
  const auto leaves_gaps = [&](const Statement& load) {
    return is_load(load) && program.tensors[load.tensor].shape.box_bytes() < tile.bytes;
  };
  if (tile.stages > 1 && AnyStatement(program.body, leaves_gaps)) return true;
  for (const Statement& statement : program.body) {
    if (is_load(statement)) return leaves_gaps(statement);
    for (const TileUse& use : AllUses(program, statement)) {
      if (use.tile == number) return true;
    }
  }
  return false;
}

}  // namespace

Operand PlaceInStage(Code& code, const Statement& statement, const Operand& at) {
  const Tile& tile = code.source().tiles[statement.tile];
  const Operand place = code.MultiplyAdd(Owner(code, statement), tile.slice, at);
  if (tile.swizzle == 0) return place;
  const Operand row = code.Compute("shr.u32", {place, Number(3)});
  return code.Compute("xor.b32",
                      {place, code.Compute("and.b32", {row, Number(tile.swizzle - kChunkBytes)})});
}

Operand SliceAddress(Code& code, const Statement& statement) {
  const Operand place = PlaceInStage(code, statement, code.ValueOf(statement.index));
  return code.Add(place, code.Add(code.TileAddress(statement.tile), code.Stage(statement.tile)));
}

void LowerTileAccess(Code& code, const Statement& access) {
  const Program& program = code.source();
  Statement lowered = access;
  if (access.rank != Index{}) lowered.rank_variable = VariableOf(code, OtherRank(code, access));
  const auto append = [&](const Operand& at) {
    lowered.place_variable =
        VariableOf(code, code.Add(PlaceInStage(code, access, at), code.Stage(access.tile)));
    code.Append(lowered);
  };
  if (program.tiles[access.tile].swizzle == 0) {
    append(Number(0));
    return;
  }
  // A swizzle parts the chunks, so each piece has an address of its own.
  const Operand start = code.ValueOf(access.index);
  const int size = SizeOf(program.Of(access.accessed()).type);
  lowered.index = {};
  lowered.shape = {access.width / size};
  Operand& view = access.kind == Statement::kLoad ? lowered.target : lowered.sources[0];
  for (int done = 0; done < program.AccessBytes(access); done += access.width) {
    view.start.offset = ElementAt(access.accessed(), access.shape, done / size);
    append(code.Add(start, Number(done)));
  }
}

void LowerAtomic(Code& code, const Statement& atomic) {
  const Type held = code.source().Of(atomic.sources[0]).type;
  const bool ordering = atomic.reduction == Reduction::kMin || atomic.reduction == Reduction::kMax;
  const Type type = ordering ? held : UnsignedType(Bits(held));
  const Operand value = code.Compute(Cat("mov.", Name(type)), {atomic.sources[0]});
  Operand address;
  std::string space = ".global";
  std::string pointer;
  if (atomic.space == Space::kTensor) {
    const Operand offset = code.ValueOf(atomic.index);
    address = code.Compute("mad.wide.u32",
                           {offset, Number(1), code.Pointer(Binding::kDataPointer, atomic.tensor)});
    pointer = Ref(address);
    if (atomic.style % 3 == 2) space.clear();
  } else {
    address = SliceAddress(code, atomic);
    space = ".shared";
    pointer = SharedPointer("void", address);
  }
  if (atomic.rank != Index{}) {
    const std::string rank = Ref(OtherRank(code, atomic));
    address =
        code.Ask(Type::kU32, {Cat("mapa.shared::cluster.u32 $d, ", Ref(address), ", ", rank)});
    space = ".shared::cluster";
    pointer = Cat("__cluster_map_shared_rank(", pointer, ", ", rank, ")");
  }
  std::string function(Name(atomic.reduction));
  function[0] = static_cast<char>(function[0] - 'a' + 'A');
  const std::string form =
      Cat(space, ".", Name(atomic.reduction), ".", ReducedTypeName(atomic.reduction, type));
  const std::string operands = Cat("[", Ref(address), "], ", Ref(value));
  const Spelling spelling{
      atomic.style % 2 == 0 ? Cat("red", form, " ", operands)
                            : Cat("atom", form, Bits(type) == 64 ? " $q0, " : " $r0, ", operands),
      atomic.style % 4 == 2
          ? ""
          : Cat("atomic", function, "((", Info(type).cuda, "*)", pointer, ", ", Ref(value), ")")};
  Statement lowered = code.Collect([&] { code.Do(spelling); })[0];
  lowered.guard = atomic.guard;
  code.Append(std::move(lowered));
}

bool ZeroTiles(Code& code) {
  const int threads = code.source().threads;
  bool any = false;
  for (int tile = 0; tile < std::ssize(code.source().tiles); ++tile) {
    if (!NeedsZeros(code.source(), tile)) continue;
    any = true;
    const int chunks = code.lowered().program.tiles[tile].bytes / kChunkBytes;
    code.Loop({RoundUp(chunks, threads) / threads}, 0, [&](const Operand& pass) {
      const Operand chunk = code.MultiplyAdd(pass, threads, code.Thread());
      const Operand address = code.MultiplyAdd(chunk, kChunkBytes, code.TileAddress(tile));
      code.If(code.Compute("setp.lt.u32", {chunk, Number(chunks)}),
              [&] { code.Do({Cat("st.shared.v4.u32 [", Ref(address), "], {0, 0, 0, 0}")}); });
    });
  }
  return any;
}

}  // namespace warpsmith
