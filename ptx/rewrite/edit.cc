#include "ptx/rewrite/edit.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ptx/tokens.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

using Register = std::pair<const Function*, int>;

// Calls `visit` with each register that the line reads, or with each that it writes.
template <typename Visitor>
void ForEachRegister(const PtxText::Line& line, bool written, const Visitor& visit) {
  const auto each = [&](const Operand& whole) {
    ForEachOperand(whole, [&](const Operand& operand) {
      if (operand.kind == Operand::kRegister)
        visit(Register{line.function, operand.index}, operand);
    });
  };
  const Instruction& instruction = *line.instruction;
  if (!written) std::ranges::for_each(instruction.guard, each);
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    if (written == (i == 0 && WritesRegisters(instruction))) each(instruction.operands[i]);
  }
}

// Without a ! before it or an offset after it. The lanes of a vector have no text of their own.
std::optional<Span> NameSpan(std::string_view text, const Operand& operand) {
  if (operand.text.end == 0) return std::nullopt;
  Scanner in = Scan(operand.text.In(text));
  in.TakeIf("!");
  const size_t begin = in.offset();
  in.Take();
  if (IsDotted(in.Peek())) in.Take();
  return Span{operand.text.begin + begin, operand.text.begin + in.taken_end()};
}

}  // namespace

bool WritesRegisters(const Instruction& instruction) {
  if (instruction.operands.empty() ||
      IsOneOf(instruction.mnemonic(), {"brx", "nanosleep", "stackrestore"}))
    return false;
  if (IsOneOf(instruction.mnemonic(), {"bar", "barrier"}))
    return Contains(instruction.opcode, ".red");
  const Operand::Kind kind = instruction.operands[0].kind;
  return kind == Operand::kList || (kind == Operand::kRegister && instruction.mnemonic() != "call");
}

bool OnlyWritesRegisters(const Instruction& instruction) {
  return WritesRegisters(instruction) && !Contains(instruction.opcode, ".cc") &&
         !IsOneOf(instruction.mnemonic(), {"atom", "mbarrier", "bar", "barrier", "wgmma", "call"});
}

absl::StatusOr<PtxText> PtxText::Read(std::string text) {
  PtxText read;
  read.text_ = std::move(text);
  ASSIGN_OR_RETURN(read.module_, ReadModule(read.text_));
  for (const Function& function : read.module_.functions) {
    for (const Instruction& instruction : function.instructions) {
      if (&instruction != &function.instructions.back() || instruction.opcode != "ret")
        read.lines_.push_back({&function, &instruction});
    }
  }
  return read;
}

std::vector<int64_t> PtxText::Cost() const {
  int64_t registers = 0;
  for (const Line& line : lines_)
    ForEachRegister(line, false, [&](const Register&, const Operand&) { ++registers; });
  return {std::ssize(lines_), registers, std::ssize(text_)};
}

std::string PtxText::With(Edit edit) const {
  std::ranges::sort(
      edit, {}, [](const Replacement& one) { return std::pair(one.span.begin, ~one.span.end); });
  std::string result;
  size_t copied = 0;
  for (const auto& [span, text] : edit) {
    if (span.begin < copied) continue;
    Append(result, TextOf({copied, span.begin}), text);
    copied = span.end;
    // What had a line to itself takes the line with it.
    const size_t before = result.find_last_not_of(" \t");
    const size_t after = text_.find_first_not_of(" \t", copied);
    if (text.empty() && before != std::string::npos && result[before] == '\n' &&
        after != std::string::npos && text_[after] == '\n') {
      result.resize(before);
      copied = after;
    }
  }
  return result + text_.substr(copied);
}

Edit PtxText::Cut(size_t first, size_t end, Orphans orphans) const {
  absl::flat_hash_set<Register> written;
  absl::flat_hash_set<Register> read;
  const auto for_each_kept = [&](bool writes, const auto& visit) {
    for (size_t i = 0; i < lines_.size(); ++i) {
      if (i < first || i >= end) ForEachRegister(lines_[i], writes, visit);
    }
  };
  for_each_kept(true, [&](const Register& one, const Operand&) { written.insert(one); });
  for_each_kept(false, [&](const Register& one, const Operand&) { read.insert(one); });

  Edit edit;
  absl::flat_hash_map<Register, std::string> renamed;
  for (const Line& line : std::span(lines_).subspan(first, end - first)) {
    std::string stand_ins;
    ForEachRegister(line, true, [&](const Register& result, const Operand& operand) {
      const int bits = line.function->register_bits[result.second];
      const auto name = NameSpan(text_, operand);
      if (written.contains(result) || renamed.contains(result) || !name) return;
      ForEachRegister(line, false, [&](const Register& source, const Operand& used) {
        const auto source_name = NameSpan(text_, used);
        if (orphans != Orphans::kTakeASource ||
            line.function->register_bits[source.second] != bits || !source_name)
          return;
        if (renamed.contains(source)) renamed.try_emplace(result, std::string(renamed[source]));
        if (written.contains(source)) renamed.try_emplace(result, TextOf(*source_name));
      });
      if (renamed.contains(result) || !read.contains(result)) return;
      written.insert(result);
      Append(stand_ins, stand_ins.empty() ? "" : " ", "mov.", bits == 1 ? "pred" : Cat("b", bits),
             " ", TextOf(*name), orphans == Orphans::kOne ? ", 1;" : ", 0;");
    });
    edit.push_back({line.instruction->text, stand_ins});
  }
  for_each_kept(false, [&](const Register& one, const Operand& operand) {
    const auto name = NameSpan(text_, operand);
    if (renamed.contains(one) && name) edit.push_back({*name, renamed[one]});
  });
  return edit;
}

