#include "generators/emit/cuda_writer.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "generators/emit/cuda_values.h"

namespace warpsmith {

std::string CudaWriter::IndexText(const Index& index) {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, " + ") : "",
             index.step != 1 ? Cat(index.step, " * ") : "", "int(v", index.variable, " % ",
             index.count, "u)");
}

void CudaWriter::DeclareZeroed(int variable) {
  const Variable& declared = program_.variables[variable];
  Line(CudaType(declared.type), " v", variable,
       declared.size > 1 ? Cat("[", declared.size, "]") : "", " = {};");
}

std::string CudaWriter::ElementText(const Operand& view,
                                    const std::vector<std::string>& position) const {
  if (program_.Of(view).size == 1) return Cat("v", view.variable);
  Index start = view.start;
  std::vector<std::string> terms;
  for (size_t i = 0; i < view.strides.size() && i < position.size(); ++i) {
    const int stride = view.strides[i];
    if (const auto number = ParseUnsigned(position[i])) {
      start.offset += stride * static_cast<int>(*number);
    } else if (stride != 0) {
      terms.push_back(stride == 1 ? position[i] : Cat(stride, " * ", position[i]));
    }
  }
  if (start != Index{} || terms.empty()) terms.insert(terms.begin(), IndexText(start));
  return Cat("v", view.variable, "[",
             absl::StrReplaceAll(absl::StrJoin(terms, " + "), {{"+ -", "- "}}), "]");
}

}  // namespace warpsmith
