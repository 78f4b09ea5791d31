// What `check` says of many kernels. Each is a report as CheckSuite gives them.
#pragma once

#include <span>
#include <string>

#include "absl/strings/string_view.h"
#include "support/json.h"

namespace warpsmith::fuzz {

// For a kernel that was not examined, or with no `kernel` for a file.
Json Unjudged(const std::string& file, const std::string& kernel, const std::string& target,
              absl::string_view why);

// As "scale(float*, int) for sm_90 in libscale.so", with a long name cut.
std::string TitleOf(const Json& report);
// The first bug, or else the first that is not judged, or else the first.
const Json& WorstOf(std::span<const Json> reports);

std::string SuiteText(std::span<const Json> reports);
Json SuiteJson(std::span<const Json> reports);
std::string SuiteJunit(std::span<const Json> reports);

}  // namespace warpsmith::fuzz
