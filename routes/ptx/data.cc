// PTX for the statements that compute and move values.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "ir/ops/hiding.h"
#include "ir/ops/leeway.h"
#include "ptx/template.h"
#include "routes/ptx/writer.h"

namespace warpsmith::routes {
namespace {

using Registers = std::vector<std::string>;

std::string List(std::span<const std::string> registers) {
  return registers.size() == 1 ? registers[0] : Cat("{", absl::StrJoin(registers, ", "), "}");
}

std::string SourceText(PtxWriter& writer, const ir::ApplyStmt& apply, int position, int step) {
  const ir::Op& op = *apply.op;
  const ir::Operand& source = apply.sources[position];
  if (!source.is_constant()) return writer.Read(source, ElementAt(source, apply.shape, step));
  const ir::Type type = op.operands[position];
  // Narrow floats have no literals, and a sequence may use an operand where none is allowed.
  const bool has_literals = type == ir::Type::kF32 || type == ir::Type::kF64 ||
                            (IsInteger(type) && Bits(type) >= 16 && Lanes(type) == 1);
  if (op.is_one_instruction() && has_literals) return PtxLiteral(type, source.constant);
  const std::string name = writer.Temporary(Bits(type));
  writer.Line("mov.", RegisterType(Bits(type)), " ", name, ", ",
              PtxLiteral(ir::Type::kB64, source.constant));
  return name;
}

// The op's template, which in a reference also says what leeway its spelling has.
std::string CodeOf(const PtxModule& module, const ir::Op& op, int style) {
  const std::string_view spelling = op.SpellingFor(*module.build.language, style);
  if (!module.is_reference) return PtxOf(op, style);
  const ir::Leeway leeway = LeewayOf(op, module.build, spelling);
  if (!leeway.any()) return spelling.empty() ? PtxOf(op, style) : op.ptx;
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
                  Cat(leeway.fuse ? ir::kMayFuse : "", leeway.flush ? ir::kMayFlush : ""));
  }
  return absl::StrJoin(lines, "; ");
}

void EmitApply(PtxWriter& writer, const ir::ApplyStmt& apply, int style) {
  const std::string code = CodeOf(writer.module(), *apply.op, style);
  for (int step = 0; step < apply.elements(); ++step) {
    Registers sources;
    for (int i = 0; i < apply.op->arity(); ++i)
      sources.push_back(SourceText(writer, apply, i, step));
    const int element = ElementAt(apply.target, apply.shape, step);
    const std::string destination = writer.Destination(apply.target, element);
    const Registers lines = ptx::FillPtxTemplate(code, destination, sources,
                                                 [&](int bits) { return writer.Temporary(bits); });
    for (size_t i = 0; i + 1 < lines.size(); ++i) writer.Line(lines[i]);
    writer.Guarded(lines.back());
    writer.Commit(apply.target, element, destination);
  }
}

void EmitInstruction(PtxWriter& writer, const ir::InstructionStmt& statement) {
  const ir::Instruction& instruction = *statement.instruction;
  Registers sources;
  for (size_t i = 0; i < statement.sources.size(); ++i) {
    const ir::Operand& source = statement.sources[i];
    Registers fragment;
    for (int number = 0; number < instruction.operands[i].count; ++number) {
      fragment.push_back(source.is_constant()
                             ? PtxLiteral(ir::Type::kS32, source.constant)
                             : writer.Read(source, FragmentElement(source, number)));
    }
    sources.push_back(absl::StrJoin(fragment, ", "));
  }
  const ir::Operand& target = statement.target;
  Registers results(instruction.result.count);
  for (int number = 0; number < instruction.result.count; ++number)
    results[number] = writer.Destination(target, FragmentElement(target, number));
  const Registers lines =
      ptx::FillPtxTemplate(instruction.ptx, absl::StrJoin(results, ", "), sources,
                           [&](int bits) { return writer.Temporary(bits); });
  for (const std::string& line : lines) writer.Guarded(line);
  for (int number = 0; number < instruction.result.count; ++number)
    writer.Commit(target, FragmentElement(target, number), results[number]);
}

