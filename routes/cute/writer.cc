#include "routes/cute/writer.h"

#include "absl/strings/str_join.h"
#include "routes/print/subscript.h"

namespace warpsmith::routes {

std::string CuteWriter::IndexText(const ir::Index& index) const {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, " + ") : "",
             index.step != 1 ? Cat(index.step, " * ") : "", "index(", ElementText({index.variable}),
             ", ", index.count, ")");
}

std::string CuteWriter::ElementText(const ir::Operand& view,
                                    const std::vector<std::string>& position) const {
  if (!IsTensor(view.variable)) return Cat("v", view.variable);
  const auto index_text = [&](const ir::Index& index) { return IndexText(index); };
  return Cat("v", view.variable, "[", SubscriptOf(view, position, index_text), "]");
}

std::string CuteTuple(const std::vector<int>& numbers) {
  return Cat("(", absl::StrJoin(numbers, ", "), numbers.size() == 1 ? ",)" : ")");
}

std::string CuteConstant(ir::Type type, uint64_t bits) {
  return Cat("constant(", CuteType(type), ", ", bits < 256 ? Cat(bits) : Cat("0x", absl::Hex(bits)),
             ")");
}

std::string CuteBitCast(const std::string& value, ir::Type from, ir::Type to) {
  return CuteType(from) == CuteType(to) ? value : Cat("bitcast(", value, ", ", CuteType(to), ")");
}

}  // namespace warpsmith::routes
