#include "oracles/ptx_emulator/matrix_steps.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/numeric/conversion.h"

namespace warpsmith {
namespace {

// An 8 by 8 matrix of 16-bit elements, of which each lane holds two in a row.
using Square = std::array<std::array<Value, 8>, 8>;

Value& ElementOf(Square& square, int lane, int half, bool transposed) {
  const int column = (2 * (lane % 4)) + half;
  return transposed ? square[column][lane / 4] : square[lane / 4][column];
}

Square FromRegisters(Machine& machine, const Slot& slot, int first_thread, bool transposed) {
  Square square;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (const int half : {0, 1})
      ElementOf(square, lane, half, transposed) =
          Slice(machine.At(slot, first_thread + lane), 16 * half, 16);
  }
  return square;
}

void ToRegisters(Machine& machine, const Step& step, int number, int first_thread, Square square) {
  for (int lane = 0; lane < kWarpSize; ++lane) {
    Value word;
    for (const int half : {0, 1})
      Place(ElementOf(square, lane, half, step.mode == Mode::kTransposed), 16 * half, word);
    machine.Write(step, step.results[number], first_thread + lane, word, Type::kB32);
  }
}

void MoveSquares(Machine& machine, const Step& step, int first_thread) {
  const bool load = step.kind == Step::kLoadMatrix;
  std::vector<Square> squares(load ? step.results.size() : step.operands.size());
  for (int number = 0; number < std::ssize(squares); ++number) {
    Square& square = squares[number];
    if (!load)
      square = FromRegisters(machine, step.operands[number], first_thread,
                             step.mode == Mode::kTransposed);
    for (int row = 0; row < 8; ++row) {
      const int thread = first_thread + (8 * number) + row;
      const Machine::Place place = machine.LocateAddress(step, 0, thread, 16, 16, !load);
      if (!machine.status.ok()) return;
      const bool sound =
          machine.Touch(step, place, 16, thread, load ? Access::kRead : Access::kWrite);
      for (size_t i = 0; i < 8; ++i) {
        if (!load) StoreValue(square[row][i], place.memory, place.at + (2 * i), 2);
        square[row][i] =
            sound ? LoadValue(place.memory, place.at + (2 * i), 2) : Slice(kUnwritten, 0, 16);
      }
    }
  }
  for (int number = 0; load && number < std::ssize(squares); ++number)
    ToRegisters(machine, step, number, first_thread, squares[number]);
}

// One row of a, one column of b, or one element of c.
struct Terms {
  void Set(int position, const Value& value, Type type) {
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

  static int LeastExponent(Type type) { return 2 - (1 << (Format(type).exponent_bits - 1)); }
  static constexpr int kNoGrain = 1 << 16;

  std::vector<double> values;
  int grain = kNoGrain;  // Every value is a multiple of 2 to this power.
  bool known = true;
  bool unwritten = false;
};

Value Accumulate(const Step& step, const Terms& a, const Terms& b, const Terms& c, double sign) {
  const MatrixForm& form = step.matrix;
  const Type type = form.accumulator;
  double sum = c.values[0];
  double bound = std::abs(sum);
  for (int i = 0; i < form.k; ++i) {
    sum += sign * a.values[i] * b.values[i];
    bound += std::abs(a.values[i] * b.values[i]);
  }
  Value result;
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
    exact = exact && (step.mode != Mode::kSaturating || bound <= INT32_MAX);
    result = {static_cast<uint64_t>(static_cast<int64_t>(sum)) & LowMask(32)};
  }
  if (exact) return result;
  return {result.bits, LowMask(Bits(type)), 0, a.unwritten || b.unwritten || c.unwritten};
}

Value FragmentElement(Machine& machine, std::span<const Slot> slots, int thread, Type type,
                      int number) {
  const int packed = MatrixForm::PerRegister(type);
  return Slice(machine.At(slots[number / packed], thread), number % packed * Bits(type),
               Bits(type));
}

std::vector<Terms> FromFragments(Machine& machine, const MatrixForm& form, bool is_a,
                                 std::span<const Slot> slots, int first_thread) {
  const int rows = is_a ? form.m : form.n;
  const Type type = is_a ? form.a : form.b;
  std::vector<Terms> matrix(rows, {std::vector<double>(form.k)});
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (int number = 0; number < rows * form.k / kWarpSize; ++number) {
      const auto [row, column] = is_a ? form.InA(lane, number) : form.InB(lane, number);
      matrix[row].Set(column, FragmentElement(machine, slots, first_thread + lane, type, number),
                      type);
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
    const uint64_t width = std::max(swizzle, kChunkBytes);
    const bool swapped = transposed && swizzle == 0;
    return Swizzled(start + (across / 8 * (swapped ? leading : stride)) + (across % 8 * width) +
                        (along / width * (swapped ? stride : leading)) + (along % width),
                    swizzle);
  }

  uint64_t start;
  uint64_t leading;
  uint64_t stride;
  int swizzle;
};

std::vector<Terms> FromShared(Machine& machine, const Step& step, const Slot& slot, bool is_a,
                              bool transposed, int thread) {
  const MatrixForm& form = step.matrix;
  const int rows = is_a ? form.m : form.n;
  const int first_row = is_a ? form.m * (thread % machine.block_threads / kWarpSize % 4) : 0;
  const Type type = is_a ? form.a : form.b;
  const int size = SizeOf(type);
  const uint64_t bits = machine.Steering(step, slot, thread, "a matrix descriptor");
  if (((bits >> 49) & 7) != 0)
    machine.Fail(step,
                 absl::UnimplementedError("the emulator lacks a matrix descriptor's base offset"));
  const Descriptor descriptor(bits);
  std::vector<Terms> matrix(rows, {std::vector<double>(form.k)});
  for (int line = 0; line < (transposed ? form.k : rows); ++line) {
    for (int at = 0; at < (transposed ? rows : form.k); at += kChunkBytes / size) {
      const int along = (transposed ? first_row + at : at) * size;
      const uint64_t address =
          descriptor.AddressOf(transposed ? line : first_row + line, along, transposed);
      const Machine::Place place = machine.Locate(step, ptx::StateSpace::kShared, address, thread,
                                                  kChunkBytes, kChunkBytes, false);
      if (!machine.status.ok()) return matrix;
      const bool sound = machine.Touch(step, place, kChunkBytes, thread, Access::kRead,
                                       machine.order.Now(thread, kMatrixReads));
      for (int i = 0; i < kChunkBytes / size; ++i) {
        const Value value =
            sound ? LoadValue(place.memory, place.at + static_cast<size_t>(i * size), size)
                  : Slice(kUnwritten, 0, Bits(type));
        matrix[transposed ? at + i : line].Set(transposed ? line : at + i, value, type);
      }
    }
  }
  return matrix;
}

// With no `addends`, c is zero.
void Multiply(Machine& machine, const Step& step, const std::vector<Terms>& a,
              const std::vector<Terms>& b, std::span<const Slot> addends, double sign,
              int first_thread) {
  const MatrixForm& form = step.matrix;
  const Type type = form.accumulator;
  const int packed = MatrixForm::PerRegister(type);
  std::vector<Value> results;
  Terms c{{0}};
  for (int lane = 0; lane < kWarpSize; ++lane) {
    results.assign(step.results.size(), {});
    for (int number = 0; number < form.c_registers() * packed; ++number) {
      const auto [row, column] = form.InC(lane, number);
      c = {std::move(c.values)};
      c.Set(0,
            addends.empty() ? Value{}
                            : FragmentElement(machine, addends, first_thread + lane, type, number),
            type);
      Place(Accumulate(step, a[row], b[column], c, sign), number % packed * Bits(type),
            results[number / packed]);
    }
    for (size_t i = 0; i < results.size(); ++i)
      machine.Write(step, step.results[i], first_thread + lane, results[i], Type::kB64);
  }
}

// The sums are written at once: ptxas itself waits before an instruction that reads them early.
void MultiplyAsync(Machine& machine, const Step& step, int first_thread) {
  const std::span<const Slot> operands = step.operands;
  const auto flags = operands.last(5);
  const auto flag = [&](int i) {
    return machine.Steering(step, flags[i], first_thread, "a wgmma's flag") & LowMask(32);
  };
  const auto of_a = operands.first(operands.size() - 6);
  const std::vector<Terms> a =
      of_a.size() > 1 ? FromFragments(machine, step.matrix, true, of_a, first_thread)
                      : FromShared(machine, step, of_a[0], true, flag(3) != 0, first_thread);
  const std::vector<Terms> b =
      FromShared(machine, step, operands[of_a.size()], false, flag(4) != 0, first_thread);
  Multiply(machine, step, a, b,
           flag(0) != 0 ? std::span<const Slot>(step.results) : std::span<const Slot>(),
           flag(1) == flag(2) ? 1 : -1, first_thread);
}

}  // namespace

void RunMatrixStep(Machine& machine, const Step& step, int first_thread) {
  const MatrixForm& form = step.matrix;
  const std::span<const Slot> operands = step.operands;
  switch (step.kind) {
    case Step::kMoveMatrix:
      ToRegisters(machine, step, 0, first_thread,
                  FromRegisters(machine, operands[0], first_thread, false));
      break;
    case Step::kMma:
      Multiply(
          machine, step, FromFragments(machine, form, true, operands, first_thread),
          FromFragments(machine, form, false, operands.subspan(form.a_registers()), first_thread),
          operands.last(form.c_registers()), 1, first_thread);
      break;
    case Step::kWgmma: MultiplyAsync(machine, step, first_thread); break;
    default: MoveSquares(machine, step, first_thread);
  }
}

}  // namespace warpsmith
