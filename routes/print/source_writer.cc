#include "routes/print/source_writer.h"

#include <map>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ptx/template.h"
#include "routes/ptx/writer.h"

namespace warpsmith::routes {

std::string SourceWriter::IndexText(const ir::Index& index) const {
  if (!index.dynamic()) return Cat(index.offset);
  return Cat(index.offset != 0 ? Cat(index.offset, " + ") : "",
             index.step != 1 ? Cat(index.step, " * ") : "",
             RemainderText(index.variable, index.count));
}

std::string SourceWriter::ElementText(const ir::Operand& view,
                                      const std::vector<std::string>& position) const {
  if (!IsTensor(view.variable)) return Cat("v", view.variable);
  ir::Index start = view.start;
  std::vector<std::string> terms;
  for (size_t i = 0; i < view.strides.size() && i < position.size(); ++i) {
    const int stride = view.strides[i];
    if (const auto number = ParseUnsigned(position[i])) {
      start.offset += stride * static_cast<int>(*number);
    } else if (stride != 0) {
      terms.push_back(stride == 1 ? position[i] : Cat(stride, " * ", position[i]));
    }
  }
  if (start != ir::Index{} || terms.empty()) terms.insert(terms.begin(), IndexText(start));
  const std::string sum = absl::StrReplaceAll(absl::StrJoin(terms, " + "), {{"+ -", "- "}});
  return Cat("v", view.variable, "[", sum, "]");
}

std::string WithOperands(std::string_view spelling, const std::vector<std::string>& operands) {
  std::map<std::string, std::string> by_mark;
  for (size_t i = 0; i < operands.size(); ++i) by_mark[Cat("$", i)] = operands[i];
  return absl::StrReplaceAll(ForAbseil(spelling), by_mark);
}

std::string InlinePtx::Temporary(int bits) {
  std::string name = Cat("t", temporaries_++);
  Append(before_, ".reg .", RegisterType(bits), " ", name, "; ");
  return name;
}

std::string InlinePtx::ToPredicate(const std::string& operand) {
  std::string predicate = Temporary(1);
  Append(before_, "setp.ne.u32 ", predicate, ", ", operand, ", 0; ");
  return predicate;
}

std::string InlinePtx::CopyOf(const std::string& operand, int bits) {
  std::string copy = Temporary(bits);
  Append(before_, "mov.b", bits, " ", copy, ", ", operand, "; ");
  return copy;
}

std::string InlinePtx::Destination(const std::string& operand, bool is_predicate) {
  if (!is_predicate) return operand;
  std::string predicate = Temporary(1);
  after_ = Cat(" selp.u32 ", operand, ", 1, 0, ", predicate, ";");
  return predicate;
}

std::string InlinePtx::Finish(const std::string& ptx, const std::string& destination,
                              const std::vector<std::string>& operands) {
  const std::vector<std::string> lines =
      ptx::FillPtxTemplate(ptx, destination, operands, [&](int bits) { return Temporary(bits); });
  const std::string code = Cat(before_, absl::StrJoin(lines, "; "), ";", after_);
  return Cat("\"", temporaries_ > 0 ? Cat("{ ", code, " }") : code, "\"");
}

}  // namespace warpsmith::routes
