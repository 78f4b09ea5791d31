// The file of a reduced case, in any of the three languages.
#pragma once

#include <string>

#include "support/output_file.h"

namespace warpsmith::triage {

bool ResemblesReducedFile(const std::string& text);
inline constexpr OutputKind kReducedFile = {"warpsmith reduce", "//", "", ResemblesReducedFile};

}  // namespace warpsmith::triage
