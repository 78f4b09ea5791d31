// A campaign as one HTML page.
#pragma once

#include <string>

#include "triage/store.h"

namespace warpsmith {

absl::StatusOr<std::string> ReportPage(Store& store);

}  // namespace warpsmith
