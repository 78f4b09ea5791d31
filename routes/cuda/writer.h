// The lines of one CUDA C++ kernel while it is written.
#pragma once

#include <array>
#include <string>

#include "routes/cuda/values.h"
#include "routes/print/functions.h"
#include "routes/print/source_writer.h"

namespace warpsmith::routes {

// What the kernel and its device functions share while they are written.
struct CudaModule {
  ir::Build build;
  DeviceFunctions functions = {};
  std::string declarations = {};
  std::array<std::string, 2> units = {};
};

class CudaWriter : public SourceWriter {
 public:
  CudaWriter(const ir::Program& program, CudaModule& module)
      : SourceWriter(program, 2), module_(module) {}

  CudaModule& module() const { return module_; }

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

  void DeclareZeroed(int variable) {
    const ir::Variable& declared = program().variables[variable];
    Line(CudaType(declared.type), " v", variable,
         declared.size > 1 ? Cat("[", declared.size, "]") : "", " = {};");
  }

  // If present, the constants of ops go here, and the code reads them from `constants`.
  std::optional<std::vector<uint64_t>> constants;
  std::vector<std::string> loops;  // The labels of those that are open, and have any.

 private:
  std::string RemainderText(int variable, int count) const override {
    return Cat("int(v", variable, " % ", count, "u)");
  }

  CudaModule& module_;
  int labels_ = 0;
};

void EmitCudaBlock(CudaWriter& writer, std::span<const ir::Statement> block, int depth);
void EmitCudaCall(CudaWriter& writer, const ir::CallStmt& call);
void EmitCudaAccess(CudaWriter& writer, const ir::Statement& statement);
void EmitCudaRecast(CudaWriter& writer, const ir::RecastStmt& recast, ir::RecastStyle style);

}  // namespace warpsmith::routes
