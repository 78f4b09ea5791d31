// CUDA C++ for loads, stores and recasts.

#include "routes/cuda/values.h"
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

class AccessWriter {
 public:
  AccessWriter(CudaWriter& writer, const ir::Statement& statement)
      : writer_(writer),
        access_(*statement.As<ir::AccessStmt>()),
        style_{statement.style},
        load_(statement.Is<ir::LoadStmt>()),
        type_(writer.program().Of(access_.registers).type),
        count_(access_.width / SizeOf(type_)),
        by_memcpy_(style_.by_memcpy || SharesBytes(writer.program(), access_)) {}

  void Write() {
    for (int first = 0; first < access_.elements(); first += count_) {
      if (count_ == 1 && !by_memcpy_) {
        Move(Element(first), Through(CudaType(type_), first));
      } else {
        WriteVector(first);
      }
    }
  }

 private:
  std::string Element(int step) const {
    return writer_.ElementText(access_.registers, {Cat(step)});
  }

  std::string Pointer(int first) const {
    constexpr std::array kBases = {"in", "uniform", "out"};
    ir::Index index = access_.address.at;
    index.offset += first * SizeOf(type_);
    std::string base = access_.address.space == ir::Space::kTile
                           ? Cat("tile", access_.address.number, " + v", access_.place_variable)
                           : kBases[static_cast<size_t>(access_.address.space)];
    if (access_.rank_variable != ir::kNoVariable)
      base = Cat("(uint8_t*)__cluster_map_shared_rank(", base, ", v", access_.rank_variable, ")");
    return Cat(base, " + ", CudaWriter::IndexText(index));
  }

  std::string Through(const std::string& type, int first) const {
    return Cat("*reinterpret_cast<", load_ ? "const " : "", type, "*>(", Pointer(first), ")");
  }

  void Move(const std::string& registers, const std::string& memory) {
    writer_.Line(load_ ? registers : memory, " = ", load_ ? memory : registers, ";");
  }

  void Transfer(const std::string& vector, int first) {
    const std::string aligned =
        Cat("__builtin_assume_aligned(", Pointer(first), ", ", access_.width, ")");
    if (by_memcpy_) {
      writer_.Line("memcpy(", load_ ? "&x" : aligned, ", ", load_ ? aligned : "&x", ", sizeof x);");
    } else {
      Move("x", Through(vector, first));
    }
  }

  void WriteVector(int first) {
    // Some of CUDA's packed types are not trivially copyable, so memcpy moves their bits.
    const ir::Type lane = by_memcpy_ && Lanes(type_) > 1 ? ir::UnsignedType(Bits(type_)) : type_;
    const std::string built_in = style_.built_in_vector ? BuiltInVector(lane, count_) : "";
    const std::string vector =
        built_in.empty() ? Cat("Vector<", CudaType(lane), ", ", count_, ">") : built_in;
    writer_.Open();
    writer_.Line(vector, " x;");
    if (load_) Transfer(vector, first);
    for (int i = 0; i < count_; ++i) {
      const std::string member =
          built_in.empty() ? Cat("x.lane[", i, "]") : Cat("x.", std::string(1, "xyzw"[i]));
      if (load_) {
        writer_.Line(Element(first + i), " = ", CudaBitCast(member, lane, type_), ";");
      } else {
        writer_.Line(member, " = ", CudaBitCast(Element(first + i), type_, lane), ";");
      }
    }
    if (!load_) Transfer(vector, first);
    writer_.Close();
  }

  CudaWriter& writer_;
  const ir::AccessStmt& access_;
  ir::AccessStyle style_;
  bool load_;
  ir::Type type_;
  int count_;  // Elements in one access.
  bool by_memcpy_;
};

}  // namespace

void EmitCudaAccess(CudaWriter& writer, const ir::Statement& statement) {
  AccessWriter(writer, statement).Write();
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
