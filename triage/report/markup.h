#pragma once

#include <string>
#include <string_view>

namespace warpsmith::triage {

// Any bytes as text for HTML or XML, in an element or a quoted attribute. Control characters and
// bytes that are not UTF-8 become U+FFFD.
std::string Escaped(std::string_view text);

}  // namespace warpsmith::triage
