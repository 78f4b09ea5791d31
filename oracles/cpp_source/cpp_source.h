// A user's C++ source, as the reference build needs it and as messages name it.
#pragma once

#include <string>
#include <string_view>

#include "ptx/module.h"
#include "support/files.h"

namespace warpsmith::oracles {

// An optimiser may build on __builtin_assume and __builtin_unreachable, which leave no trace in
// PTX. In this source they trap when they are false. Its lines keep their numbers.
std::string WithTrappingAssumptions(const std::string& source);
bool MentionsAssumptions(const std::string& source);

// Each #include "NAME" of a file in `folder` gets that file's whole path, so that the source
// compiles anywhere with no -I.
std::string WithAbsoluteIncludes(const std::string& source, const Path& folder);

// Each "line 62" of `message` becomes "line 5 (line 62 of its -G PTX)", as far as `module` says.
std::string WithSourceLines(std::string_view message, const ptx::Module& module);

}  // namespace warpsmith::oracles
