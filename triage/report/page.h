// A campaign as one HTML page.
#pragma once

#include <string>

#include "triage/store/store.h"

namespace warpsmith::triage {

bool ResemblesReportPage(const std::string& text);
inline constexpr OutputKind kReportFile = {"warpsmith report", "<!--", "-->", ResemblesReportPage};

absl::StatusOr<std::string> ReportPage(Store& store);

}  // namespace warpsmith::triage
