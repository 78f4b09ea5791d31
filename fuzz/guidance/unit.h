// A unit of libFuzzer's corpus: a .ws file with no inputs, and a last line that lists its signals.
// So a corpus is read back with no compiling.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/program/program.h"
#include "runtime/cubin/signals.h"

namespace warpsmith::fuzz {

inline constexpr size_t kMostUnitBytes = 1 << 16;
// Each unit of a corpus is the smallest that sets some counter, so this bounds a corpus too.
inline constexpr size_t kCounters = 1 << 16;

std::string UnitOf(const ir::Build& build, const ir::Program& program);
std::string SignalsLine(const runtime::Signals& signals);
runtime::Signals SignalsOfUnit(std::string_view unit);

// `counters` are libFuzzer's extra ones.
void SetCounters(const runtime::Signals& signals, std::span<uint8_t, kCounters> counters);

}  // namespace warpsmith::fuzz
