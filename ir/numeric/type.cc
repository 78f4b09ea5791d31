#include "ir/numeric/type.h"

#include <bit>

namespace warpsmith::ir {
namespace {

Type OfWidth(Type narrowest, int bits) {
  return static_cast<Type>(static_cast<int>(narrowest) +
                           std::countr_zero(static_cast<unsigned>(bits / 8)));
}

}  // namespace

std::optional<Type> ParseType(std::string_view name) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

Type UnsignedType(int bits) { return OfWidth(Type::kU8, bits); }
Type SignedType(int bits) { return OfWidth(Type::kS8, bits); }

Type VariableType(Type type) {
  if (type == Type::kPred) return type;
  if (Bits(type) < 8) return Type::kU8;
  const Type plain = UnsignedType(Bits(type));
  return Info(type).cuda == Info(plain).cuda ? plain : type;
}

}  // namespace warpsmith::ir
