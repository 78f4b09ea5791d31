#include "ptx/rewrite/respell.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/substitute.h"
#include "ir/ops/op_table.h"
#include "ir/ops/rows/video.h"
#include "ptx/module.h"
#include "ptx/rewrite/edit.h"
#include "ptx/template.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

// The width in which the operand can be xored, or 0.
int XorWidth(const Function& function, const Operand& operand, ir::Type type) {
  if (operand.kind == Operand::kRegister) {
    const int bits = function.register_bits[operand.index];
    return bits >= 16 && bits <= 64 ? bits : 0;
  }
  const bool plain_literal =
      (operand.kind == Operand::kInteger && IsInteger(type) && Bits(type) >= 16) ||
      (operand.kind == Operand::kFloat32 && Bits(type) == 32) ||
      (operand.kind == Operand::kFloat64 && Bits(type) == 64);
  return plain_literal ? Bits(type) : 0;
}

class Respeller {
 public:
  // `number` makes the new names unique.
  Respeller(std::string_view text, const Function& function, const Instruction& instruction,
            int number)
      : text_(text),
        function_(function),
        instruction_(instruction),
        name_(Cat("respelled_", number)) {}

  std::string Write(const Respelling& how) const {
    const ir::Op* op = ir::OpTable::Get().Find(instruction_.opcode);
    if (how.Has(Respelling::kClearTf32) && MayLeaveTf32()) return ClearTf32();
    if (how.Has(Respelling::kSwapInLoop) && IsWideAtomicInCluster()) return SwapInLoop();
    if (how.Has(Respelling::kWriteOutVideo) && op != nullptr &&
        instruction_.operands.size() == op->operands.size() + 1 && !WrittenOut(*op).empty())
      return WriteOut(*op);
    const bool branches = how.Has(Respelling::kBranchAroundGuards);
    const bool hides = how.Has(Respelling::kHideOperands);
    if (hides && IsPlainStore()) return StoreHidden();
    if (op == nullptr || instruction_.operands.size() != op->operands.size() + 1 ||
        !(branches || hides))
      return Written(instruction_.text);
    std::string loads;
    std::string body = Cat(instruction_.opcode, " ", OperandText(0));
    for (int i = 0; i < op->arity(); ++i)
      Append(body, ", ",
             hides && i != op->literal_operand
                 ? Hidden(instruction_.operands[i + 1], i + 1, op->operands[i], loads)
                 : OperandText(i + 1));
    return Cat("{ ", loads, branches ? Branching(body + ";") : Cat(Guard(), body, ";"), " }");
  }

 private:
  std::string Written(const Span& span) const { return std::string(span.In(text_)); }
  std::string OperandText(size_t position) const {
    return Written(instruction_.operands[position].text);
  }
  std::string Guard() const {
    return instruction_.guard.empty() ? "" : Cat("@", Written(instruction_.guard[0].text), " ");
  }
  bool Says(std::string_view word) const {
    return std::ranges::count(Split(instruction_.opcode, '.'), word) > 0;
  }

  std::string Branching(const std::string& body) const {
    if (instruction_.guard.empty()) return body;
    return Cat(Guard(), "bra ", name_, "; bra ", name_, "_end; ", name_, ": ", body, " ", name_,
               "_end:");
  }

  bool IsPlainStore() const {
    // The lanes of a vector register have no text to put in other places.
    const auto has_text = [](const Operand& lane) { return lane.text.end != 0; };
    return instruction_.mnemonic() == "st" && !Says("param") && !Says("async") &&
           instruction_.operands.size() == 2 &&
           std::ranges::all_of(instruction_.operands[1].items, has_text);
  }

  // ptxas may take a store that is narrower than its register back into the op before it.
  std::string StoreHidden() const {
    const Operand& stored = instruction_.operands[1];
    const bool is_vector = stored.kind == Operand::kList;
    std::string loads;
    std::string values;
    int position = 0;
    for (const Operand& one : is_vector ? stored.items : std::span(&stored, 1))
      Append(values, values.empty() ? "" : ", ", Hidden(one, ++position, ir::Type::kB8, loads));
    return Cat("{ ", loads, Guard(), instruction_.opcode, " ", OperandText(0), ", ",
               is_vector ? Cat("{", values, "}") : values, "; }");
  }

  std::string Hidden(const Operand& operand, int position, ir::Type type,
                     std::string& loads) const {
    const int bits = XorWidth(function_, operand, type);
    if (bits == 0) return Written(operand.text);
    const std::string value = operand.kind == Operand::kRegister
                                  ? Written(operand.text)
                                  : Cat("0x", absl::Hex(operand.bits & LowMask(bits)));
    loads += absl::Substitute(
        ".global .b64 $0_$1_zero; .reg .b$2 $0_$1; ld.volatile.global.b$2 $0_$1, [$0_$1_zero]; "
        "xor.b$2 $0_$1, $0_$1, $3; ",
        name_, position, bits, value);
    return Cat(name_, "_", position);
  }

