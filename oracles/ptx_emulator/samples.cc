#include "oracles/ptx_emulator/samples.h"

#include <algorithm>

#include "support/status_macros.h"

namespace warpsmith::oracles {
namespace {

constexpr size_t kWordBytes = 4;

std::span<Cell> WordAt(Cells& cells, size_t at) {
  return std::span(cells).subspan(at, std::min(kWordBytes, cells.size() - at));
}

uint64_t BitsAt(const Bytes& bytes, size_t at) {
  return ReadLittleEndian(std::span(bytes).subspan(at, std::min(kWordBytes, bytes.size() - at)));
}

void OpenBits(Cells& cells, size_t at, uint64_t open) {
  for (Cell& cell : WordAt(cells, at)) {
    if (const auto byte = static_cast<uint8_t>(open); (byte & ~cell.open) != 0) {
      cell.open |= byte;
      cell.nan_tag = 0;
      CutNansAt(cells, &cell - cells.data());
    }
    open >>= 8;
  }
}

// Nothing says which type a word has. As an integer it grows with any float that it holds, so all
// is opened that lies within twice the distance, on either side.
void OpenAround(Cells& cells, const Bytes& first, size_t at, uint64_t other) {
  const auto word = static_cast<int64_t>(BitsAt(first, at));
  const int64_t distance = 2 * std::abs(static_cast<int64_t>(other) - word);
  const uint64_t open = ir::BitsBetween(word - distance, word + distance);
  OpenBits(cells, at, open);
  // It may be the lower word of an f64.
  if (open >> 32 != 0 && at % 8 == 0 && at + kWordBytes < cells.size()) {
    const uint64_t upper = BitsAt(first, at + kWordBytes);
    OpenBits(cells, at + kWordBytes,
             ir::BitsBetween(upper - std::min<uint64_t>(upper, 1), upper + 1));
  }
}

void Merge(const Bytes& first, const Cells& sample, bool by_order, Cells& cells) {
  const Bytes bits = BitsOf(sample);
  for (size_t at = 0; at < cells.size(); at += kWordBytes) {
    uint64_t open = 0;
    for (size_t i = 0; i < WordAt(cells, at).size(); ++i) {
      open |= uint64_t{sample[at + i].open} << (8 * i);
      cells[at + i].stored = cells[at + i].stored || sample[at + i].stored;
      if (cells[at + i].nan_tag != sample[at + i].nan_tag) cells[at + i].nan_tag = 0;
    }
    if (open != 0) OpenBits(cells, at, open);
    const uint64_t other = BitsAt(bits, at);
    if (((other ^ BitsAt(first, at)) & ~open) == 0) continue;
    // Another order may give anything at all.
    if (by_order) OpenBits(cells, at, LowMask(32));
    OpenAround(cells, first, at, other);
  }
}

// What the first sample knew, the others may have opened.
void ForgetOpenedWrites(const Kernel& kernel, const ir::Launch& launch, const Buffers& outputs,
                        std::vector<Visit>& visits) {
  const auto is_known = [&](const std::pair<uint32_t, uint32_t>& place) {
    if (place.first < kernel.regions.size()) return true;
    const auto before =
        std::span(launch.arguments)
            .first(std::min(place.first - kernel.regions.size(), launch.arguments.size()));
    if (before.size() == launch.arguments.size()) return false;
    const Cells& cells = outputs[std::ranges::count_if(before, &ir::Argument::has_buffer)];
    const size_t last = std::min<size_t>(place.second | (kWordBytes - 1), cells.size() - 1);
    return cells[last].open != 0xff;
  };
  for (Visit& visit : visits) {
    visit.wrote_known_bits =
        visit.wrote_known_bits && std::ranges::any_of(visit.places(), is_known);
    visit.wrote_only_known_bits =
        visit.wrote_only_known_bits && std::ranges::all_of(visit.places(), is_known);
  }
}

}  // namespace

absl::StatusOr<Buffers> Sampler::First(Rehearsal& report) {
  constexpr int64_t kSpareSteps = 200'000;
  const int64_t before = report.steps;
  ASSIGN_OR_RETURN(Buffers outputs, Emulate(kernel_, launch_, Strictness::kReference, &report));
  // Threads that spin may take far longer in another order.
  most_steps_ = std::min((8 * (before - report.steps)) + kSpareSteps, kMostSteps);
  chose_values_ = report.chose_values;
  chose_order_ = report.chose_order;
  if (launch_.samples > 0 && varies())
    std::ranges::transform(outputs, std::back_inserter(first_), BitsOf);
  return outputs;
}

absl::Status Sampler::Add(int sample, Buffers& outputs) {
  Rehearsal report{.steps = most_steps_,
                   .sample = sample,
                   .keeps_order_of_blocks = keeps_order_of_blocks_ || !chose_order_,
                   .chose_order = chose_order_};
  const absl::StatusOr<Buffers> other = Emulate(kernel_, launch_, Strictness::kReference, &report);
  // Blocks run one after another here, so one that waits for an earlier one must come after it.
  if (report.steps < 0 && !report.keeps_order_of_blocks) {
    keeps_order_of_blocks_ = true;
    return Add(sample, outputs);
  }
  RETURN_IF_ERROR(other.status());
  for (size_t i = 0; i < outputs.size(); ++i)
    Merge(first_[i], (*other)[i], chose_order_ && !chose_values_, outputs[i]);
  return absl::OkStatus();
}

absl::StatusOr<Buffers> EmulateReference(const Kernel& kernel, const ir::Launch& launch,
                                         Rehearsal& report) {
  Sampler sampler(kernel, launch);
  ASSIGN_OR_RETURN(Buffers outputs, sampler.First(report));
  if (launch.samples <= 1 || !sampler.varies()) return outputs;
  for (int sample = 1; sample < launch.samples; ++sample)
    RETURN_IF_ERROR(sampler.Add(sample, outputs));
  if (report.visits != nullptr) ForgetOpenedWrites(kernel, launch, outputs, *report.visits);
  return outputs;
}

}  // namespace warpsmith::oracles
