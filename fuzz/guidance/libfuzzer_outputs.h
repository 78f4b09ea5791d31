// libFuzzer writes its logs, units and artifacts over whatever has their names.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace warpsmith::fuzz {

// Its SHA-1 in hex, by which libFuzzer names it.
using HashOfUnit = std::string (*)(const std::string& unit);

// Fails if a run with these words could overwrite a file that is not libFuzzer's own. Keeps a copy
// of each that looks like its own, but cannot be shown to be unchanged.
absl::Status ProtectFromLibFuzzer(const std::vector<std::string>& words, HashOfUnit hash);

}  // namespace warpsmith::fuzz
