// The shapes of tensor-core instructions, and which thread holds which element.
#pragma once

#include <optional>
#include <string_view>

#include "ir/numeric/type.h"

namespace warpsmith::ir {

inline constexpr int kWarpSize = 32;
inline constexpr int kWarpgroupSize = 128;

// d = a * b + c. For wgmma, `m` is the 16 rows of one warp.
struct MatrixForm {
  struct Position {
    int row;
    int column;
  };

  int m = 0;
  int n = 0;
  int k = 0;
  Type accumulator = Type::kF32;
  Type a = Type::kF16;
  Type b = Type::kF16;

  // How many registers of a thread each matrix takes.
  int a_registers() const { return m * k / kWarpSize / PerRegister(a); }
  int b_registers() const { return n * k / kWarpSize / PerRegister(b); }
  int c_registers() const { return m * n / kWarpSize / PerRegister(accumulator); }
  static int PerRegister(Type type) { return Bits(type) >= 32 ? 1 : 32 / Bits(type); }

  // Where a lane's `number`th element lies. The rows of b run along n, and its columns along k.
  Position InA(int lane, int number) const { return InOperand(m, a, lane, number); }
  Position InB(int lane, int number) const { return InOperand(n, b, lane, number); }
  Position InC(int lane, int number) const;

 private:
  static Position InOperand(int rows, Type type, int lane, int number);
};

// Of an opcode such as mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32, or one of wgmma.
std::optional<MatrixForm> ParseMatrixForm(std::string_view opcode);

}  // namespace warpsmith::ir
