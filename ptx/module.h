// PTX as it was read, with names resolved but instructions not yet understood.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "ir/numeric/type.h"
#include "support/bits.h"

namespace warpsmith::ptx {

enum class StateSpace : uint8_t { kGeneric, kGlobal, kConst, kShared, kLocal, kParam };

// A place among a variable's initial bytes that holds some bytes of another's address.
struct InitialAddress {
  size_t at = 0;
  int symbol = 0;  // Into Module::symbols.
  uint64_t offset = 0;
  int first_byte = 0;
  int bytes = 8;
  std::string function = {};  // If it is the address of this, and not of `symbol`.
};

// A variable in memory, or a parameter.
struct Symbol {
  std::string name;
  StateSpace space = StateSpace::kGlobal;
  int64_t bytes = 0;  // 0 for an array of open size, such as dynamic shared memory.
  int alignment = 1;
  Bytes initial;
  ir::Type type = ir::Type::kB8;
  bool is_pointer = false;       // A parameter with .ptr.
  bool unknown_initial = false;  // It is defined elsewhere.
  int in_register = -1;          // For a .reg parameter, into Function::register_bits.
  int index_scale = 0;           // The bytes from a[0] to a[1]; 0 for vectors.
  std::vector<InitialAddress> addresses = {};  // `initial` has zeros there.
};

// A stretch of the module's text.
struct Span {
  Span() = default;
  Span(size_t first, size_t last)
      : begin(static_cast<uint32_t>(first)), end(static_cast<uint32_t>(last)) {}

  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }

  uint32_t begin = 0;
  uint32_t end = 0;
};

// Here and below, views and spans point into Module::pool.
struct Operand {
  enum Kind : uint8_t {
    kRegister,  // `index` into Function::register_bits
    kSymbol,    // `index` into Module::symbols. For a[%r], the one item is %r.
    kLabel,     // `index` into Function::labels
    kInteger,
    kFloat32,
    kFloat64,
    // A special register, a function or the sink "_". Also a form that the emulator lacks, such as
    // %r.b0, whose one item is what it is made of.
    kName,
    kList,     // {a, b}, (a, b), a|b or a vector register
    kAddress,  // [items]
  };

  Kind kind = kName;
  bool negated = false;
  int index = 0;
  uint64_t bits = 0;  // Of a literal, or the offset from a register, symbol or name.
  std::string_view name = {};
  std::span<const Operand> items = {};
  Span text = {};  // Empty for what has none of its own, as the lanes of a vector register.

  // What is added to a register's value, or to a special register's.
  uint64_t offset() const { return kind == kRegister || kind == kName ? bits : 0; }
};

// A place in the source that the PTX was compiled from. Both are 0 if it is not known.
struct SourcePosition {
  int file = 0;  // See Module::FileName.
  int line = 0;
};

struct Instruction {
  std::string_view opcode = {};         // With its modifiers and types.
  std::span<const Operand> guard = {};  // None or one.
  std::span<const Operand> operands = {};
  int line = 0;
  Span text = {};              // With its guard and semicolon.
  SourcePosition source = {};  // From the last .loc before it in its function.
  // Of a load, a bit for each byte that .pragma "used_bytes_mask" says nothing needs.
  uint32_t unused_bytes = 0;

  std::string_view mnemonic() const { return opcode.substr(0, opcode.find('.')); }
};

struct Label {
  int instruction = -1;
  std::span<const Operand> targets = {};  // For .branchtargets.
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
  std::span<const std::string_view> names;
  Span text;
};

// Holds the many small strings and lists of a module, with no allocation or header for each.
// What it gives stays where it is for as long as the pool lives.
class Pool {
 public:
  template <typename T>
  std::span<const T> Keep(std::span<const T> values) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (values.empty()) return {};
    T* kept = static_cast<T*>(memory_.allocate(values.size_bytes(), alignof(T)));
    std::uninitialized_copy(values.begin(), values.end(), kept);
    return {kept, values.size()};
  }
  template <typename T>
  std::span<const T> KeepOne(const T& value) {
    return Keep(std::span(&value, 1));
  }
  std::string_view Keep(std::string_view text) { return {Keep<char>(text).data(), text.size()}; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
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
  std::shared_ptr<Pool> pool = std::make_shared<Pool>();

  // Empty if no .file of that unit has the number.
  std::string_view FileName(int file, int unit = 0) const;
  // Of several with that name, the one in `unit`.
  const Function* Find(std::string_view name, int unit = 0) const;
  // The one of that name, or else those of that name in C++, or else those that have it as a part,
  // mangled or not. With an empty `name`, all.
  std::vector<const Function*> KernelsNamed(std::string_view name) const;
  // The only one of those. If there are several, the error is one that IsAmbiguous.
  absl::StatusOr<const Function*> FindKernel(std::string_view name) const;
};

// As C++ writes it, or unchanged if it is not mangled.
std::string Demangled(const std::string& name);
bool HasPart(const std::string& name, std::string_view part);
// An error for a name that fits all of `kernels`.
absl::Status Ambiguous(std::string_view name, const std::vector<std::string>& kernels);
bool IsAmbiguous(const absl::Status& error);
inline constexpr std::string_view kNoKernel = "there is no kernel (.entry) in it";

// 0 for ".x" or ".r", up to 3 for ".w" or ".a".
std::optional<int> LaneOfSelector(std::string_view selector);

// Visits an operand and all that is nested in it.
template <typename Visitor>
void ForEachOperand(const Operand& operand, const Visitor& visit) {
  visit(operand);
  for (const Operand& item : operand.items) ForEachOperand(item, visit);
}

// An error names its line. It is Unimplemented for valid PTX that the reader does not know.
absl::StatusOr<Module> ReadModule(std::string_view text);

}  // namespace warpsmith::ptx
