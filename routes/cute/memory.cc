// CuTe DSL for loads, stores and recasts.

#include <numeric>

#include "routes/cute/writer.h"

namespace warpsmith::routes {
namespace {

ir::AccessStyle::Copy WayOf(const ir::Statement& access) {
  const ir::AccessStyle style{access.style};
  return access.elements() == 1 ? style.scalar_copy : style.vector_copy;
}

// Whether the registers can be one side of a copy as they lie.
bool IsInPlace(const ir::Program& program, const ir::AccessStmt& access) {
  const ir::Operand& view = access.registers;
  return access.elements() > 1 && view.strides == std::vector{1} && !view.start.dynamic() &&
         view.start.offset * SizeOf(program.Of(view).type) % access.width == 0;
}

// The tensor of what the access moves. `pointer` is the start of its record or tile.
std::string TensorAt(const CuteWriter& writer, const ir::AccessStmt& access,
                     const std::string& pointer) {
  const bool in_tile = access.address.space == ir::Space::kTile;
  return Cat("memory(", pointer, ", ",
             in_tile ? Cat("Int32(", writer.ElementText({access.place_variable}), ") + ") : "",
             writer.IndexText(access.address.at), ", ", access.width, ", ",
             CuteType(writer.program().Of(access.registers).type), ", ", access.elements(), ")");
}

std::string OwnPointer(const CuteWriter& writer, const ir::AccessStmt& access) {
  constexpr std::array kPointers = {"own_input", "inputs", "own_output"};
  if (access.address.space != ir::Space::kTile)
    return kPointers[static_cast<size_t>(access.address.space)];
  const std::string tile = Cat("tile", access.address.number);
  if (access.rank_variable == ir::kNoVariable) return tile;
  return Cat("in_block(", tile, ", ", writer.ElementText({access.rank_variable}), ")");
}

// Only the records of all threads form a tensor that they can share out.
ir::LayoutStyle::Memory PartitionOf(const ir::Statement& access) {
  return access.Addresses(ir::Space::kInput) || access.Addresses(ir::Space::kOutput)
             ? ir::LayoutStyle{access.style}.memory
             : ir::LayoutStyle::kByOffset;
}

// The thread's own tensor. For a tiled copy it is that of all threads.
std::string MemoryOf(const CuteWriter& writer, const ir::Statement& statement) {
  const ir::AccessStmt& access = *statement.As<ir::AccessStmt>();
  const ir::LayoutStyle::Memory way = PartitionOf(statement);
  if (way == ir::LayoutStyle::kByOffset)
    return TensorAt(writer, access, OwnPointer(writer, access));
  const ir::Program& program = writer.program();
  const bool is_input = statement.Addresses(ir::Space::kInput);
  const int columns = std::gcd(ir::LayoutStyle{statement.style}.columns, program.all_threads());
  std::string all = Cat("of_all_threads(", TensorAt(writer, access, is_input ? "inputs" : "out"),
                        ", ", is_input ? program.input_bytes : program.output_bytes, ", ",
                        program.all_threads() / columns, ", ", columns, ")");
  if (way == ir::LayoutStyle::kTiledCopy) return all;
  constexpr std::array kHelpers = {"own_tile(", "own_quotient(", "own_partition("};
  return Cat(kHelpers[way - ir::LayoutStyle::kLocalTile], all, ", record)");
}

// Moves each element between `view` and a tensor of just their number.
void MoveElements(CuteWriter& writer, const ir::Operand& view, std::string tensor, int count,
                  bool to_view) {
  // Each call that the DSL traces takes long.
  if (count > 1 && tensor.ends_with(')')) {
    const std::string name = writer.Fresh("part");
    writer.Line(name, " = ", std::exchange(tensor, name));
  }
  const std::string i = count > 1 ? writer.Fresh("i") : "0";
  if (count > 1) writer.Open("for ", i, " in cutlass.range_constexpr(", count, ")");
  const std::string own = writer.ElementText(view, {i});
  const std::string other = Cat(tensor, "[", i, "]");
  const ir::Type type = writer.program().Of(view).type;
  // What is read through a pointer is signed, whatever the pointer was made as.
  const std::string read =
      CuteType(type).starts_with("Uint") ? Cat(CuteType(type), "(", other, ")") : other;
  writer.Line(to_view ? own : other, " = ", to_view ? read : own);
  if (count > 1) writer.Close();
}

std::string NewRegisters(CuteWriter& writer, ir::Type type, int count) {
  const std::string name = writer.Fresh("part");
  writer.Line(name, " = cute.make_rmem_tensor(", count, ", ", CuteType(type), ")");
  return name;
}

}  // namespace

bool IsPredicatedCopy(const ir::Program& program, const ir::Statement& statement) {
  const auto* access = statement.As<ir::AccessStmt>();
  return access != nullptr && statement.guard &&
         PartitionOf(statement) != ir::LayoutStyle::kTiledCopy &&
         WayOf(statement) == ir::AccessStyle::kByPredicatedAtom &&
         (statement.Is<ir::StoreStmt>() || IsInPlace(program, *access));
}

void EmitCuteAccess(CuteWriter& writer, const ir::Statement& statement) {
  const ir::AccessStmt& access = *statement.As<ir::AccessStmt>();
  const ir::Program& program = writer.program();
  const ir::Operand& view = access.registers;
  const bool load = statement.Is<ir::LoadStmt>();
  const int count = access.elements();
  const ir::AccessStyle::Copy way = WayOf(statement);
  const std::string memory = MemoryOf(writer, statement);
  const bool is_tiled = PartitionOf(statement) == ir::LayoutStyle::kTiledCopy;
  if (!is_tiled && way == ir::AccessStyle::kByElements)
    return MoveElements(writer, view, memory, count, load);

  const bool in_place = IsInPlace(program, access);
  std::string registers = Cat("v", view.variable);
  if (!in_place) {
    registers = NewRegisters(writer, program.Of(view).type, count);
  } else if (count != program.Of(view).size) {
    registers = Cat("view(", registers, ", ", view.start.offset, ", ", count, ", 1)");
  }
  if (!in_place && !load) MoveElements(writer, view, registers, count, false);
  const std::string& from = load ? memory : registers;
  const std::string& to = load ? registers : memory;
  if (is_tiled) {
    writer.Line("tiled_copy(", 8 * access.width, ", ", memory, ", record, ", registers,
                load ? ")" : ", store=True)");
  } else if (way == ir::AccessStyle::kByVector) {
    writer.Line(to, ".store(", from, ".load())");
  } else if (way == ir::AccessStyle::kByAutovec) {
    writer.Line("cute.autovec_copy(", from, ", ", to, ")");
  } else {
    writer.Line("copy_by(", 8 * access.width, ", ", from, ", ", to,
                statement.guard && IsPredicatedCopy(program, statement)
                    ? ", when=" + writer.ConditionText(*statement.guard)
                    : "",
                ")");
  }
  if (!in_place && load) MoveElements(writer, view, registers, count, true);
}

void EmitCuteRecast(CuteWriter& writer, const ir::RecastStmt& recast) {
  const ir::Program& program = writer.program();
  const int count = program.RecastSources(recast);
  const std::string packed = NewRegisters(writer, program.Of(recast.source).type, count);
  MoveElements(writer, recast.source, packed, count, false);
  const ir::Type type = program.Of(recast.target).type;
  MoveElements(
      writer, recast.target,
      Cat("memory(", packed, ".iterator, 0, 1, ", CuteType(type), ", ", recast.elements(), ")"),
      recast.elements(), true);
}

}  // namespace warpsmith::routes
