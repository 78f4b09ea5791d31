// Makes a user's .cu file stand alone, for a reproducer or a corpus entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpsmith::fuzz {

// Writes out in `source` the headers that the -I of `options` hold, and drops those options. If
// that would be too long, or a macro names a header, it changes neither and warns on standard
// error.
void InlineHeaders(std::string& source, std::vector<std::string>& options);

// Of the source, the options, and every such header that it may include. Nothing if a macro names
// one.
std::optional<uint64_t> HashWithHeaders(const std::string& source,
                                        const std::vector<std::string>& options);

}  // namespace warpsmith::fuzz
