#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace warpsmith {

using Json = nlohmann::ordered_json;

// A compiler's log need not be UTF-8.
inline void PrintJson(const Json& json) {
  std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace warpsmith
