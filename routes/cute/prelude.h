#pragma once

#include <string>

namespace warpsmith::routes {

// `code`, after just those imports and helpers that it uses.
std::string WithCutePrelude(const std::string& code);

}  // namespace warpsmith::routes
