// The operands of an instruction.
#pragma once

#include <string_view>
#include <vector>

#include "ptx/module.h"
#include "ptx/scopes.h"
#include "support/scanner.h"

namespace warpsmith::ptx {

class OperandReader {
 public:
  // `function` is the one that is being read.
  OperandReader(Scanner& in, Scopes& scopes, Module& module, Function& function)
      : in_(in), scopes_(scopes), module_(module), function_(function) {}

  // After the @.
  std::span<const Operand> ReadGuard();
  // Up to the semicolon.
  std::span<const Operand> ReadOperands(std::string_view mnemonic);
  // After .branchtargets, up to the semicolon.
  std::span<const Operand> ReadBranchTargets();

 private:
  Operand LabelNamed(std::string_view name);
  Operand Read(int depth);
  Operand ReadBare(int depth);
  Operand ReadList(Operand::Kind kind, std::string_view closer, int depth);
  Operand ReadNamed(int depth);
  Operand ReadSelected(std::string_view name, const Operand& whole);
  Operand ReadElement(Operand array, int depth);
  Operand Unsupported(std::string_view name, const Operand& inner);
  // Moves the operands from `first` on into the module.
  std::span<const Operand> KeepFrom(size_t first);

  Scanner& in_;
  Scopes& scopes_;
  Module& module_;
  Function& function_;
  std::string_view mnemonic_;
  std::vector<Operand> pending_;  // Of the lists that are still open.
};

}  // namespace warpsmith::ptx
