// CuTe DSL for loads, stores and recasts.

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

std::string MemoryOf(const CuteWriter& writer, const ir::AccessStmt& access) {
  constexpr std::array kPointers = {"own", "inputs", "out"};
  const bool in_tile = access.address.space == ir::Space::kTile;
  return Cat("memory(",
             in_tile ? Cat("tile", access.address.number)
                     : kPointers[static_cast<size_t>(access.address.space)],
             ", ",
             in_tile ? Cat("Int32(", writer.ElementText({access.place_variable}), ") + ") : "",
             writer.IndexText(access.address.at), ", ", access.width, ", ",
             CuteType(writer.program().Of(access.registers).type), ", ", access.elements(), ")");
}

// Moves each element between `view` and a tensor of just their number.
void MoveElements(CuteWriter& writer, const ir::Operand& view, const std::string& tensor, int count,
                  bool to_view) {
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
  const std::string memory = MemoryOf(writer, access);
  if (way == ir::AccessStyle::kByElements) return MoveElements(writer, view, memory, count, load);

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
  if (way == ir::AccessStyle::kByVector) {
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
