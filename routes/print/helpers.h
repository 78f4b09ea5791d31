// The definitions that a generated source starts with.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace warpsmith {

struct Helper {
  std::string_view needed_by;  // Text that shows its use.
  std::string_view definition;
};

// Those that `code` needs, and what they need. A helper may use only those before it.
std::string HelpersOf(std::string_view code, std::span<const Helper> helpers);

}  // namespace warpsmith
