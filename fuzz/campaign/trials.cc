#include "fuzz/campaign/trials.h"

#include "fuzz/guidance/unit.h"
#include "generators/mutate/mutate.h"
#include "generators/program/generate.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "support/random.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/known/attribute.h"

namespace warpsmith::fuzz {
namespace {

absl::Status AddTrial(ir::Case test, bool is_mutant, const BatchOrder& order, CpuClock& clock,
                      triage::Totals& totals, Trials& trials) {
  std::string unit = order.guided ? UnitOf(test.build, test.program) : "";
  RETURN_IF_ERROR(Verify(test));
  clock.Charge("generating");
  std::optional<ir::Case> steered = triage::Avoiding(test, order.avoided);
  clock.Charge("avoiding");
  // Dropping a statement may leave a later one with a value that is open.
  absl::StatusOr<std::vector<oracles::Buffers>> expected =
      steered ? oracles::ExpectedResults(*steered) : absl::UnknownError("");
  if (steered && expected.ok()) {
    ++totals["cases_steered"];
    test = *std::move(steered);
  } else {
    // A fresh case is sound as it is made, so it needs emulating only to be compared with.
    expected = order.is_run || is_mutant ? oracles::ExpectedResults(test)
                                         : std::vector<oracles::Buffers>{};
  }
  clock.Charge("emulating");
  RETURN_IF_ERROR(expected.status());
  trials.all.push_back({std::move(test), *std::move(expected)});
  trials.units.push_back(std::move(unit));
  return absl::OkStatus();
}

}  // namespace

std::optional<ir::Case> MutantOf(const Pick& pick, uint64_t seed, const Assignment& assignment) {
  const absl::StatusOr<ir::Case> parent = routes::ParseKernel(pick.parent);
  if (!parent.ok()) return std::nullopt;
  const absl::StatusOr<ir::Case> donor = routes::ParseKernel(pick.donor);
  return generators::Mutate(*parent, donor.ok() ? &donor->program : nullptr, seed,
                            assignment.features, assignment.builds[0]);
}

triage::Causes SharedCauses(const std::vector<triage::Cause>& causes) {
  triage::Causes shared;
  for (const triage::Cause& cause : causes)
    shared.push_back(std::make_shared<triage::Cause>(cause));
  return shared;
}

absl::StatusOr<Trials> MakeTrials(const BatchOrder& order, triage::Totals& totals) {
  const Assignment& assignment = order.assignment;
  CpuClock clock(totals);
  Trials trials;
  const auto traits_of = [&](uint64_t seed) {
    return generators::TraitsOf(seed, assignment.features, assignment.builds[0]);
  };
  for (int64_t i = 0; i < order.end - order.first; ++i) {
    const int64_t number = (assignment.batch * kBatchSize) + order.first + i;
    uint64_t seed = DeriveSeed(assignment.seed, number);
    Traits& traits = trials.traits.emplace_back(assignment.traits());
    std::optional<ir::Case> mutant =
        i < std::ssize(order.picks) ? MutantOf(order.picks[i], seed, assignment) : std::nullopt;
    if (mutant && AddTrial(*std::move(mutant), true, order, clock, totals, trials).ok()) {
      ++totals["mutants"];
      traits.emplace_back(kMutantTrait);
      continue;
    }
    seed = order.budget.Choose(seed, traits_of);
    traits.emplace_back(kFreshTrait);
    std::ranges::move(traits_of(seed), std::back_inserter(traits));
    const absl::Status added =
        AddTrial(generators::GenerateCase(seed, assignment.features, assignment.builds[0]), false,
                 order, clock, totals, trials);
    if (!added.ok())
      return absl::InternalError(Cat("a bug in Warpsmith: case ", number, " (",
                                     ToString(assignment.builds[0]),
                                     ") is unsound: ", added.message()));
  }
  return trials;
}

}  // namespace warpsmith::fuzz
