#include "fuzz/guidance/unit.h"

#include "ir/ws/ws_format.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr std::string_view kSignalsMark = "// signals ";
constexpr size_t kSignalBytes = sizeof(runtime::Signal);

}  // namespace

std::string UnitOf(const ir::Build& build, const ir::Program& program) {
  return ir::PrintCase({build, program});
}

std::string SignalsLine(const runtime::Signals& signals) {
  Bytes bytes(signals.size() * kSignalBytes);
  for (size_t i = 0; i < signals.size(); ++i)
    WriteLittleEndian(signals[i], std::span(bytes).subspan(i * kSignalBytes, kSignalBytes));
  return Cat(kSignalsMark, ToHex(bytes), "\n");
}

runtime::Signals SignalsOfUnit(std::string_view unit) {
  const size_t mark = unit.find(kSignalsMark);
  if (mark == std::string_view::npos) return {};
  unit.remove_prefix(mark + kSignalsMark.size());
  const Bytes bytes = FromHex(unit.substr(0, unit.find_first_of("\r\n"))).value_or(Bytes{});
  runtime::Signals signals(bytes.size() / kSignalBytes);
  for (size_t i = 0; i < signals.size(); ++i)
    signals[i] = ReadLittleEndian(std::span(bytes).subspan(i * kSignalBytes, kSignalBytes));
  return signals;
}

void SetCounters(const runtime::Signals& signals, std::span<uint8_t, kCounters> counters) {
  // libFuzzer gives up if its first unit sets none.
  counters[0] = 1;
  for (const runtime::Signal signal : signals)
    counters[((signal * uint64_t{0x9e3779b97f4a7c15}) >> 40) % kCounters] = 1;
}

}  // namespace warpsmith::fuzz
