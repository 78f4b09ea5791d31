#include "fuzz/campaign/budget.h"

#include "triage/store/bug_tracker.h"

namespace warpsmith::fuzz {
namespace {

// Each trait starts as if it had made so many findings at the usual rate.
constexpr double kPriorFindings = 6;

std::string DimensionOf(const std::string& trait) { return trait.substr(0, trait.find('=')); }

}  // namespace

Budget::Budget(const triage::Totals& totals) {
  const triage::CampaignProgress progress{.totals = totals};
  std::map<std::string, Yield> dimensions;
  for (const auto& [name, kernels] : totals) {
    if (!name.starts_with(kKernelsOfTrait)) continue;
    const std::string trait = name.substr(std::string_view(kKernelsOfTrait).size());
    const Yield& yield =
        yields_[trait] = {kernels, static_cast<double>(progress.total(kTimeOfTrait + trait)) / 1e6,
                          progress.total(triage::kFindingsOfTrait + trait)};
    dimensions[DimensionOf(trait)].seconds += yield.seconds;
    dimensions[DimensionOf(trait)].findings += yield.findings;
    has_findings_ = has_findings_ || yield.findings > 0;
  }
  for (auto& [trait, yield] : yields_) {
    const Yield& all = dimensions[DimensionOf(trait)];
    if (all.seconds > 0)
      yield.expected = static_cast<double>(all.findings) * yield.seconds / all.seconds;
  }
}

// A trait that gets more time finds less in each further second, so the weights settle where each
// has time in proportion to its findings.
double Budget::Weight(const Traits& traits) const {
  double weight = 1;
  for (const std::string& trait : traits) {
    const auto found = yields_.find(trait);
    if (found == yields_.end()) continue;
    weight *= (static_cast<double>(found->second.findings) + kPriorFindings) /
              (found->second.expected + kPriorFindings);
  }
  return weight;
}

}  // namespace warpsmith::fuzz
