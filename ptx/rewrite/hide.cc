#include "ptx/rewrite/hide.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/substitute.h"
#include "ir/ops/op_table.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

constexpr std::string_view kHow = " with a zero that the compiler cannot know";

bool Writes(const Instruction& instruction, int index) {
  bool writes = false;
  if (WritesRegisters(instruction)) {
    ForEachOperand(instruction.operands[0], [&](const Operand& operand) {
      writes = writes || (operand.kind == Operand::kRegister && operand.index == index);
    });
  }
  return writes;
}

// Back through the text to one with no guard. Control flow is left aside.
std::vector<size_t> ProducersOf(const PtxText& ptx, size_t line, int index) {
  const std::vector<PtxText::Line>& lines = ptx.lines();
  std::vector<size_t> producers;
  for (size_t i = line; i-- > 0;) {
    if (lines[i].function != lines[line].function) break;
    if (!Writes(*lines[i].instruction, index)) continue;
    producers.push_back(i);
    if (lines[i].instruction->guard.empty()) break;
  }
  return producers;
}

// Of a literal among the sources, or 0 if that cannot be told.
int LiteralBits(const Instruction& instruction, size_t source, size_t in_list) {
  const ir::Op* op = ir::OpTable::Get().Find(instruction.opcode);
  if (op != nullptr && in_list == 1 && std::cmp_less(source, op->arity()))
    return std::cmp_equal(source, op->literal_operand) ? 0 : Bits(op->operands[source]);
  const std::string_view type = instruction.opcode.substr(instruction.opcode.rfind('.') + 1);
  const auto bits = static_cast<int>(ParseUnsigned(type.substr(1)).value_or(0));
  return instruction.mnemonic() == "mov" ? bits / static_cast<int>(in_list) : bits;
}

// Instructions that leave the operand's value in %hidden. Empty if it has no width that suits.
std::string HiddenCopy(const PtxText& ptx, const Operand& operand, int bits) {
  // The compiler cannot even know that all lanes have the same zero.
  const char* zero =
      ".global .b32 hidden_zero; .reg .b32 %hidden_word, %hidden_lane; "
      "ld.volatile.global.b32 %hidden_word, [hidden_zero]; mov.u32 %hidden_lane, %laneid; "
      "and.b32 %hidden_word, %hidden_word, %hidden_lane; ";
  const std::string value = ptx.TextOf(operand.text);
  if (bits == 1 && operand.kind == Operand::kRegister)
    return Cat(zero, ".reg .pred %hidden; setp.ne.xor.u32 %hidden, %hidden_word, 0, ", value, ";");
  if (!IsOneOf(bits, {16, 32, 64})) return "";
  const bool is_float = IsOneOf(operand.kind, {Operand::kFloat32, Operand::kFloat64});
  return absl::Substitute(
      "$0.reg .b$1 %hidden, %hidden_mask; cvt.u$1.u32 %hidden_mask, %hidden_word; "
      "mov.$2$1 %hidden, $3; xor.b$1 %hidden, %hidden, %hidden_mask;",
      zero, bits, is_float ? "f" : "b", value);
}

}  // namespace

std::vector<Hiding> HidingsOf(const PtxText& ptx, size_t line) {
  const auto& [function, instruction] = ptx.lines()[line];
  const Span whole = instruction->text;
  const std::string name = Cat(instruction->opcode, " at line ", instruction->line);
  std::vector<Hiding> all;
  const auto hide = [&](const Operand& operand, int literal_bits, const std::string& which) {
    const bool is_register = operand.kind == Operand::kRegister;
    if (operand.text.end == 0 ||
        !(is_register ||
          IsOneOf(operand.kind, {Operand::kInteger, Operand::kFloat32, Operand::kFloat64})))
      return;
    const std::string copy = HiddenCopy(
        ptx, operand, is_register ? function->register_bits[operand.index] : literal_bits);
    if (copy.empty()) return;
    const std::string text = Cat(copy, "\n    ", ptx.TextOf({whole.begin, operand.text.begin}),
                                 "%hidden", ptx.TextOf({operand.text.end, whole.end}));
    all.push_back({is_register ? Hiding::kRegister : Hiding::kConstant,
                   line,
                   is_register ? ProducersOf(ptx, line, operand.index) : std::vector<size_t>{},
                   {{whole, text}},
                   Cat("xor ", which, " of ", name, kHow)});
  };
  for (const Operand& guard : instruction->guard) {
    hide(guard, 0, "the guard");
    if (instruction->mnemonic() == "bra") continue;
    const std::string text =
        Cat("{ @", ptx.TextOf(guard.text), " bra hidden_start; bra hidden_end; hidden_start:\n   ",
            ptx.TextOf({guard.text.end, whole.end}), "\n    hidden_end: }");
    all.push_back({Hiding::kGuard,
                   line,
                   {},
                   {{whole, text}},
                   Cat("branch around ", name, " in place of its guard")});
  }
  if (instruction->mnemonic() == "call") return all;
  const auto sources = instruction->operands.subspan(WritesRegisters(*instruction) ? 1 : 0);
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto items =
        sources[i].kind == Operand::kList ? sources[i].items : std::span(&sources[i], 1);
    for (const Operand& item : items)
      hide(item, LiteralBits(*instruction, i, items.size()), ptx.TextOf(item.text));
  }
  return all;
}

std::vector<bool> CarryValues(const PtxText& ptx) {
  const std::vector<PtxText::Line>& lines = ptx.lines();
  absl::flat_hash_map<std::pair<const Function*, int>, std::vector<size_t>> writers;
  std::vector<size_t> needed;
  for (size_t i = 0; i < lines.size(); ++i) {
    const Instruction& instruction = *lines[i].instruction;
    if (!OnlyWritesRegisters(instruction)) needed.push_back(i);
    if (!WritesRegisters(instruction)) continue;
    ForEachOperand(instruction.operands[0], [&](const Operand& operand) {
      if (operand.kind == Operand::kRegister)
        writers[{lines[i].function, operand.index}].push_back(i);
    });
  }
  std::vector<bool> carries(lines.size());
  while (!needed.empty()) {
    const size_t line = needed.back();
    needed.pop_back();
    carries[line] = true;
    const auto follow = [&](const Operand& whole) {
      if (whole.kind == Operand::kAddress) return;
      ForEachOperand(whole, [&](const Operand& operand) {
        if (operand.kind == Operand::kRegister)
          std::ranges::copy(std::exchange(writers[{lines[line].function, operand.index}], {}),
                            std::back_inserter(needed));
      });
    };
    std::ranges::for_each(lines[line].instruction->guard, follow);
    std::ranges::for_each(lines[line].instruction->operands, follow);
  }
  return carries;
}

}  // namespace warpsmith::ptx
