// The definitions that a generated source starts with.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::routes {

// The helpers in `file` that `code` needs, and those that they need. A helper may use only those
// before it.
//
// Each begins at a comment, above its first line or at the end of that, which ends in
// "Always needed." or in "Needed by: " and the words that show its use. The blank lines above are
// part of the helper. That comment is not, and nor is what stands before the first helper.
std::string HelpersOf(std::string_view code, std::string_view file);

}  // namespace warpsmith::routes
