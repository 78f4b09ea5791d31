// A campaign's state for people and for scripts.
#pragma once

#include <string>

#include "support/json.h"
#include "triage/store/store.h"

namespace warpsmith::fuzz {

std::string ProgressLine(const triage::CampaignState& state);
// For a terminal, while it runs.
std::string LiveText(const triage::CampaignState& state);
std::string StatusText(const triage::CampaignState& state);
std::string CoverageText(const triage::CampaignState& state);
// What each sort of kernel has cost and found.
std::string YieldText(const triage::CampaignState& state);
// For one that has just been filed.
std::string NewsLine(const triage::Finding& finding);
// With the bug that it is known as, if any.
std::string TitleWithName(const triage::Finding& finding);
Json JsonOf(const triage::Finding& finding);
std::string StatusJson(const triage::CampaignState& state);

// "CUDA 13.0.88" for a campaign's setting "13.0.88".
std::string ToolchainsText(const std::string& names);
// Those that the user named, or else the one that most batches are for.
std::string TargetsText(const triage::Settings& settings);

}  // namespace warpsmith::fuzz