  std::string WriteOut(const ir::Op& op) const {
    std::string code;
    int count = 0;
    const auto temporary = [&](int bits) {
      std::string name = Cat(name_, "_", count++);
      Append(code, ".reg .b", bits, " ", name, "; ");
      return name;
    };
    std::string body;
    std::vector<std::string> sources;
    for (int i = 0; i < op.arity(); ++i)
      Append(body, "mov.b32 ", sources.emplace_back(temporary(32)), ", ", OperandText(i + 1), "; ");
    for (const std::string& line :
         FillPtxTemplate(WrittenOut(op), OperandText(0), sources, temporary))
      Append(body, line, "; ");
    return Cat("{ ", code, Branching(body), " }");
  }

  // ptxas sets the bit for the types 11 and 12, and leaves it as it was for the others.
  bool MayLeaveTf32() const {
    return Says("elemtype") && instruction_.operands.size() == 2 &&
           instruction_.operands[0].items.size() == 1 && instruction_.operands[1].bits < 11;
  }

  std::string ClearTf32() const {
    // Its offset may be an expression that binds less tightly than a sum.
    const Operand& address = instruction_.operands[0].items[0];
    const std::string written = Written(address.text);
    return Cat(Written(instruction_.text), " ", Guard(), "red", Says("global") ? ".global" : "",
               Says("shared::cta") ? ".shared" : "", ".and.b32 [",
               written.substr(0, written.find('+')), "+", static_cast<int64_t>(address.bits + 8),
               "], 0xfffeffff;");
  }

  // The op of a 64-bit atomic that ptxas expands, or nothing.
  std::string ExpandedOp() const {
    for (const char* op : {"and", "or", "xor", "min", "max"}) {
      for (const char* type : {"b64", "u64", "s64"}) {
        if (Says(op) && Says(type)) return Cat(op, ".", type);
      }
    }
    return "";
  }

  bool IsWideAtomicInCluster() const {
    return (Says("atom") || Says("red")) && !Says("global") && !ExpandedOp().empty() &&
           instruction_.operands.size() == (Says("atom") ? 3 : 2);
  }

  std::string SwapInLoop() const {
    const size_t address = instruction_.operands.size() - 2;
    const bool shared = Contains(instruction_.opcode, ".shared");
    const std::string result = address == 0 ? "_" : OperandText(0);
    const std::string loop = absl::Substitute(
        "mov.b64 $0_seen, 0; $0_loop: mov.b64 $0_old, $0_seen; $1 $0_new, $0_old, $2; "
        "atom$3.cas.b64 $0_seen, $4, $0_old, $0_new; setp.ne.b64 $0_again, $0_seen, $0_old; "
        "@$0_again bra $0_loop;",
        name_, ExpandedOp(), OperandText(address + 1), shared ? ".shared::cluster" : "",
        OperandText(address));
    return absl::Substitute(
        "{ .reg .b64 $0_seen, $0_old, $0_new; .reg .pred $0_again; $1 }", name_,
        Branching(result.starts_with("_") ? loop
                                          : Cat(loop, " mov.b64 ", result, ", ", name_, "_old;")));
  }

  std::string_view text_;
  const Function& function_;
  const Instruction& instruction_;
  std::string name_;
};

}  // namespace

absl::StatusOr<std::string> Respell(const std::string& ptx, const Respelling& how) {
  ASSIGN_OR_RETURN(const Module module, ReadModule(ptx));
  std::string result;
  size_t copied = 0;
  int number = 0;
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.instructions) {
      Append(result, ptx.substr(copied, instruction.text.begin - copied),
             Respeller(ptx, function, instruction, number++).Write(how));
      copied = instruction.text.end;
    }
  }
  return result + ptx.substr(copied);
}

absl::StatusOr<std::string> KernelAlone(const std::string& ptx, const std::string& kernel) {
  ASSIGN_OR_RETURN(const PtxText text, PtxText::Read(ptx));
  absl::flat_hash_set<std::string_view> others;
  for (const Function& function : text.module().functions) {
    if (function.is_kernel && function.name != kernel) others.insert(function.name);
  }
  Edit edit;
  for (const Piece& piece : text.module().pieces) {
    if (!piece.names.empty() && others.contains(piece.names[0])) edit.push_back({piece.text});
  }
  return text.With(std::move(edit));
}

}  // namespace warpsmith::ptx
