// A TOML file of a command's options.
#pragma once

#include <string>
#include <vector>

#include "support/files.h"

namespace warpsmith::fuzz {

struct ConfigEntry {
  std::string flag;  // As --reduce-share, for the key reduce-share or reduce_share.
  std::vector<std::string> values;
  std::string place;  // The file and the line, for an error.
};

// The keys at the top, and those of a table with the command's name.
absl::StatusOr<std::vector<ConfigEntry>> ReadConfig(const Path& file, const std::string& command);

}  // namespace warpsmith::fuzz
