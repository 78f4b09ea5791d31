// The lines of one CUDA C++ kernel while it is written.
#pragma once

#include <string>

#include "ir/program.h"
#include "ir/text.h"

namespace warpsmith {

class CudaWriter {
 public:
  explicit CudaWriter(const Program& program) : program_(program) {}

  const Program& program() const { return program_; }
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

  static std::string IndexText(const Index& index);
  // An element of `view`, given a C++ expression for the position in each dimension.
  std::string ElementText(const Operand& view, const std::vector<std::string>& position = {}) const;

 private:
  const Program& program_;
  std::string text_;
  size_t depth_ = 0;
};

void EmitCudaAccess(CudaWriter& writer, const Statement& access);
void EmitCudaRecast(CudaWriter& writer, const Statement& recast);

}  // namespace warpsmith
