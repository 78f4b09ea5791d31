#include "ir/program/operand.h"

#include <functional>
#include <numeric>

namespace warpsmith::ir {

int ElementsIn(const std::vector<int>& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies<>());
}

int ElementAt(const Operand& operand, const std::vector<int>& shape, int step) {
  int element = operand.start.offset;
  for (size_t dimension = operand.strides.size(); dimension-- > 0;) {
    // The outermost dimension does not wrap: the source of a recast may be longer than the shape.
    element += operand.strides[dimension] * (dimension == 0 ? step : step % shape[dimension]);
    step /= shape[dimension];
  }
  return element;
}

Operand ElementOf(Operand view, const std::vector<int>& shape, int step) {
  view.start.offset = ElementAt(view, shape, step);
  view.strides.clear();
  return view;
}

}  // namespace warpsmith::ir
