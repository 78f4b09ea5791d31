#include "routes/cuda/writer.h"

#include "routes/cuda/values.h"
#include "routes/print/subscript.h"

namespace warpsmith::routes {

std::string CudaWriter::IndexText(const ir::Index& index) {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, " + ") : "",
             index.step != 1 ? Cat(index.step, " * ") : "", "int(v", index.variable, " % ",
             index.count, "u)");
}

void CudaWriter::DeclareZeroed(int variable) {
  const ir::Variable& declared = program_.variables[variable];
  Line(CudaType(declared.type), " v", variable,
       declared.size > 1 ? Cat("[", declared.size, "]") : "", " = {};");
}

std::string CudaWriter::ElementText(const ir::Operand& view,
                                    const std::vector<std::string>& position) const {
  if (program_.Of(view).size == 1) return Cat("v", view.variable);
  return Cat("v", view.variable, "[", SubscriptOf(view, position, IndexText), "]");
}

}  // namespace warpsmith::routes
