#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace warpsmith::inline support {

using Json = nlohmann::ordered_json;

// A compiler's log need not be UTF-8. With an indent of -1 it is one line.
inline std::string Dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace warpsmith::inline support
