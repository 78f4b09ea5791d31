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

std::optional<Disagreement> FindDisagreement(const Subject& first, const Subject& second) {
  std::optional<Disagreement> excused;
  for (size_t j = 0; j < second.launches.size(); ++j) {
    const size_t i = std::ranges::find(first.launches, second.launches[j]) - first.launches.begin();
    if (i == first.launches.size()) continue;
    std::vector<BytePlace> places;
    AddRuledOut(first.expected[i], second.expected[j], places);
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
      if (bits.written > 0)
        is_compared_[subject.launches[i].OutputName(output)] |= bits.checked > 0;
    }
  }
}

std::string ComparedOutputs::Gap(bool each) const {
  if (is_compared_.empty()) return "nothing was compared, as the kernel wrote nothing";
  const auto is_gap = [](const auto& output) { return !output.second; };
  const auto gap = std::ranges::find_if(is_compared_, is_gap);
  if (gap == is_compared_.end() || (!each && !std::ranges::all_of(is_compared_, is_gap))) return "";
  return Cat(stores_unset_.empty() ? "the PTX ISA leaves the result open" : stores_unset_,
             ", so nothing of ", gap->first, " was compared");
}

}  // namespace warpsmith::oracles
