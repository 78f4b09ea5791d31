// A lowered program while it is written.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "generators/lower/lower.h"
#include "ir/program/style.h"
#include "support/text.h"

namespace warpsmith {

// One instruction in each language, with its operands written by Ref and its result as $d.
struct InstructionText {
  std::string ptx;
  std::string cuda = {};       // With none, C++ holds the PTX inline.
  std::string library = {};    // In libcu++.
  std::string atom_call = {};  // As in Instruction, as is the next.
  bool stays_ptx = false;
};

// A scalar variable or a constant, for an InstructionText.
std::string Ref(const Operand& value);
// The same for a shared address, as a C++ pointer to `type`.
std::string SharedPointer(std::string_view type, const Operand& address);

inline Operand Number(int64_t value) { return Operand::Constant(value & LowMask(32)); }

// Each call that gives an Operand may add statements, so never nest two in one argument list.
class Code {
 public:
  using Writing = std::function<void()>;

  Code(const Program& source, const Build& build, const std::string& kernel_name,
       const TmaAtoms* atoms);

  const Program& source() const { return source_; }
  const Build& build() const { return build_; }
  const TmaAtoms* atoms() const { return atoms_; }
  Lowered& lowered() { return lowered_; }
  const std::string& NameOf(Binding::Kind kind, int tensor) const;
  // The choices of spelling that follow are this statement's.
  void Follow(const Statement& statement);
  SyncStyle sync_style() const { return {style_}; }
  MapStyle map_style() const { return {style_}; }
  bool uses_library() const { return library_; }
  // Whether every libcu++ wraps multicast and tensormap.replace for this target. Later targets have
  // the instructions, but the wrappers of the releases that brought them do not link.
  bool library_knows_target() const { return build_.arch.name() == "sm_90a"; }

  void Append(Statement statement) { blocks_.back().push_back(std::move(statement)); }
  Block Collect(const Writing& write);

  Operand Fresh(Type type, int size = 1) { return {lowered_.program.AddVariable(type, size)}; }
  Operand Thread() { return Special(Variable::kThreadId); }
  Operand BlockNumber() { return source_.blocks == 1 ? Number(0) : Special(Variable::kBlockId); }
  Operand RankInCluster();
  Operand Compute(std::string_view op, std::vector<Operand> sources);
  void Assign(const Operand& target, std::string_view op, std::vector<Operand> sources);
  // On 32 bits, with constants folded.
  Operand MultiplyAdd(const Operand& a, int factor, const Operand& b);
  Operand Add(const Operand& a, const Operand& b) { return MultiplyAdd(a, 1, b); }
  Operand Quotient(const Operand& a, int divisor);
  Operand Remainder(const Operand& a, int divisor);
  Operand ValueOf(const Index& index);

  void Do(const InstructionText& spelling) { Issue(spelling, {}); }
  Operand Ask(Type result, const InstructionText& spelling);
  void Run(Instruction instruction, const Operand& target, std::vector<Operand> sources);

  void If(const Operand& predicate, const Writing& then, const Writing& otherwise = [] {});
  // The same, by a guard on each instruction where the style says so. `then` sets no variable that
  // is read after it.
  void Guarded(const Operand& predicate, const Writing& then);
  void Loop(const Index& trips, int style, const std::function<void(const Operand& pass)>& body);

  // The address of a parameter's or module variable's data.
  Operand Pointer(Binding::Kind kind, int tensor);
  Operand TileAddress(int tile);
  int StageBytes(int tile) const;
  // Where the stage that threads now see starts in its tile.
  const Operand& Stage(int tile) const { return stages_[tile]; }

 private:
  Operand Special(Variable::Role role);
  void Issue(const InstructionText& spelling, const Operand& target);

  const Program& source_;
  Build build_;
  const TmaAtoms* atoms_;
  std::vector<Binding> bindings_;
  Lowered lowered_;
  std::vector<Block> blocks_;
  std::vector<Operand> stages_;
  int style_ = 0;
  bool library_ = false;
};

}  // namespace warpsmith
