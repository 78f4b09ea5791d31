// Changes to PTX as text, so that all that they do not touch stays as its author wrote it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ptx/module.h"

namespace warpsmith::ptx {

struct Replacement {
  Span span;
  std::string text = {};
};
using Edit = std::vector<Replacement>;

class PtxText {
 public:
  struct Line {
    const Function* function;
    const Instruction* instruction;
  };

  static absl::StatusOr<PtxText> Read(std::string text);
  PtxText(PtxText&&) = default;
  PtxText& operator=(PtxText&&) = default;

  const std::string& text() const { return text_; }
  const Module& module() const { return module_; }
  // Every instruction but the ret that ends a function.
  const std::vector<Line>& lines() const { return lines_; }
  std::string TextOf(const Span& span) const { return std::string(span.In(text_)); }
  // Lower is simpler: first by instructions, then by the registers that they name, then by length.
  std::vector<int64_t> Cost() const;

  // Of replacements that overlap, the outer one holds.
  std::string With(Edit edit) const;

  // What becomes of a register that a cut leaves with no writer.
  enum class Orphans : uint8_t { kTakeASource, kZero, kOne };
  Edit Cut(size_t first, size_t end, Orphans orphans) const;
  Edit DeadCode() const;
  // Declarations, labels and functions that nothing names, other kernels, and empty scopes.
  Edit Unused(const std::string& kernel) const;
  Edit DebugDirectives() const;
  Edit Comments() const;

 private:
  PtxText() = default;

  std::string text_;
  Module module_;
  std::vector<Line> lines_;
};

// Whether its first operand is what it writes.
bool WritesRegisters(const Instruction& instruction);
// Whether that is all that it does.
bool OnlyWritesRegisters(const Instruction& instruction);

}  // namespace warpsmith::ptx
