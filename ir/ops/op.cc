#include "ir/ops/op.h"

namespace warpsmith::ir {

bool Op::Says(std::string_view modifier) const {
  for (size_t dot = name.find('.'); dot != std::string::npos;) {
    const size_t start = dot + 1;
    dot = name.find('.', start);
    if (std::string_view(name).substr(start, dot - start) == modifier) return true;
  }
  return false;
}

}  // namespace warpsmith::ir
