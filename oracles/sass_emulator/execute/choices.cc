#include "oracles/sass_emulator/execute/choices.h"

#include "oracles/machine/memory.h"
#include "support/random.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {

namespace {

// Each changes every byte that a driver may choose. A buffer stays aligned to 256 bytes.
constexpr uint64_t kRegionsMoveBy = 0xe81'2345'6700;
constexpr uint64_t kWindowsFlipBy = uint64_t{0x2212} << 32;

bool IsInWindow(uint64_t address) {
  return address >> 32 == kSharedWindow >> 32 || address >> 32 == kLocalWindow >> 32;
}

}  // namespace

uint64_t Choices::Moved(uint64_t address) const {
  if (!moves_memory) return address;
  return IsInWindow(address) ? address ^ kWindowsFlipBy
                             : address + (address >= kFirstRegion ? kRegionsMoveBy : 0);
}

uint64_t Choices::Unmoved(uint64_t address) const {
  if (!moves_memory) return address;
  return IsInWindow(address ^ kWindowsFlipBy) ? address ^ kWindowsFlipBy : address - kRegionsMoveBy;
}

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
