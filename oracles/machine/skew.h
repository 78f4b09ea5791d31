// How a sample errs where the ISA only bounds an error.
#pragma once

#include <bit>
#include <cstdint>

#include "support/random.h"

namespace warpsmith::oracles {

// In units of the bound. It lies beyond the bound, so that the samples enclose all legal results
// even after errors have partly cancelled. At one `place`, equal values err alike. The first
// samples come in pairs that err in opposite ways, and so must overlook the last bits of the value.
inline double Skew(int sample, int place, double value) {
  constexpr int kPairedSamples = 4;
  if (sample == 0) return 0;
  const uint64_t key = std::bit_cast<uint64_t>(value) >> (sample <= kPairedSamples ? 46 : 0);
  Random random(DeriveSeed(key + (uint64_t{1} << 20) * place, (sample + 1) / 2));
  const double size = random.Between(1500, 3000) / 1000.0;
  return random.Percent(50) == (sample % 2 == 0) ? size : -size;
}

}  // namespace warpsmith::oracles
