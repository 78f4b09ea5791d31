#include "oracles/machine/matrix.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/numeric/conversion.h"
#include "oracles/machine/skew.h"

namespace warpsmith::oracles {
namespace {

int LeastExponent(ir::Type type) { return 2 - (1 << (Format(type).exponent_bits - 1)); }

ir::Value Accumulate(const ir::MatrixForm& form, const Terms& a, const Terms& b, const Terms& c,
                     bool saturates, double sign, std::optional<int> sample) {
  const ir::Type type = form.accumulator;
  double sum = c.values[0];
  double bound = std::abs(sum);
  for (int i = 0; i < form.k; ++i) {
    sum += sign * a.values[i] * b.values[i];
    bound += std::abs(a.values[i] * b.values[i]);
  }
  ir::Value result;
  const bool known = a.known && b.known && c.known;
  bool exact = known && a.slack + b.slack + c.slack == 0;
  if (IsFloat(type)) {
    // Hopper sums fp8 products with about 13 bits.
    const int precision = std::min(Format(type).mantissa_bits + 1, Bits(form.a) == 8 ? 13 : 53);
    const int grain = std::min(a.grain + b.grain, c.grain);
    const int least = LeastExponent(type);
    exact =
        exact && grain >= least && bound < std::ldexp(1, std::min(grain + precision, 1 - least));
    result = {FromDouble(type, sum), sum == 0 ? Format(type).sign_bit() : 0};
    if (sample && known) {
      const double skew = Skew(*sample, 0, sum);
      if (exact) return {sum == 0 && skew < 0 ? Format(type).sign_bit() : result.bits};
      // Each term is cut off a few bits below the last of the largest.
      const double error = std::ldexp(bound, -std::max(precision - 3, 10)) + (a.slack * b.size) +
                           (b.slack * a.size) + c.slack;
      return {FromDouble(type, sum + (skew * error))};
    }
  } else {
    exact = exact && (!saturates || bound <= INT32_MAX);
    result = {static_cast<uint64_t>(static_cast<int64_t>(sum)) & LowMask(32)};
  }
  if (exact) return result;
  return {result.bits, LowMask(Bits(type)), 0, a.unwritten || b.unwritten || c.unwritten};
}

ir::Value FragmentElement(const Fragment& registers, ir::Type type, int lane, int number) {
  const int packed = ir::MatrixForm::PerRegister(type);
  return Slice(registers[number / packed][lane], number % packed * Bits(type), Bits(type));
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

}  // namespace

void Terms::Set(int position, const ir::Value& value, ir::Type type) {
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
  known = known && ((value.open >> padding) & ~harmless) == 0 && std::isfinite(number);
  if ((value.bits & ~value.open & LowMask(padding)) != 0)
    slack = std::max({slack, std::ldexp(std::abs(number), -Format(type).mantissa_bits), 0x1p-136});
  if (number == 0 || !known) return;
  size += std::abs(number);
  int exponent = 0;
  const auto significand =
      static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), 53));
  if (exponent <= LeastExponent(type)) slack = std::max(slack, std::abs(number));
  grain = std::min(grain, exponent - 53 + std::countr_zero(significand));
}

Factor FactorInRegisters(const ir::MatrixForm& form, bool is_a, const Fragment& registers) {
  const int rows = is_a ? form.m : form.n;
  const ir::Type type = is_a ? form.a : form.b;
  Factor matrix(rows, {std::vector<double>(form.k)});
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    for (int number = 0; number < rows * form.k / ir::kWarpSize; ++number) {
      const auto [row, column] = is_a ? form.InA(lane, number) : form.InB(lane, number);
      matrix[row].Set(column, FragmentElement(registers, type, lane, number), type);
    }
  }
  return matrix;
}

Factor FactorInShared(const MachineThread& thread, const ir::MatrixForm& form, bool is_a,
                      uint64_t descriptor, bool transposed) {
  Machine& machine = thread.machine;
  const int rows = is_a ? form.m : form.n;
  const int first_row = is_a ? form.m * (thread.id % machine.block_threads / ir::kWarpSize % 4) : 0;
  const ir::Type type = is_a ? form.a : form.b;
  const int size = SizeOf(type);
  if (((descriptor >> 49) & 7) != 0)
    thread.Fail(absl::UnimplementedError("the emulator lacks a matrix descriptor's base offset"));
  const Descriptor layout(descriptor);
  Factor matrix(rows, {std::vector<double>(form.k)});
  for (int line = 0; line < (transposed ? form.k : rows); ++line) {
    for (int at = 0; at < (transposed ? rows : form.k); at += ir::kChunkBytes / size) {
      const int along = (transposed ? first_row + at : at) * size;
      const uint64_t address =
          layout.AddressOf(transposed ? line : first_row + line, along, transposed);
      const Machine::Place place =
          thread.Locate(kSharedWindow + address, ir::kChunkBytes, ir::kChunkBytes, false);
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

Fragment MultiplyMatrices(const ir::MatrixForm& form, const Factor& a, const Factor& b,
                          const Fragment& c, bool saturates, std::optional<int> sample,
                          double sign) {
  const ir::Type type = form.accumulator;
  const int packed = ir::MatrixForm::PerRegister(type);
  Fragment results(form.c_registers());
  Terms addend{{0}};
  for (int lane = 0; lane < ir::kWarpSize; ++lane) {
    for (int number = 0; number < form.c_registers() * packed; ++number) {
      const auto [row, column] = form.InC(lane, number);
      addend = {std::move(addend.values)};
      addend.Set(0, c.empty() ? ir::Value{} : FragmentElement(c, type, lane, number), type);
      Place(Accumulate(form, a[row], b[column], addend, saturates, sign, sample),
            number % packed * Bits(type), results[number / packed][lane]);
    }
  }
  return results;
}

}  // namespace warpsmith::oracles
