#include "generators/emit/cute_writer.h"

#include "absl/strings/str_join.h"

namespace warpsmith {

std::string CuteWriter::IndexText(const Index& index) const {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, " + ") : "",
             index.step != 1 ? Cat(index.step, " * ") : "", "index(", ElementText({index.variable}),
             ", ", index.count, ")");
}

std::string CuteWriter::ElementText(const Operand& view,
                                    const std::vector<std::string>& position) const {
  if (!IsTensor(view.variable)) return Cat("v", view.variable);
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
  return Cat("v", view.variable, "[", absl::StrJoin(terms, " + "), "]");
}

std::string CuteTuple(const std::vector<int>& numbers) {
  return Cat("(", absl::StrJoin(numbers, ", "), numbers.size() == 1 ? ",)" : ")");
}

std::string CuteConstant(Type type, uint64_t bits) {
  return Cat("constant(", CuteType(type), ", ", bits < 256 ? Cat(bits) : Cat("0x", absl::Hex(bits)),
             ")");
}

std::string CuteBitCast(const std::string& value, Type from, Type to) {
  return CuteType(from) == CuteType(to) ? value : Cat("bitcast(", value, ", ", CuteType(to), ")");
}

}  // namespace warpsmith
