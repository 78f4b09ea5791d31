// PTX as it was read, with names resolved but instructions not yet understood.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "ir/bits.h"
#include "ir/type.h"

namespace warpsmith::ptx {

enum class StateSpace : uint8_t { kGeneric, kGlobal, kConst, kShared, kLocal, kParam };

// A variable in memory, or a parameter.
struct Symbol {
  std::string name;
  StateSpace space = StateSpace::kGlobal;
  int64_t bytes = 0;  // 0 for an array of open size, such as dynamic shared memory.
  int alignment = 1;
  Bytes initial;
  Type type = Type::kB8;
  bool is_pointer = false;  // A parameter with .ptr.
  bool unknown_initial =
      false;             // It starts out with addresses, or what else the reader cannot work out.
  int in_register = -1;  // For a .reg parameter, into Function::register_bits.
};

// A stretch of the module's text.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

struct Operand {
  enum Kind : uint8_t {
    kRegister,  // `index` into Function::register_bits
    kSymbol,    // `index` into Module::symbols
    kLabel,     // `index` into Function::labels
    kInteger,
    kFloat32,
    kFloat64,
    kName,     // A special register, a function, or the sink "_".
    kList,     // {a, b}, (a, b) or a|b
    kAddress,  // [items]
  };

  Kind kind = kName;
  int index = 0;
  uint64_t bits = 0;  // Of a literal, or the offset from a register or symbol.
  bool negated = false;
  std::string name = {};
  std::vector<Operand> items = {};
  Span text = {};  // Not of a label, or of the sides of a|b.
};

// A place in the source that the PTX was compiled from. Both are 0 if it is not known.
struct SourcePosition {
  int file = 0;  // See Module::FileName.
  int line = 0;
};

struct Instruction {
  std::string opcode;          // With its modifiers and types.
  std::vector<Operand> guard;  // None or one.
  std::vector<Operand> operands;
  int line = 0;
  Span text;                   // With its guard and semicolon.
  SourcePosition source = {};  // From the last .loc before it in its function.

  std::string_view mnemonic() const { return std::string_view(opcode).substr(0, opcode.find('.')); }
};

struct Label {
  int instruction = -1;
  std::vector<Operand> targets = {};  // For .branchtargets.
};

struct Function {
  std::string name;
  bool is_kernel = false;
  std::vector<int> parameters;  // Into Module::symbols, as are `results`.
  std::vector<int> results;
  std::vector<int> required_threads;  // From .reqntid.
  std::vector<int> most_threads;      // From .maxntid.
  std::vector<int> required_cluster;  // From .reqnctapercluster.
  std::vector<int> register_bits;
  std::vector<Label> labels;
  std::vector<Instruction> instructions;
  int unit = 0;  // Each .version starts another.
};

// Text other than instructions that a kernel may do without.
struct Piece {
  // That it declares; "%r<" for a range of registers. Debug directives and empty scopes have none.
  std::vector<std::string> names;
  Span text;
};

struct Module {
  int version = 0;  // 84 for 8.4.
  std::string target;
  Span version_text;
  Span target_text;
  std::vector<Symbol> symbols;
  std::vector<Function> functions;  // Only those with a body.
  absl::flat_hash_map<std::string, std::vector<size_t>> functions_by_name;
  std::vector<Piece> pieces;
  absl::flat_hash_map<std::pair<int, int>, std::string> files;  // From .file, by unit and number.

  // Empty if no .file of that unit has the number.
  std::string_view FileName(int file, int unit = 0) const;
  // Of several with that name, the one in `unit`.
  const Function* Find(std::string_view name, int unit = 0) const;
  // With an empty `name`, the only kernel.
  absl::StatusOr<const Function*> FindKernel(std::string_view name) const;
};

// Visits an operand and all that is nested in it.
template <typename Visitor>
void ForEachOperand(const Operand& operand, const Visitor& visit) {
  visit(operand);
  for (const Operand& item : operand.items) ForEachOperand(item, visit);
}

// An error names its line. It is Unimplemented for valid PTX that the reader does not know.
absl::StatusOr<Module> ReadModule(std::string_view text);

}  // namespace warpsmith::ptx
