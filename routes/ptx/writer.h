// The registers, labels and lines of one PTX kernel while it is written.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/program/program.h"
#include "routes/print/functions.h"
#include "support/text.h"

namespace warpsmith::routes {

// An 8-bit value lives in a 16-bit register, whose high byte may hold anything.
constexpr int RegisterBits(int bits) { return bits == 8 ? 16 : bits; }

// "pred", "b16", "b32" or "b64".
std::string RegisterType(int bits);

std::string PtxLiteral(ir::Type type, uint64_t bits);

// What the kernel and its device functions share while they are written.
struct PtxModule {
  ir::Build build;
  bool is_reference = false;
  DeviceFunctions functions = {};
  std::array<std::string, 2> declarations = {};  // For each unit, of the other's functions.
  std::array<std::string, 2> units = {};
};

class PtxWriter {
 public:
  using Element = std::pair<int, int>;  // Variable and position.

  PtxWriter(const ir::Program& program, PtxModule& module) : program_(program), module_(module) {}

  const ir::Program& program() const { return program_; }
  PtxModule& module() const { return module_; }

  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    Append(body_, "    ", pieces..., ";\n");
  }
  // The same under the statement's guard.
  template <typename... Pieces>
  void Guarded(const Pieces&... pieces) {
    Line(guard_.empty() ? "" : Cat("@", guard_, " "), pieces...);
  }
  std::string NewLabel() { return Cat("L", labels_++); }
  void Label(const std::string& label) { Append(body_, label, ":\n"); }
  std::string Temporary(int bits);

  void BeginStatement(const ir::Guard* guard = nullptr);
  // The statement's guard as "%p" or "!%p", or its opposite.
  std::string Predicate(bool opposite = false) const;

  // A register that holds `index`, less its offset.
  std::string IndexRegister(const ir::Index& index);
  // A register that holds one element of `view`. `element` is as ElementAt gives it.
  std::string Read(const ir::Operand& view, int element);
  // A register to write that element in, which must then be passed to Commit.
  std::string Destination(const ir::Operand& view, int element);
  void Commit(const ir::Operand& view, int element, const std::string& destination);

  // The elements that are written on every path to here. Others get their zero if they are read.
  std::set<Element> assigned;

  // Declarations and zeros, then the lines. A device function declares only what it uses.
  std::string Finish(const DeviceFunction* function = nullptr) const;

 private:
  std::string Register(Element element) const;
  std::string ReadRegister(Element element);
  std::string LocalAddress(const ir::Operand& view, int element);
  std::string Chooses(const ir::Index& index, int choice);
  bool IsPlain(const ir::Operand& view) const;

  const ir::Program& program_;
  PtxModule& module_;
  std::string body_;
  std::string guard_;
  std::map<int, int> temporaries_;  // How many of each width.
  int labels_ = 0;
  std::set<Element> need_zero_;
  std::vector<std::pair<ir::Index, std::string>> index_registers_;  // Of the current statement.
};

void EmitPtxBody(PtxWriter& writer, const ir::Block& body);
void EmitPtxCall(PtxWriter& writer, const ir::CallStmt& call, bool guarded);
// Apply, recast, load, store and instruction.
void EmitPtxData(PtxWriter& writer, const ir::Statement& statement);

}  // namespace warpsmith::routes
