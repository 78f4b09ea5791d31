// ldmatrix, stmatrix, movmatrix, mma and one warp's quarter of a wgmma.
//
// The ISA leaves the order and rounding of a tensor core's sums open, so an element of the result
// is known only when every partial sum is exact.

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/numeric/conversion.h"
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

// One row of a, one column of b, or one element of c.
struct Terms {
  void Set(int position, const ir::Value& value, ir::Type type) {
    unwritten = unwritten || value.unwritten;
    if (!IsFloat(type)) {
      values[position] = static_cast<double>(IntegerValue(type, value.bits));
      known = known && value.open == 0;
      return;
    }
    const int padding = Info(type).padding;
    const double number = values[position] = ToDouble(Format(type), value.bits >> padding);
    // The sign of a zero changes no sum but one of zero, whose sign is open anyway.
    const uint64_t harmless = number == 0 ? Format(type).sign_bit() : 0;
    known = known && ((value.open >> padding) & ~harmless) == 0 && std::isfinite(number) &&
            (value.bits & ~value.open & LowMask(padding)) == 0;
    if (number == 0 || !known) return;
    int exponent = 0;
    const auto significand =
        static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), 53));
    known = exponent > LeastExponent(type);  // Subnormals may be flushed.
    grain = std::min(grain, exponent - 53 + std::countr_zero(significand));
  }

  static int LeastExponent(ir::Type type) { return 2 - (1 << (Format(type).exponent_bits - 1)); }
  static constexpr int kNoGrain = 1 << 16;

  std::vector<double> values;
  int grain = kNoGrain;  // Every value is a multiple of 2 to this power.
  bool known = true;
  bool unwritten = false;
};

ir::Value Accumulate(const Step::MatrixProduct& product, const Terms& a, const Terms& b,
                     const Terms& c, double sign) {
  const ir::MatrixForm& form = product.form;
  const ir::Type type = form.accumulator;
  double sum = c.values[0];
  double bound = std::abs(sum);
  for (int i = 0; i < form.k; ++i) {
    sum += sign * a.values[i] * b.values[i];
    bound += std::abs(a.values[i] * b.values[i]);
  }
  ir::Value result;
  bool exact = a.known && b.known && c.known;
  if (IsFloat(type)) {
    // Hopper sums fp8 products with about 13 bits.
    const int precision = std::min(Format(type).mantissa_bits + 1, Bits(form.a) == 8 ? 13 : 53);
    const int grain = std::min(a.grain + b.grain, c.grain);
    const int least = Terms::LeastExponent(type);
    exact =
        exact && grain >= least && bound < std::ldexp(1, std::min(grain + precision, 1 - least));
    result = {FromDouble(type, sum), sum == 0 ? Format(type).sign_bit() : 0};
  } else {
    exact = exact && (!product.saturates || bound <= INT32_MAX);
    result = {static_cast<uint64_t>(static_cast<int64_t>(sum)) & LowMask(32)};
  }
  if (exact) return result;
  return {result.bits, LowMask(Bits(type)), 0, a.unwritten || b.unwritten || c.unwritten};
}

ir::Value FragmentElement(const PtxThread& thread, std::span<const Slot> slots, ir::Type type,
                          int number) {
  const int packed = ir::MatrixForm::PerRegister(type);
  return Slice(thread.At(slots[number / packed]), number % packed * Bits(type), Bits(type));
}

std::vector<Terms> FromFragments(const PtxThread& first, const ir::MatrixForm& form, bool is_a,
                                 std::span<const Slot> slots) {
  const int rows = is_a ? form.m : form.n;
  const ir::Type type = is_a ? form.a : form.b;
  std::vector<Terms> matrix(rows, {std::vector<double>(form.k)});
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    for (int number = 0; number < rows * form.k / ir::kWarpSize; ++number) {
      const auto [row, column] = is_a ? form.InA(lane, number) : form.InB(lane, number);
      matrix[row].Set(column, FragmentElement(first.After(lane), slots, type, number), type);
    }
  }
  return matrix;
}

// The layouts of the ISA's "Shared Memory Matrix Layout".
struct Descriptor {
  explicit Descriptor(uint64_t bits)
      : start((bits & 0x3fff) * 16),
        leading(((bits >> 16) & 0x3fff) * 16),
        stride(((bits >> 32) & 0x3fff) * 16),
        swizzle(bits >> 62 == 0 ? 0 : 256 >> (bits >> 62)) {}

