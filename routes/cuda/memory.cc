// CUDA C++ for loads, stores and recasts.

#include "routes/cuda/writer.h"

namespace warpsmith::routes {
namespace {

// CUDA's own vector type of `count` elements, if there is one.
std::string BuiltInVector(ir::Type type, int count) {
  constexpr std::array kIntegers = {"uchar", "ushort", "uint", "ulonglong",
                                    "char",  "short",  "int",  "longlong"};
  if (count > 4) return "";
  if (IsInteger(type))
    return Cat(kIntegers[static_cast<int>(type) - static_cast<int>(ir::Type::kU8)], count);
  return type == ir::Type::kF32 || type == ir::Type::kF64 ? Cat(CudaType(type), count) : "";
}

// Reading or writing bytes through two types would break C++'s aliasing rule, which memcpy does
// not.
bool SharesBytes(const ir::Program& program, const ir::AccessStmt& access) {
  const auto record = [](const ir::AccessStmt& one) {
    return one.address.space == ir::Space::kUniform ? ir::Space::kInput : one.address.space;
  };
  const auto starts_before_end = [&](const ir::AccessStmt& one, const ir::AccessStmt& other) {
    return one.address.at.offset < other.address.at.highest() + program.AccessBytes(other);
  };
  return ir::Any<ir::AccessStmt>(program.body, [&](const ir::AccessStmt& other) {
    return &other != &access && record(other) == record(access) &&
           starts_before_end(other, access) && starts_before_end(access, other);
  });
}

std::string PointerText(const CudaWriter& writer, const ir::AccessStmt& access, int skipped_bytes) {
  constexpr std::array kBases = {"in", "uniform", "out"};
  ir::Index index = access.address.at;
  index.offset += skipped_bytes;
  std::string base = access.address.space == ir::Space::kTile
                         ? Cat("tile", access.address.number, " + v", access.place_variable)
                         : kBases[static_cast<size_t>(access.address.space)];
  if (access.rank_variable != ir::kNoVariable)
    base = Cat("(uint8_t*)__cluster_map_shared_rank(", base, ", v", access.rank_variable, ")");
  return Cat(base, " + ", writer.IndexText(index));
}

std::string MoveByCast(bool load, bool by_ldg, const std::string& value, const std::string& type,
                       const std::string& pointer) {
  const std::string cast =
      Cat("reinterpret_cast<", load ? "const " : "", type, "*>(", pointer, ")");
  const std::string memory = by_ldg ? Cat("__ldg(", cast, ")") : "*" + cast;
  return Cat(load ? value : memory, " = ", load ? memory : value, ";");
}

// To or from the vector `x`.
std::string MoveByMemcpy(bool load, const std::string& pointer, int alignment) {
  const std::string aligned = Cat("__builtin_assume_aligned(", pointer, ", ", alignment, ")");
  return Cat("memcpy(", load ? "&x" : aligned, ", ", load ? aligned : "&x", ", sizeof x);");
}

}  // namespace

void EmitCudaAccess(CudaWriter& writer, const ir::Statement& statement) {
  const ir::AccessStmt& access = *statement.As<ir::AccessStmt>();
  const ir::AccessStyle style{statement.style};
  const bool load = statement.Is<ir::LoadStmt>();
  const bool by_memcpy = style.by_memcpy || SharesBytes(writer.program(), access);
  const ir::Type type = writer.program().Of(access.registers).type;
  const int count = access.width / SizeOf(type);  // Elements in one access.
  // Some of CUDA's packed types are not trivially copyable, so memcpy moves their bits.
  const ir::Type lane = by_memcpy && Lanes(type) > 1 ? ir::UnsignedType(Bits(type)) : type;
  const std::string built_in = style.built_in_vector ? BuiltInVector(lane, count) : "";
  const std::string vector =
      built_in.empty() ? Cat("Vector<", CudaType(lane), ", ", count, ">") : built_in;
  // It has overloads only for CUDA's own types.
  const bool by_ldg = style.by_ldg && load && !by_memcpy &&
                      access.address.space != ir::Space::kTile &&
                      !(count == 1 ? BuiltInVector(type, 1) : built_in).empty();
  const auto element = [&](int step) { return writer.ElementText(access.registers, {Cat(step)}); };
  for (int first = 0; first < access.elements(); first += count) {
    const std::string pointer = PointerText(writer, access, first * SizeOf(type));
    if (count == 1 && !by_memcpy) {
      writer.Line(MoveByCast(load, by_ldg, element(first), CudaType(type), pointer));
      continue;
    }
    const std::string move = by_memcpy ? MoveByMemcpy(load, pointer, access.width)
                                       : MoveByCast(load, by_ldg, "x", vector, pointer);
    writer.Open();
    writer.Line(vector, " x;");
    if (load) writer.Line(move);
    for (int i = 0; i < count; ++i) {
      const std::string member =
          built_in.empty() ? Cat("x.lane[", i, "]") : Cat("x.", std::string(1, "xyzw"[i]));
      if (load) {
        writer.Line(element(first + i), " = ", CudaBitCast(member, lane, type), ";");
      } else {
        writer.Line(member, " = ", CudaBitCast(element(first + i), type, lane), ";");
      }
    }
    if (!load) writer.Line(move);
    writer.Close();
  }
}

// Through memcpy, or with shifts.
void EmitCudaRecast(CudaWriter& writer, const ir::RecastStmt& recast, ir::RecastStyle style) {
  const ir::Program& program = writer.program();
  const ir::Type from = program.Of(recast.source).type;
  const ir::Type to = program.Of(recast.target).type;
  const ir::Type from_bits = ir::UnsignedType(Bits(from));
  const ir::Type to_bits = ir::UnsignedType(Bits(to));
  const auto source = [&](int i) {
    return CudaBitCast(writer.ElementText(recast.source, {Cat(i)}), from, from_bits);
  };
  const auto assign = [&](int i, const std::string& bits) {
    writer.Line(writer.ElementText(recast.target, {Cat(i)}), " = ", CudaBitCast(bits, to_bits, to),
                ";");
  };
  if (style.by_memcpy) {
    std::string values;
    for (int i = 0; i < program.RecastSources(recast); ++i)
      Append(values, i > 0 ? ", " : "", source(i));
    writer.Open();
    writer.Line("const ", CudaType(from_bits), " from[] = {", values, "};");
    writer.Line(CudaType(to_bits), " to[", recast.elements(), "];");
    writer.Line("memcpy(to, from, sizeof to);");
    for (int i = 0; i < recast.elements(); ++i) assign(i, Cat("to[", i, "]"));
    writer.Close();
    return;
  }
  for (int i = 0; i < recast.elements(); ++i) {
    const int first = i * Bits(to) / Bits(from);
    const int skipped = i * Bits(to) % Bits(from);
    std::string bits = Cat(source(first), skipped > 0 ? Cat(" >> ", skipped) : "");
    for (int part = 1; part < Bits(to) / Bits(from); ++part) {
      Append(bits, " | ", CudaType(to_bits), "(", source(first + part), ") << ", part * Bits(from));
    }
    assign(i, Cat(CudaType(to_bits), "(", bits, ")"));
  }
}

}  // namespace warpsmith::routes
