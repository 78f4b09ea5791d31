#pragma once

#include <string>

namespace warpsmith {

// `code`, after just those headers and helpers that it uses.
std::string WithCudaPrelude(const std::string& code);

}  // namespace warpsmith
