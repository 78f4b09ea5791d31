#include "routes/print/subscript.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "support/text.h"

namespace warpsmith::routes {

std::string SubscriptOf(const ir::Operand& view, const std::vector<std::string>& position,
                        const std::function<std::string(const ir::Index&)>& index_text) {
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
  if (start != ir::Index{} || terms.empty()) terms.insert(terms.begin(), index_text(start));
  return absl::StrReplaceAll(absl::StrJoin(terms, " + "), {{"+ -", "- "}});
}

}  // namespace warpsmith::routes
