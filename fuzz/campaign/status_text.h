// A campaign's state for people and for scripts.
#pragma once

#include <string>

#include "support/json.h"
#include "triage/store/store.h"

namespace warpsmith {

std::string ProgressLine(const CampaignState& state);
// For a terminal, while it runs.
std::string LiveText(const CampaignState& state);
std::string StatusText(const CampaignState& state);
std::string CoverageText(const CampaignState& state);
Json JsonOf(const Finding& finding);
std::string StatusJson(const CampaignState& state);

// Leaves out disputes and flaky results.
int64_t CountFindings(const CampaignState& state);

// "CUDA 13.0.88" for a campaign's setting "13.0.88".
std::string ToolchainsText(const std::string& names);

}  // namespace warpsmith
