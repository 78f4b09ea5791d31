#pragma once

#include <string>

namespace warpsmith::routes {

// `code`, after just those headers and helpers that it uses.
std::string WithCudaPrelude(const std::string& code);

}  // namespace warpsmith::routes
