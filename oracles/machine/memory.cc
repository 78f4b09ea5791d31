#include "oracles/machine/memory.h"

#include <algorithm>
#include <bit>

namespace warpsmith::oracles {
namespace {

bool NanEndsBy(const Cell& cell, size_t at, size_t end) {
  return cell.nan_tag == 0 || at + SizeOf(ir::NanTagType(cell.nan_tag)) <= end;
}

}  // namespace

void CutNansAt(std::span<Cell> memory, size_t at) {
  if (at >= 8) {  // Mostly there is none, which takes no branch for each byte to see.
    unsigned tags = 0;
    for (const Cell& cell : memory.subspan(at - 8).first<8>()) tags |= cell.nan_tag;
    if (tags == 0) return;
  }
  for (size_t before = at - std::min<size_t>(at, 7); before < at; ++before) {
    if (!NanEndsBy(memory[before], before, at)) memory[before].nan_tag = 0;
  }
}

Cells KnownCells(std::span<const uint8_t> bytes) {
  // As whole words, which the compiler vectorises. A known cell has no other bit set.
  static_assert(std::endian::native == std::endian::little && sizeof(Cell) == 4);
  Cells cells(bytes.size());
  std::ranges::transform(bytes, cells.begin(),
                         [](uint8_t byte) { return std::bit_cast<Cell>(uint32_t{byte}); });
  return cells;
}

Bytes BitsOf(std::span<const Cell> cells) {
  Bytes bytes(cells.size());
  std::ranges::transform(cells, bytes.begin(), &Cell::bits);
  return bytes;
}

ir::Value LoadValue(std::span<const Cell> memory, size_t at, int size) {
  ir::Value value;
  for (int i = 0; i < size; ++i) {
    const Cell& cell = memory[at + i];
    Place({cell.bits, cell.open, NanEndsBy(cell, i, size) ? cell.nan_tag : 0U, cell.unwritten,
           cell.unrounded},
          8 * i, value);
  }
  return value;
}

void StoreValue(const ir::Value& value, std::span<Cell> memory, size_t at, int size) {
  CutNansAt(memory, at);
  const ir::Value whole = Slice(value, 0, 8 * size);
  for (int i = 0; i < size; ++i) {
    const auto open = static_cast<uint8_t>(whole.open >> (8 * i));
    memory[at + i] = {static_cast<uint8_t>(whole.bits >> (8 * i)),
                      open,
                      static_cast<uint8_t>(NanTagAt(whole, i)),
                      whole.unwritten && open != 0,
                      true,
                      whole.unrounded};
  }
}

void CopyCells(std::span<const Cell> from, size_t from_at, std::span<Cell> to, size_t to_at,
               size_t size) {
  CutNansAt(to, to_at);
  for (size_t i = 0; i < size; ++i) {
    Cell& cell = to[to_at + i] = from[from_at + i];
    cell.stored = true;
    if (!NanEndsBy(cell, i, size)) cell.nan_tag = 0;
  }
}

}  // namespace warpsmith::oracles
