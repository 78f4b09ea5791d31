#include "oracles/judge/compared_outputs.h"

#include <algorithm>

#include "oracles/judge/compare.h"
#include "support/text.h"

namespace warpsmith::oracles {
namespace {

std::vector<Bytes> BitsOfEach(const Buffers& outputs) {
  std::vector<Bytes> bits;
  bits.reserve(outputs.size());
  for (const Cells& cells : outputs) bits.push_back(BitsOf(cells));
  return bits;
}

// The bytes in which `other` is something that `one` rules out, or is unset where `one` is known.
void AddRuledOut(const Buffers& one, const Buffers& other, std::vector<BytePlace>& places) {
  for (const BytePlace place : WrongBytes(one, BitsOfEach(other))) {
    const Cell& a = one[place.buffer][place.byte];
    const Cell& b = other[place.buffer][place.byte];
    if (b.open == 0 || b.unwritten || ((a.bits ^ b.bits) & ~a.open & ~b.open) != 0)
      places.push_back(place);
  }
}

}  // namespace

size_t PlaceOfLaunch(const Subject& subject, ir::Launch launch) {
  const auto found = std::ranges::find_if(subject.launches, [&](const ir::Launch& own) {
    launch.samples = own.samples;
    return launch == own;
  });
  return found - subject.launches.begin();
}

std::optional<Disagreement> FindDisagreement(const Subject& first, const Subject& second) {
  std::optional<Disagreement> excused;
  for (size_t j = 0; j < second.launches.size(); ++j) {
    const size_t i = PlaceOfLaunch(first, second.launches[j]);
    if (i == first.launches.size()) continue;
    std::vector<BytePlace> places;
    AddRuledOut(first.expected[i], second.expected[j], places);
    // Fewer samples may rule out what is legal.
    if (first.launches[i].samples <= second.launches[j].samples)
      AddRuledOut(second.expected[j], first.expected[i], places);
    std::erase_if(places, [&](BytePlace place) { return first.declared.contains(place.buffer); });
    if (places.empty()) continue;
    Disagreement found{
        j,
        Describe(second.launches[j], first.expected[i], BitsOfEach(second.expected[j]), places[0]),
        ExcuseFor(first, i, places)};
    if (found.excuse.empty()) found.excuse = ExcuseFor(second, j, places);
    if (found.excuse.empty()) return found;
    if (!excused) excused = std::move(found);
  }
  return excused;
}

void ComparedOutputs::Add(const Subject& subject) {
  if (stores_unset_.empty()) stores_unset_ = subject.stores_unset;
  for (size_t i = 0; i < subject.expected.size(); ++i) {
    for (size_t output = 0; output < subject.expected[i].size(); ++output) {
      const BitCounts bits = CountBits({&subject.expected[i][output], 1});
      if (bits.written == 0) continue;
      const std::string name = subject.launches[i].OutputName(output);
      is_compared_[name] |= bits.checked > 0;
      const auto is_unset = [](const Cell& cell) { return cell.stored && cell.unwritten; };
      if (std::ranges::any_of(subject.expected[i][output], is_unset)) with_unset_.insert(name);
    }
  }
}

std::string ComparedOutputs::Gap(const std::function<bool()>& may_leave_open) const {
  if (is_compared_.empty()) return "nothing was compared, as the kernel wrote nothing";
  const auto is_gap = [](const auto& output) { return !output.second; };
  auto gap = std::ranges::find_if(is_compared_, [&](const auto& output) {
    return is_gap(output) && with_unset_.contains(output.first) && !stores_unset_.empty();
  });
  const bool is_unset = gap != is_compared_.end();
  if (!is_unset) gap = std::ranges::find_if(is_compared_, is_gap);
  if (gap == is_compared_.end() ||
      (!is_unset && !std::ranges::all_of(is_compared_, is_gap) && may_leave_open()))
    return "";
  return Cat(!is_unset ? "the PTX ISA leaves the result open" : stores_unset_, ", so nothing of ",
             gap->first, " was compared");
}

}  // namespace warpsmith::oracles
