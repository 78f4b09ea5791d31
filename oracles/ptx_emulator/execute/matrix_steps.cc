// ldmatrix, stmatrix, movmatrix, mma and one warp's quarter of a wgmma.

#include "oracles/machine/matrix.h"
#include "oracles/ptx_emulator/execute/steps.h"

namespace warpsmith::oracles {
namespace {

// An 8 by 8 matrix of 16-bit elements, of which each lane holds two in a row.
using Square = std::array<std::array<ir::Value, 8>, 8>;

ir::Value& ElementOf(Square& square, int lane, int half, bool transposed) {
  const int column = (2 * (lane % 4)) + half;
  return transposed ? square[column][lane / 4] : square[lane / 4][column];
}

Square FromRegisters(const PtxThread& first, const Slot& slot, bool transposed) {
  Square square;
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    for (const int half : {0, 1})
      ElementOf(square, lane, half, transposed) = Slice(first.After(lane).At(slot), 16 * half, 16);
  }
  return square;
}

void ToRegisters(const PtxThread& first, const Slot& slot, Square square, bool transposed) {
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    ir::Value word;
    for (const int half : {0, 1}) Place(ElementOf(square, lane, half, transposed), 16 * half, word);
    first.After(lane).Write(slot, word, ir::Type::kB32);
  }
}

Fragment ReadFragment(const PtxThread& first, std::span<const Slot> slots) {
  Fragment registers(slots.size());
  for (size_t i = 0; i < slots.size(); ++i) {
    for (int lane = 0; lane < ir::kWarpSize; ++lane)
      registers[i][lane] = first.After(lane).At(slots[i]);
  }
  return registers;
}

// With no `addends`, c is zero.
void Multiply(const PtxThread& first, const Step::MatrixProduct& product, const Factor& a,
              const Factor& b, std::span<const Slot> addends, double sign) {
  const Fragment results =
      MultiplyMatrices(product.form, a, b, ReadFragment(first, addends), product.saturates, sign);
  for (size_t i = 0; i < results.size(); ++i) {
    for (int lane = 0; lane < ir::kWarpSize; ++lane)
      first.After(lane).Write(product.d[i], results[i][lane], ir::Type::kB64);
  }
}

}  // namespace

void RunForWarp(const PtxThread& first, const Step::MatrixAccess& access) {
  const bool load = access.is_load;
  std::vector<Square> squares(access.squares.size());
  for (int number = 0; number < std::ssize(squares); ++number) {
    Square& square = squares[number];
    if (!load) square = FromRegisters(first, access.squares[number], access.transposed);
    for (int row = 0; row < 8; ++row) {
      const PtxThread thread = first.After((8 * number) + row);
      const Machine::Place place = thread.LocateAddress(access.row, 16, 16, !load);
      if (!thread.machine.status.ok()) return;
      const bool sound = thread.Touch(place, 16, load ? Access::kRead : Access::kWrite);
      for (size_t i = 0; i < 8; ++i) {
        if (!load) StoreValue(square[row][i], place.memory, place.at + (2 * i), 2);
        square[row][i] =
            sound ? LoadValue(place.memory, place.at + (2 * i), 2) : Slice(kUnwritten, 0, 16);
      }
    }
  }
  for (int number = 0; load && number < std::ssize(squares); ++number)
    ToRegisters(first, access.squares[number], squares[number], access.transposed);
}

void RunForWarp(const PtxThread& first, const Step::MatrixMove& move) {
  ToRegisters(first, move.result, FromRegisters(first, move.source, false), move.transposed);
}

void RunForWarp(const PtxThread& first, const Step::Mma& mma) {
  const ir::MatrixForm& form = mma.product.form;
  Multiply(first, mma.product, FactorInRegisters(form, true, ReadFragment(first, mma.a)),
           FactorInRegisters(form, false, ReadFragment(first, mma.b)), mma.c, 1);
}

// The sums are written at once: ptxas itself waits before an instruction that reads them early.
void RunForWarp(const PtxThread& first, const Step::Wgmma& wgmma) {
  const ir::MatrixForm& form = wgmma.product.form;
  const auto flag = [&](const Slot& slot) { return first.SteeringWord(slot, "a wgmma's flag"); };
  const auto in_shared = [&](bool is_a, const Slot& descriptor, const Slot& transposed) {
    const uint64_t bits = first.Steering(descriptor, "a matrix descriptor");
    return FactorInShared(first, form, is_a, bits, flag(transposed) != 0);
  };
  const Factor a = wgmma.a.size() > 1 ? FactorInRegisters(form, true, ReadFragment(first, wgmma.a))
                                      : in_shared(true, wgmma.a[0], wgmma.a_transposed);
  const Factor b = in_shared(false, wgmma.b_descriptor, wgmma.b_transposed);
  Multiply(first, wgmma.product, a, b,
           flag(wgmma.accumulates) != 0 ? wgmma.product.d : std::span<const Slot>(),
           flag(wgmma.a_sign) == flag(wgmma.b_sign) ? 1 : -1);
}

}  // namespace warpsmith::oracles
