// How an atomic or a reducing copy combines its value with the one in memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/numeric/type.h"

namespace warpsmith::ir {

enum class Reduction : uint8_t { kNone, kAdd, kMin, kMax, kAnd, kOr, kXor, kInc, kDec };

inline constexpr auto kReductionNames =
    std::to_array<std::string_view>({"", "add", "min", "max", "and", "or", "xor", "inc", "dec"});

constexpr std::string_view Name(Reduction reduction) {
  return kReductionNames[static_cast<size_t>(reduction)];
}

constexpr std::optional<Reduction> ParseReduction(std::string_view name) {
  for (size_t i = 1; i < kReductionNames.size(); ++i) {
    if (kReductionNames[i] == name) return static_cast<Reduction>(i);
  }
  return std::nullopt;
}

constexpr bool IsBitwise(Reduction reduction) {
  return reduction >= Reduction::kAnd && reduction <= Reduction::kXor;
}

// Whether many of them give one result in any order.
constexpr bool Commutes(Reduction reduction, Type type) {
  return reduction != Reduction::kNone && reduction < Reduction::kInc &&
         (IsInteger(type) || reduction != Reduction::kAdd);
}

// The pairs that the ISA lists for cp.reduce.async.bulk.tensor. An H100 faults on most others.
constexpr bool CopyReduces(Reduction reduction, Type type) {
  switch (type) {
    case Type::kU32: return true;
    case Type::kS32:
    case Type::kU64: return reduction < Reduction::kInc;
    case Type::kS64: return reduction == Reduction::kMin || reduction == Reduction::kMax;
    case Type::kF16:
    case Type::kBf16: return reduction <= Reduction::kMax;
    case Type::kF32: return reduction == Reduction::kAdd;
    default: return false;
  }
}

// The type as the instruction names it.
constexpr std::string_view ReducedTypeName(Reduction reduction, Type type) {
  if (IsBitwise(reduction)) return Bits(type) == 64 ? "b64" : "b32";
  return Name(reduction == Reduction::kAdd && type == Type::kS64 ? Type::kU64 : type);
}

}  // namespace warpsmith::ir
