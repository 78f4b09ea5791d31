#include "routes/print/helpers.h"

#include <ranges>

namespace warpsmith {

std::string HelpersOf(std::string_view code, std::span<const Helper> helpers) {
  std::string_view last;
  std::string prelude;
  for (const Helper& helper : std::views::reverse(helpers)) {
    const bool needed = code.find(helper.needed_by) != std::string::npos ||
                        prelude.find(helper.needed_by) != std::string::npos;
    if (!needed || helper.definition == last) continue;
    last = helper.definition;
    prelude.insert(0, helper.definition);
  }
  return prelude;
}

}  // namespace warpsmith
