// Tells which bug of a corpus or of an earlier campaign a group is.
#pragma once

#include <span>
#include <string>

#include "triage/group/grouping.h"

namespace warpsmith::triage {

// As "seeds/guarded_testp.ws" or "night/9107d9c2aa". Empty if it is none of them. Several that the
// evidence does not tell apart are joined by " or ".
std::string KnownNameOf(const BugGroup& group, std::span<const Cause> known);

}  // namespace warpsmith::triage
