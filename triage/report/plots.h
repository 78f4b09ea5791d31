// Charts as inline SVG.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace warpsmith::triage {

// Each point is seconds and a value.
std::string LinePlot(const std::string& title,
                     const std::vector<std::pair<double, double>>& points);
// A bar for each name, as long as its share of `whole`.
std::string BarPlot(const std::string& title,
                    const std::vector<std::pair<std::string, int64_t>>& bars, int64_t whole);

}  // namespace warpsmith::triage
