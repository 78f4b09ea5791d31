#include "oracles/sass_emulator/execute/choices.h"

#include "support/random.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {

uint32_t Choices::Garbage(int source, uint64_t place) const {
  const uint64_t pattern = only_source.value_or(source) == source ? garbage : 0;
  if (pattern == 1 || pattern == 2) return pattern == 1 ? 0 : ~uint32_t{0};
  return static_cast<uint32_t>(
      Random((pattern << 56) ^ (static_cast<uint64_t>(source) << 40) ^ place).Next());
}

std::string NameOfSource(int source) {
  if (source == kLocalSource) return "local memory";
  if (source == kSharedSource) return "shared memory";
  if (source == kOutOfBoundsSource) return "memory out of bounds";
  return Cat(IsUniform(source) ? "U" : "", source >= kFirstPredicateSource ? "P" : "R",
             source % kFirstPredicateSource / 2);
}

}  // namespace warpsmith::oracles::sass