Edit PtxText::DeadCode() const {
  absl::flat_hash_map<Register, std::vector<size_t>> writers;
  std::vector<size_t> needed;
  for (size_t i = 0; i < lines_.size(); ++i) {
    bool is_needed = !OnlyWritesRegisters(*lines_[i].instruction);
    ForEachRegister(lines_[i], true, [&](const Register& one, const Operand&) {
      writers[one].push_back(i);
      const auto returns = [&](int symbol) {
        return module_.symbols[symbol].in_register == one.second;
      };
      is_needed = is_needed || std::ranges::any_of(one.first->results, returns);
    });
    if (is_needed) needed.push_back(i);
  }
  std::vector<bool> live(lines_.size());
  while (!needed.empty()) {
    const size_t line = needed.back();
    needed.pop_back();
    live[line] = true;
    ForEachRegister(lines_[line], false, [&](const Register& one, const Operand&) {
      std::ranges::copy(std::exchange(writers[one], {}), std::back_inserter(needed));
    });
  }
  Edit edit;
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (!live[i]) edit.push_back({lines_[i].instruction->text});
  }
  return edit;
}

Edit PtxText::Unused(const std::string& kernel) const {
  absl::flat_hash_map<std::string, int> mentions = {{kernel, 1}};
  absl::flat_hash_set<std::string_view> numbered_labels;
  bool in_targets = false;
  for (Scanner in = Scan(text_); !in.AtEnd();) {
    const std::string_view word = in.Take();
    ++mentions[std::string(word)];
    // A list of branch targets may name the labels L0 to L2 as L<3>.
    if (word == ".branchtargets") in_targets = true;
    if (word == ";") in_targets = false;
    if (in_targets && in.Peek() == "<") numbered_labels.insert(word);
    const size_t digits = word.find_last_not_of("0123456789") + 1;
    if (digits < word.size() || in.Peek() == "<") ++mentions[Cat(word.substr(0, digits), "<")];
    if (digits < word.size() && in.Peek() == "<") ++mentions[Cat(word, "<")];
  }
  for (const Piece& piece : module_.pieces) {
    for (const std::string_view name : piece.names) --mentions[std::string(name)];
  }
  Edit edit;
  for (const Piece& piece : module_.pieces) {
    const bool is_scope = text_[piece.text.begin] == '{';
    const auto unused = [&](std::string_view name) {
      return mentions[std::string(name)] <= 0 &&
             !numbered_labels.contains(name.substr(0, name.find_last_not_of("0123456789") + 1));
    };
    if (is_scope || (!piece.names.empty() && std::ranges::all_of(piece.names, unused)))
      edit.push_back({piece.text});
  }
  return edit;
}

Edit PtxText::DebugDirectives() const {
  Edit edit;
  const size_t options = module_.target_text.end;
  Scanner in = Scan(std::string_view(text_).substr(options));
  for (size_t begin = 0; in.TakeIf(","); begin = in.taken_end()) {
    if (in.Take() == "debug") edit.push_back({{options + begin, options + in.taken_end()}});
  }
  for (const Piece& piece : module_.pieces) {
    const std::string_view text = std::string_view(text_).substr(piece.text.begin);
    if (piece.names.empty() &&
        (text.starts_with(".loc") || text.starts_with(".file") || text.starts_with(".section")))
      edit.push_back({piece.text});
  }
  return edit;
}

Edit PtxText::Comments() const {
  Edit edit;
  Scanner in = Scan(text_);
  for (size_t begin = 0; begin < text_.size(); in.Take(), begin = in.taken_end()) {
    const std::string gap = TextOf({begin, in.offset()});
    const size_t last_break = gap.rfind('\n');
    if (gap.find('/') == std::string::npos && gap.find('\n') == last_break) continue;
    const std::string indent = last_break == std::string::npos
                                   ? " "
                                   : gap.substr(last_break, gap.find('/', last_break) - last_break);
    edit.push_back({{begin, in.offset()}, begin == 0 ? "" : indent});
  }
  return edit;
}

}  // namespace warpsmith::ptx
