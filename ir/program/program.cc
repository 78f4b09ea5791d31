#include "ir/program/program.h"

#include <functional>
#include <numeric>

namespace warpsmith {

int Statement::elements() const {
  return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies<>());
}

int Program::AddVariable(Type type, int size, Variable::Role role) {
  variables.push_back({VariableType(type), size, role});
  return static_cast<int>(variables.size()) - 1;
}

int Program::AccessBytes(const Statement& access) const {
  return access.elements() * SizeOf(Of(access.accessed()).type);
}

int Program::RecastSources(const Statement& recast) const {
  return recast.elements() * Bits(Of(recast.target).type) / Bits(Of(recast.sources[0]).type);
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

int CountOperations(const Case& test) {
  int count = CountOperations(test.program);
  for (const Program& neighbour : test.neighbours) count += 1 + CountOperations(neighbour);
  return count;
}

int CountOperations(const Program& program) {
  int count = 0;
  ForEachStatement(program.body, [&](const Statement& statement) {
    count += statement.kind == Statement::kApply ? statement.elements() : 1;
  });
  return count;
}

}  // namespace warpsmith