// Turns registers of `from` bits into registers of `to` bits, with the same bytes in the same
// order.
Registers Repack(PtxWriter& writer, Registers parts, int from, int to, ir::RecastStyle style) {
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
      writer.Line(style.adds_bytes ? "add.u16 " : "or.b16 ", whole, ", ", whole, ", ", high);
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

Registers ReadAll(PtxWriter& writer, const ir::Operand& view, const std::vector<int>& shape,
                  int count) {
  Registers values;
  values.reserve(count);
  for (int step = 0; step < count; ++step)
    values.push_back(writer.Read(view, ElementAt(view, shape, step)));
  return values;
}

void WriteAll(PtxWriter& writer, const ir::Operand& view, const std::vector<int>& shape, int first,
              const Registers& values) {
  const std::string type = RegisterType(Bits(writer.program().Of(view).type));
  for (int i = 0; i < std::ssize(values); ++i) {
    const int element = ElementAt(view, shape, first + i);
    const std::string destination = writer.Destination(view, element);
    writer.Guarded("mov.", type, " ", destination, ", ", values[i]);
    writer.Commit(view, element, destination);
  }
}

void EmitRecast(PtxWriter& writer, const ir::RecastStmt& recast, ir::RecastStyle style) {
  const ir::Program& program = writer.program();
  const auto& [shape, target, source] = recast;
  const Registers parts = ReadAll(writer, source, shape, program.RecastSources(recast));
  WriteAll(
      writer, target, shape, 0,
      Repack(writer, parts, Bits(program.Of(source).type), Bits(program.Of(target).type), style));
}

// One memory instruction moves `count` words of `bits`: the elements themselves, or wider words.
struct Words {
  int bits;
  int count;
};

Words WordsOf(const ir::AccessStmt& access, ir::AccessStyle style, int element_bits) {
  const int width = 8 * access.width;
  const int bits = width / element_bits <= 4 && style.keeps_elements
                       ? element_bits
                       : std::max(element_bits, std::min(width, style.word_bits));
  return {bits, width / bits};
}

// What follows ld or st.
std::string Modifiers(const ir::AccessStmt& access, Words words, ir::AccessStyle style,
                      bool is_load, bool is_signed) {
  const std::array orders = {"", ".volatile", ".relaxed.gpu",
                             is_load ? ".acquire.gpu" : ".release.gpu"};
  std::string space = Cat(access.width <= 16 ? orders[style.order] : "", ".global");
  if (is_load && style.read_only && style.order == ir::AccessStyle::kWeak) space += ".nc";
  if (access.address.space == ir::Space::kTile)
    space = access.rank_variable != ir::kNoVariable ? ".shared::cluster" : ".shared";
  return Cat(space, words.count > 1 ? Cat(".v", words.count) : "", is_signed ? ".s" : ".b",
             words.bits);
}

std::string TileAddress(PtxWriter& writer, const ir::AccessStmt& access) {
  std::string address = writer.Temporary(32);
  writer.Line("mov.u32 ", address, ", tile", access.address.number);
  writer.Line("add.u32 ", address, ", ", address, ", ", writer.Read({access.place_variable}, 0));
  if (access.rank_variable != ir::kNoVariable)
    writer.Line("mapa.shared::cluster.u32 ", address, ", ", address, ", ",
                writer.Read({access.rank_variable}, 0));
  return address;
}

std::string BaseAddress(PtxWriter& writer, const ir::AccessStmt& access) {
  constexpr std::array kBases = {"%in", "%uniform", "%out"};
  const bool tile = access.address.space == ir::Space::kTile;
  std::string base =
      tile ? TileAddress(writer, access) : kBases[static_cast<size_t>(access.address.space)];
  if (!access.address.at.dynamic()) return base;
  const std::string offset = writer.IndexRegister(access.address.at);
  std::string address = writer.Temporary(tile ? 32 : 64);
  writer.Line(tile ? "mad.lo.u32 " : "mad.wide.u32 ", address, ", ", offset, ", 1, ", base);
  return address;
}

void EmitLoad(PtxWriter& writer, const ir::AccessStmt& load, int style, const std::string& address,
              int first, Words words) {
  const ir::Type type = writer.program().Of(load.registers).type;
  const bool direct = words.bits == Bits(type);
  const auto element = [&](int i) { return ElementAt(load.registers, load.shape, first + i); };
  Registers registers;
  for (int i = 0; i < words.count; ++i) {
    registers.push_back(direct ? writer.Destination(load.registers, element(i))
                               : writer.Temporary(words.bits));
  }
  const std::string instruction =
      Cat("ld", Modifiers(load, words, {style}, true, direct && IsSigned(type)), " ",
          List(registers), ", ", address);
  if (!direct) {
    writer.Line(instruction);
    WriteAll(writer, load.registers, load.shape, first,
             Repack(writer, registers, words.bits, Bits(type), {style}));
    return;
  }
  writer.Guarded(instruction);
  for (int i = 0; i < words.count; ++i) writer.Commit(load.registers, element(i), registers[i]);
}

void EmitAccess(PtxWriter& writer, const ir::AccessStmt& access, bool is_load, int style) {
  const ir::Type type = writer.program().Of(access.registers).type;
  const Words words = WordsOf(access, {style}, Bits(type));
  const std::string base = BaseAddress(writer, access);
  Registers stored;
  if (!is_load) {
    stored = Repack(writer, ReadAll(writer, access.registers, access.shape, access.elements()),
                    Bits(type), words.bits, {style});
  }
  for (int done = 0; done < writer.program().AccessBytes(access); done += access.width) {
    const std::string address = Cat("[", base, "+", access.address.at.offset + done, "]");
    if (is_load) {
      EmitLoad(writer, access, style, address, done / SizeOf(type), words);
    } else {
      writer.Guarded("st", Modifiers(access, words, {style}, false, false), " ", address, ", ",
                     List(std::span(stored).subspan(8 * done / words.bits, words.count)));
    }
  }
}

}  // namespace

void EmitPtxData(PtxWriter& writer, const ir::Statement& statement) {
  if (const auto* apply = statement.As<ir::ApplyStmt>()) {
    EmitApply(writer, *apply, statement.style);
  } else if (const auto* recast = statement.As<ir::RecastStmt>()) {
    EmitRecast(writer, *recast, {statement.style});
  } else if (const auto* access = statement.As<ir::AccessStmt>()) {
    EmitAccess(writer, *access, statement.Is<ir::LoadStmt>(), statement.style);
  } else {
    EmitInstruction(writer, *statement.As<ir::InstructionStmt>());
  }
}

}  // namespace warpsmith::routes
