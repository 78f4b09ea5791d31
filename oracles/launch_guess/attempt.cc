#include "oracles/launch_guess/attempt.h"

#include <algorithm>
#include <bit>

#include "oracles/ptx_emulator/samples.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kMostBufferBytes = 4 << 20;
// A GPU gives each thread 1 KiB unless it is asked for more.
constexpr int64_t kMostStackBytes = 512;
constexpr int64_t kStepsOfSettingUp = 4000;

// As far as the visits tell. 0 if there is none.
size_t FirstWriteTo(size_t region, std::span<const Visit> visits) {
  uint32_t first = UINT32_MAX;
  for (const Visit& visit : visits) {
    for (const auto& [written, at] : visit.places()) {
      if (written == region) first = std::min(first, at);
    }
  }
  return first == UINT32_MAX ? 0 : first;
}

}  // namespace

void Trier::FitMaps(Draft& draft, int64_t most_steps) {
  const auto is_map = [](const Draft::Choice& choice) {
    return IsOneOf(choice.kind, {Signature::Item::kMap, Signature::Item::kMapPointer});
  };
  if (std::ranges::none_of(draft.choices, is_map)) return;
  for (Draft::Choice& choice : draft.choices) choice.box = choice.extents = {};
  const absl::StatusOr<LaunchMaker::Made> made = maker_.Make(draft);
  if (!made.ok()) return;
  std::vector<Transfer> transfers;
  Rehearsal report{.steps = most_steps, .transfers = &transfers};
  // The copies before a failure are as good.
  Emulate(kernel_, made->launch, Strictness::kOneExecution, &report).IgnoreError();
  spent_ += report.steps_taken;
  const auto shapes =
      boxes_.ShapesFor(transfers, draft.box_bytes, ir::Volume(made->launch.cluster) > 1);
  for (size_t i = 0; i < draft.choices.size(); ++i) {
    const auto shape = shapes.find(RegionAddress(kernel_.regions.size() + made->arguments[i]));
    if (shape == shapes.end() || !is_map(draft.choices[i])) continue;
    draft.choices[i].box = shape->second.box;
    draft.choices[i].extents = shape->second.extents;
  }
}

Attempt Trier::Try(Draft draft, int64_t most_steps) {
  FitMaps(draft, most_steps);
  Attempt attempt{std::move(draft)};
  while (Run(attempt, most_steps)) attempt = {std::move(attempt.draft)};
  return attempt;
}

bool Trier::Run(Attempt& attempt, int64_t most_steps) {
  spent_ += kStepsOfSettingUp + kernel_.instructions;
  absl::StatusOr<LaunchMaker::Made> made = maker_.Make(attempt.draft);
  attempt.status = made.status();
  if (!made.ok()) return false;
  ir::Launch& launch = made->launch;
  for (const ir::Argument& argument : launch.arguments) spent_ += std::ssize(argument.bytes) / 16;
  launch.samples = 1;
  AddOutputs(kernel_, launch, most_steps);
  trail_.clear();
  Rehearsal report{.steps = most_steps, .visits = &attempt.visits, .trail = &trail_};
  attempt.status = EmulateReference(kernel_, launch, report).status();
  attempt.steps = most_steps - report.steps;
  spent_ += attempt.steps;
  attempt.ran_out_of_steps = report.steps < 0;
  if (!attempt.status.ok() && !attempt.visits.empty() && !flow_.nodes().empty())
    attempt.failed_at = report.instruction;
  if (report.missed && report.missed->second <= kMostBufferBytes / 2) {
    const auto item =
        std::ranges::find(made->arguments, report.missed->first - kernel_.regions.size());
    Draft::Choice* choice = item == made->arguments.end()
                                ? nullptr
                                : &attempt.draft.choices[item - made->arguments.begin()];
    if (choice != nullptr && choice->kind == Signature::Item::kBuffer) {
      const size_t before = std::exchange(
          choice->bytes, std::min(4 * std::bit_ceil(report.missed->second), kMostBufferBytes));
      // The others are likely to be as long.
      for (Draft::Choice& other : attempt.draft.choices) {
        if (other.kind == choice->kind && other.bytes == before &&
            choice->bytes <= kMostBufferBytes / 8)
          other.bytes = choice->bytes;
      }
      return true;
    }
  }
  for (const size_t argument : made->arguments)
    attempt.first_writes.push_back(FirstWriteTo(kernel_.regions.size() + argument, attempt.visits));
  if (attempt.status.ok() && report.chose_order) {
    launch.samples = kFirstSamples;
    report = {.steps = most_steps, .visits = &attempt.visits};
    attempt.status = EmulateReference(kernel_, launch, report).status();
    attempt.failed_in_other_order = !attempt.status.ok();
    spent_ += kFirstSamples * attempt.steps;
  }
  if (attempt.status.ok() && report.stack_bytes > kMostStackBytes)
    attempt.status =
        absl::FailedPreconditionError("it needs more stack than a GPU gives by default");
  if (!attempt.status.ok()) return false;
  attempt.checked = flow_.Checked(attempt.visits);
  attempt.checked_count = static_cast<int>(std::ranges::count(attempt.checked, true));
  attempt.influences = flow_.Influences(attempt.visits, trail_);
  attempt.dynamic_shared_reach = report.dynamic_shared_reach;
  for (size_t i = 0; i < made->arguments.size(); ++i) {
    const size_t reach = attempt.reach.emplace_back(report.reach[made->arguments[i]]);
    // So that its changes do not carry room that they do not need.
    Draft::Choice& choice = attempt.draft.choices[i];
    if (choice.kind == Signature::Item::kBuffer)
      choice.bytes = std::min(choice.bytes, std::max<size_t>(2 * std::bit_ceil(reach), 16 << 10));
  }
  return false;
}

}  // namespace warpsmith::oracles