  // Of byte `along` of line `across`. A line runs along k, or if transposed along m or n.
  uint64_t AddressOf(uint64_t across, uint64_t along, bool transposed) const {
    const uint64_t width = std::max(swizzle, ir::kChunkBytes);
    const bool swapped = transposed && swizzle == 0;
    return ir::Swizzled(start + (across / 8 * (swapped ? leading : stride)) + (across % 8 * width) +
                            (along / width * (swapped ? stride : leading)) + (along % width),
                        swizzle);
  }

  uint64_t start;
  uint64_t leading;
  uint64_t stride;
  int swizzle;
};

std::vector<Terms> FromShared(const PtxThread& thread, const ir::MatrixForm& form, const Slot& slot,
                              bool is_a, bool transposed) {
  Machine& machine = thread.machine;
  const int rows = is_a ? form.m : form.n;
  const int first_row = is_a ? form.m * (thread.id % machine.block_threads / ir::kWarpSize % 4) : 0;
  const ir::Type type = is_a ? form.a : form.b;
  const int size = SizeOf(type);
  const uint64_t bits = thread.Steering(slot, "a matrix descriptor");
  if (((bits >> 49) & 7) != 0)
    thread.Fail(absl::UnimplementedError("the emulator lacks a matrix descriptor's base offset"));
  const Descriptor descriptor(bits);
  std::vector<Terms> matrix(rows, {std::vector<double>(form.k)});
  for (int line = 0; line < (transposed ? form.k : rows); ++line) {
    for (int at = 0; at < (transposed ? rows : form.k); at += ir::kChunkBytes / size) {
      const int along = (transposed ? first_row + at : at) * size;
      const uint64_t address =
          descriptor.AddressOf(transposed ? line : first_row + line, along, transposed);
      const Machine::Place place = thread.LocateIn(ptx::StateSpace::kShared, address,
                                                   ir::kChunkBytes, ir::kChunkBytes, false);
      if (!machine.status.ok()) return matrix;
      const bool sound = thread.Touch(place, ir::kChunkBytes, Access::kRead,
                                      machine.order.Now(thread.id, kMatrixReads));
      for (int i = 0; i < ir::kChunkBytes / size; ++i) {
        const ir::Value value =
            sound ? LoadValue(place.memory, place.at + static_cast<size_t>(i * size), size)
                  : Slice(kUnwritten, 0, Bits(type));
        matrix[transposed ? at + i : line].Set(transposed ? line : at + i, value, type);
      }
    }
  }
  return matrix;
}

// With no `addends`, c is zero.
void Multiply(const PtxThread& first, const Step::MatrixProduct& product,
              const std::vector<Terms>& a, const std::vector<Terms>& b,
              std::span<const Slot> addends, double sign) {
  const ir::MatrixForm& form = product.form;
  const ir::Type type = form.accumulator;
  const int packed = ir::MatrixForm::PerRegister(type);
  std::vector<ir::Value> results;
  Terms c{{0}};
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    const PtxThread thread = first.After(lane);
    results.assign(product.d.size(), {});
    for (int number = 0; number < form.c_registers() * packed; ++number) {
      const auto [row, column] = form.InC(lane, number);
      c = {std::move(c.values)};
      const ir::Value addend =
          addends.empty() ? ir::Value{} : FragmentElement(thread, addends, type, number);
      c.Set(0, addend, type);
      Place(Accumulate(product, a[row], b[column], c, sign), number % packed * Bits(type),
            results[number / packed]);
    }
    for (size_t i = 0; i < results.size(); ++i)
      thread.Write(product.d[i], results[i], ir::Type::kB64);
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
  Multiply(first, mma.product, FromFragments(first, form, true, mma.a),
           FromFragments(first, form, false, mma.b), mma.c, 1);
}

// The sums are written at once: ptxas itself waits before an instruction that reads them early.
void RunForWarp(const PtxThread& first, const Step::Wgmma& wgmma) {
  const ir::MatrixForm& form = wgmma.product.form;
  const auto flag = [&](const Slot& slot) { return first.SteeringWord(slot, "a wgmma's flag"); };
  const std::vector<Terms> a =
      wgmma.a.size() > 1 ? FromFragments(first, form, true, wgmma.a)
                         : FromShared(first, form, wgmma.a[0], true, flag(wgmma.a_transposed) != 0);
  const std::vector<Terms> b =
      FromShared(first, form, wgmma.b_descriptor, false, flag(wgmma.b_transposed) != 0);
  Multiply(first, wgmma.product, a, b,
           flag(wgmma.accumulates) != 0 ? wgmma.product.d : std::span<const Slot>(),
           flag(wgmma.a_sign) == flag(wgmma.b_sign) ? 1 : -1);
}

}  // namespace warpsmith::oracles
