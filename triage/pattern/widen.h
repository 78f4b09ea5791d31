// What the patterns of one bug have in common, so that its next form needs no reduction.
#pragma once

#include <span>
#include <vector>

#include "triage/pattern/pattern.h"

namespace warpsmith::triage {

// So many forms of a bug show what is chance in each.
constexpr size_t kFormsOfAWidePattern = 3;

// Pairs of a producer and a consumer, wherever they stand: those that many of the patterns have,
// and any float producer before a consumer that has failed with several.
std::vector<Pattern> WidePatternsOf(std::span<const Pattern> patterns);

}  // namespace warpsmith::triage
