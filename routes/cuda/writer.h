// The lines of one CUDA C++ kernel while it is written.
#pragma once

#include <array>
#include <string>

#include "ir/program/program.h"
#include "routes/print/functions.h"
#include "support/text.h"

namespace warpsmith::routes {

// What the kernel and its device functions share while they are written.
struct CudaModule {
  ir::Build build;
  DeviceFunctions functions = {};
  std::string declarations = {};
  std::array<std::string, 2> units = {};
};

class CudaWriter {
 public:
  CudaWriter(const ir::Program& program, CudaModule& module) : program_(program), module_(module) {}

  const ir::Program& program() const { return program_; }
  CudaModule& module() const { return module_; }
  const std::string& text() const { return text_; }

  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    Append(text_, std::string(2 * depth_, ' '), pieces..., "\n");
  }
  // A line that ends in an opening brace.
  template <typename... Pieces>
  void Open(const Pieces&... pieces) {
    Line(pieces..., "{");
    ++depth_;
  }
  void Close() {
    --depth_;
    Line("}");
  }
  void Else() {
    --depth_;
    Open("} else ");
  }

  std::string NewLabel() { return Cat("loop", labels_++); }

  static std::string IndexText(const ir::Index& index);
  // An element of `view`, given a C++ expression for the position in each dimension.
  std::string ElementText(const ir::Operand& view,
                          const std::vector<std::string>& position = {}) const;

  void DeclareZeroed(int variable);

  // If present, the constants of ops go here, and the code reads them from `constants`.
  std::optional<std::vector<uint64_t>> constants;
  std::vector<std::string> loops;  // The labels of those that are open, and have any.

 private:
  const ir::Program& program_;
  CudaModule& module_;
  std::string text_;
  size_t depth_ = 0;
  int labels_ = 0;
};

void EmitCudaBlock(CudaWriter& writer, std::span<const ir::Statement> block, int depth);
void EmitCudaCall(CudaWriter& writer, const ir::CallStmt& call);
void EmitCudaAccess(CudaWriter& writer, const ir::Statement& statement);
void EmitCudaRecast(CudaWriter& writer, const ir::RecastStmt& recast, ir::RecastStyle style);

}  // namespace warpsmith::routes
