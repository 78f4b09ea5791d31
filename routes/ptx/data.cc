// PTX for the statements that compute and move values.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "ir/ops/hiding.h"
#include "ir/ops/leeway.h"
#include "ptx/template.h"
#include "routes/cuda/values.h"
#include "routes/ptx/writer.h"

namespace warpsmith {
namespace {

using Registers = std::vector<std::string>;

std::string List(std::span<const std::string> registers) {
  return registers.size() == 1 ? registers[0] : Cat("{", absl::StrJoin(registers, ", "), "}");
}

std::string SourceText(PtxWriter& writer, const Statement& apply, int position, int step) {
  const Op& op = *apply.op;
  const Operand& source = apply.sources[position];
  if (!source.is_constant()) return writer.Read(source, ElementAt(source, apply.shape, step));
  const Type type = op.operands[position];
  // Narrow floats have no literals, and a sequence may use an operand where none is allowed.
  const bool has_literals = type == Type::kF32 || type == Type::kF64 ||
                            (IsInteger(type) && Bits(type) >= 16 && Lanes(type) == 1);
  if (op.is_one_instruction() && has_literals) return PtxLiteral(type, source.constant);
  const std::string name = writer.Temporary(Bits(type));
  writer.Line("mov.", RegisterType(Bits(type)), " ", name, ", ",
              PtxLiteral(Type::kB64, source.constant));
  return name;
}

// The op's template, which in a reference also says what leeway its spelling has.
std::string CodeOf(const PtxModule& module, const Statement& apply) {
  const Op& op = *apply.op;
  const std::string_view spelling = op.SpellingFor(module.build.route, apply.style);
  if (!module.is_reference || spelling.empty()) return PtxOf(op, apply.style);
  const Leeway leeway = LeewayOf(op, module.build, spelling);
  if (!leeway.any()) return op.ptx;
  std::string code = op.ptx;
  if (leeway.approximate) {
    code = op.mnemonic == "rcp" ? "div.approx.f32 $d, 0f3F800000, $0"
                                : absl::StrReplaceAll(code, {{".rn", ".approx"}});
  }
  std::vector<std::string> lines = absl::StrSplit(code, "; ");
  for (std::string& line : lines) {
    const size_t opcode = line.find_first_not_of("{} ", line.starts_with('@') ? line.find(' ') : 0);
    if (line[opcode] != '.')
      line.insert(line.find(' ', opcode),
                  Cat(leeway.fuse ? kMayFuse : "", leeway.flush ? kMayFlush : ""));
  }
  return absl::StrJoin(lines, "; ");
}

void EmitApply(PtxWriter& writer, const Statement& apply) {
  const std::string code = CodeOf(writer.module(), apply);
  for (int step = 0; step < apply.elements(); ++step) {
    Registers sources;
    for (int i = 0; i < apply.op->arity(); ++i)
      sources.push_back(SourceText(writer, apply, i, step));
    const int element = ElementAt(apply.target, apply.shape, step);
    const std::string destination = writer.Destination(apply.target, element);
    const Registers lines = FillPtxTemplate(code, destination, sources,
                                            [&](int bits) { return writer.Temporary(bits); });
    for (size_t i = 0; i + 1 < lines.size(); ++i) writer.Line(lines[i]);
    writer.Guarded(lines.back());
    writer.Commit(apply.target, element, destination);
  }
}

void EmitInstruction(PtxWriter& writer, const Statement& statement) {
  const Instruction& instruction = *statement.instruction;
  Registers sources;
  for (size_t i = 0; i < statement.sources.size(); ++i) {
    const Operand& source = statement.sources[i];
    Registers fragment;
    for (int number = 0; number < instruction.operands[i].count; ++number) {
      fragment.push_back(source.is_constant()
                             ? PtxLiteral(Type::kS32, source.constant)
                             : writer.Read(source, FragmentElement(source, number)));
    }
    sources.push_back(absl::StrJoin(fragment, ", "));
  }
  const Operand& target = statement.target;
  Registers results(instruction.result.count);
  for (int number = 0; number < instruction.result.count; ++number)
    results[number] = writer.Destination(target, FragmentElement(target, number));
  const Registers lines = FillPtxTemplate(instruction.ptx, absl::StrJoin(results, ", "), sources,
                                          [&](int bits) { return writer.Temporary(bits); });
  for (const std::string& line : lines) writer.Guarded(line);
  for (int number = 0; number < instruction.result.count; ++number)
    writer.Commit(target, FragmentElement(target, number), results[number]);
}

// Turns registers of `from` bits into registers of `to` bits, with the same bytes in the same
// order.
Registers Repack(PtxWriter& writer, Registers parts, int from, int to, int style) {
  for (; from < to; from *= 2) {
    Registers wider;
    for (size_t i = 0; i < parts.size(); i += 2) {
      const std::string& whole = wider.emplace_back(writer.Temporary(2 * from));
      if (from > 8) {
        writer.Line("mov.b", 2 * from, " ", whole, ", {", parts[i], ", ", parts[i + 1], "}");
        continue;
      }
      const std::string high = writer.Temporary(16);
      writer.Line("and.b16 ", whole, ", ", parts[i], ", 255");
      writer.Line("shl.b16 ", high, ", ", parts[i + 1], ", 8");
      writer.Line(style % 4 == 3 ? "add.u16 " : "or.b16 ", whole, ", ", whole, ", ", high);
    }
    parts = std::move(wider);
  }
  for (; from > to; from /= 2) {
    Registers narrower;
    for (const std::string& whole : parts) {
      const std::string low = from == 16 ? whole : writer.Temporary(from / 2);
      const std::string high = writer.Temporary(from / 2);
      if (from == 16) {
        writer.Line("shr.u16 ", high, ", ", whole, ", 8");
      } else {
        writer.Line("mov.b", from, " {", low, ", ", high, "}, ", whole);
      }
      narrower.insert(narrower.end(), {low, high});
    }
    parts = std::move(narrower);
  }
  return parts;
}

Registers ReadAll(PtxWriter& writer, const Statement& statement, int count) {
  Registers values;
  const Operand& view = statement.sources[0];
  values.reserve(count);
  for (int step = 0; step < count; ++step)
    values.push_back(writer.Read(view, ElementAt(view, statement.shape, step)));
  return values;
}

void WriteAll(PtxWriter& writer, const Statement& statement, int first, const Registers& values) {
  const std::string type = RegisterType(Bits(writer.program().Of(statement.target).type));
  for (int i = 0; i < std::ssize(values); ++i) {
    const int element = ElementAt(statement.target, statement.shape, first + i);
    const std::string destination = writer.Destination(statement.target, element);
    writer.Guarded("mov.", type, " ", destination, ", ", values[i]);
    writer.Commit(statement.target, element, destination);
  }
}

void EmitRecast(PtxWriter& writer, const Statement& recast) {
  const Program& program = writer.program();
  const Registers sources = ReadAll(writer, recast, program.RecastSources(recast));
  WriteAll(writer, recast, 0,
           Repack(writer, sources, Bits(program.Of(recast.sources[0]).type),
                  Bits(program.Of(recast.target).type), recast.style));
}

// One memory instruction moves `count` words of `bits`: the elements themselves, or wider words.
struct Words {
  int bits;
  int count;
};

Words WordsOf(const Statement& access, int element_bits) {
  const int width = 8 * access.width;
  const bool by_element = width / element_bits <= 4 && access.style % 2 == 0;
  const int bits = by_element
                       ? element_bits
                       : std::max(element_bits, std::min(width, access.style % 4 == 1 ? 64 : 32));
  return {bits, width / bits};
}

std::string Opcode(const Statement& access, Words words, bool is_signed) {
  const bool load = access.kind == Statement::kLoad;
  const char* space = access.space == Space::kTile ? ".shared" : ".global";
  if (access.rank_variable != kNoVariable) space = ".shared::cluster";
  const bool read_only = load && access.space != Space::kTile && access.style % 3 == 2;
  return Cat(load ? "ld" : "st", space, read_only ? ".nc" : "",
             words.count > 1 ? Cat(".v", words.count) : "", load && is_signed ? ".s" : ".b",
             words.bits);
}

std::string TileAddress(PtxWriter& writer, const Statement& access) {
  std::string address = writer.Temporary(32);
  writer.Line("mov.u32 ", address, ", tile", access.tile);
  writer.Line("add.u32 ", address, ", ", address, ", ", writer.Read({access.place_variable}, 0));
  if (access.rank_variable != kNoVariable)
    writer.Line("mapa.shared::cluster.u32 ", address, ", ", address, ", ",
                writer.Read({access.rank_variable}, 0));
  return address;
}

std::string BaseAddress(PtxWriter& writer, const Statement& access) {
  constexpr std::array kBases = {"%in", "%uniform", "%out"};
  const bool tile = access.space == Space::kTile;
  std::string base = tile ? TileAddress(writer, access) : kBases[static_cast<size_t>(access.space)];
  if (!access.index.dynamic()) return base;
  const std::string offset = writer.IndexRegister(access.index);
  std::string address = writer.Temporary(tile ? 32 : 64);
  writer.Line(tile ? "mad.lo.u32 " : "mad.wide.u32 ", address, ", ", offset, ", 1, ", base);
  return address;
}

void EmitLoad(PtxWriter& writer, const Statement& load, const std::string& address, int first,
              Words words) {
  const Type type = writer.program().Of(load.target).type;
  const bool direct = words.bits == Bits(type);
  const auto element = [&](int i) { return ElementAt(load.target, load.shape, first + i); };
  Registers registers;
  for (int i = 0; i < words.count; ++i) {
    registers.push_back(direct ? writer.Destination(load.target, element(i))
                               : writer.Temporary(words.bits));
  }
  const std::string instruction =
      Cat(Opcode(load, words, direct && IsSigned(type)), " ", List(registers), ", ", address);
  if (!direct) {
    writer.Line(instruction);
    WriteAll(writer, load, first, Repack(writer, registers, words.bits, Bits(type), load.style));
    return;
  }
  writer.Guarded(instruction);
  for (int i = 0; i < words.count; ++i) writer.Commit(load.target, element(i), registers[i]);
}

void EmitAccess(PtxWriter& writer, const Statement& access) {
  const Type type = writer.program().Of(access.accessed()).type;
  const Words words = WordsOf(access, Bits(type));
  const std::string base = BaseAddress(writer, access);
  Registers stored;
  if (access.kind == Statement::kStore) {
    stored = Repack(writer, ReadAll(writer, access, access.elements()), Bits(type), words.bits,
                    access.style);
  }
  for (int done = 0; done < writer.program().AccessBytes(access); done += access.width) {
    const std::string address = Cat("[", base, "+", access.index.offset + done, "]");
    if (access.kind == Statement::kLoad) {
      EmitLoad(writer, access, address, done / SizeOf(type), words);
    } else {
      writer.Guarded(Opcode(access, words, false), " ", address, ", ",
                     List(std::span(stored).subspan(8 * done / words.bits, words.count)));
    }
  }
}

}  // namespace

void EmitPtxData(PtxWriter& writer, const Statement& statement) {
  if (statement.kind == Statement::kApply) {
    EmitApply(writer, statement);
  } else if (statement.kind == Statement::kInstruction) {
    EmitInstruction(writer, statement);
  } else if (statement.kind == Statement::kRecast) {
    EmitRecast(writer, statement);
  } else {
    EmitAccess(writer, statement);
  }
}

}  // namespace warpsmith
