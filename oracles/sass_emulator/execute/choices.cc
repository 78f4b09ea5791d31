#include "oracles/sass_emulator/execute/choices.h"

#include "oracles/machine/memory.h"
#include "oracles/sass_emulator/decode/program.h"
#include "support/random.h"
#include "support/text.h"

namespace warpsmith::oracles::sass {

namespace {

// They lead to addresses such as a GPU has, and change every byte that a driver may choose. A
// buffer stays aligned to 256 bytes.
constexpr uint64_t kRegionsMoveBy = 0xe81'2345'6700;
constexpr uint64_t kCodeMovesBy = 0x311'7654'3280;
constexpr uint64_t kWindowsFlipBy = uint64_t{0x1112} << 32;

bool IsIn(uint64_t window, uint64_t address) { return address >> 32 == window >> 32; }

// A GPU aligns the window of local memory to 16 MiB only, so its low word is not zero.
uint64_t LocalWindowFlipsBy(bool moves_memory) {
  return moves_memory ? kWindowsFlipBy | 0x2b00'0000 : 0xd500'0000;
}

}  // namespace

uint64_t Choices::Moved(uint64_t address) const {
  if (IsIn(kLocalWindow, address)) return address ^ LocalWindowFlipsBy(moves_memory);
  if (!moves_memory) return address;
  if (IsIn(kSharedWindow, address)) return address ^ kWindowsFlipBy;
  if (IsIn(kFirstInstruction, address)) return address + kCodeMovesBy;
  return address + (address >= kFirstRegion ? kRegionsMoveBy : 0);
}

uint64_t Choices::Unmoved(uint64_t address) const {
  const uint64_t local = address ^ LocalWindowFlipsBy(moves_memory);
  if (IsIn(kLocalWindow, local)) return local;
  if (!moves_memory) return address;
  return IsIn(kSharedWindow, address ^ kWindowsFlipBy) ? address ^ kWindowsFlipBy
                                                       : address - kRegionsMoveBy;
}

uint64_t Choices::UnmovedCode(uint64_t address) const {
  return address - (moves_memory ? kCodeMovesBy : 0);
}

uint32_t Choices::Garbage(int source, uint64_t place) const {
  const uint64_t pattern = only_source.value_or(source) == source ? garbage : 0;
  if (pattern == 1 || pattern == 2) return pattern == 1 ? 0 : ~uint32_t{0};
  Random random((pattern << 56) ^ (static_cast<uint64_t>(source) << 40) ^ place);
  const auto bits = static_cast<uint32_t>(random.Next());
  if (pattern % 2 == 0) return bits;
  // What earlier code leaves is often zero or a small number.
  const int kind = random.Below(3);
  return kind == 0 ? bits : (kind == 1 ? 0 : bits >> random.Below(32));
}

std::string NameOfSource(int source) {
  if (source == kSpareSlot) return "Rpc.LO";
  if (source == kLocalSource) return "local memory";
  if (source == kSharedSource) return "shared memory";
  if (source == kPaddingSource) return "the memory between parameters";
  if (source == kIdleLaneSource) return "a lane that takes no part";
  if (source == kOutOfBoundsSource) return "memory out of bounds";
  return Cat(IsUniform(source) ? "U" : "", source >= kFirstPredicateSource ? "P" : "R",
             source % kFirstPredicateSource / 2);
}

}  // namespace warpsmith::oracles::sass
