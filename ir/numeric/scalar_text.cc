#include "ir/numeric/scalar_text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "ir/numeric/conversion.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

// These take a literal in lower case, less its sign.

std::optional<uint64_t> IntegerLiteral(std::string_view word) {
  for (const std::string_view suffix : {"ull", "llu", "ul", "lu", "ll", "u", "l"}) {
    if (!word.ends_with(suffix)) continue;
    word.remove_suffix(suffix.size());
    break;
  }
  if (word.starts_with("0x")) return ParseDigits(word.substr(2), 16);
  if (word.starts_with("0b")) return ParseDigits(word.substr(2), 2);
  return ParseDigits(word, word.starts_with('0') ? 8 : 10);
}

std::optional<double> FloatLiteral(std::string_view word) {
  const bool has_digits = word.starts_with('.') || (!word.empty() && absl::ascii_isdigit(word[0]));
  if (!has_digits && !word.starts_with("inf") && !word.starts_with("nan")) return std::nullopt;
  if (word.starts_with("0x") && word.find('p') == std::string_view::npos) return std::nullopt;
  const bool is_single = has_digits && word.ends_with('f');
  if (is_single || (has_digits && word.ends_with('l'))) word.remove_suffix(1);
  float single = 0;
  double value = 0;
  if (is_single ? !absl::SimpleAtof(ForAbseil(word), &single)
                : !absl::SimpleAtod(ForAbseil(word), &value))
    return std::nullopt;
  return is_single ? single : value;
}

// PTX's 0f and 0d, which give the bits of an f32 and an f64.
absl::StatusOr<uint64_t> FromExactFloat(Type type, std::string_view word, bool negative) {
  const Type written = word[1] == 'f' ? Type::kF32 : Type::kF64;
  const std::optional<uint64_t> digits = ParseDigits(word.substr(2), 16);
  if (!digits || std::ssize(word) != 2 + (Bits(written) / 4))
    return BadInput("needs ", Bits(written) / 4, " hex digits after ", word.substr(0, 2));
  const uint64_t bits = *digits ^ (negative ? Format(written).sign_bit() : 0);
  if (type == written || (Info(type).kind == TypeInfo::kBits && Bits(type) == Bits(written)))
    return bits;
  if (!IsFloat(type) || Lanes(type) > 1)
    return BadInput("is an ", Name(written), ", which is no ", Name(type));
  return FromDouble(type, ToDouble(Format(written), bits));
}

absl::StatusOr<uint64_t> FromLiteral(Type type, std::string_view word, bool negative) {
  if (word.size() > 2 && (word.starts_with("0f") || word.starts_with("0d")))
    return FromExactFloat(type, word, negative);
  const std::optional<uint64_t> whole = IntegerLiteral(word);
  if (!whole && word.starts_with('0') && ParseDigits(word, 10))
    return BadInput("starts with 0, as an octal number does, but is none; leave out the 0");
  const bool gives_bits = whole && (word.starts_with("0x") || word.starts_with("0b"));
  if (IsFloat(type) && Lanes(type) == 1 && !gives_bits) {
    const std::optional<double> value = whole ? static_cast<double>(*whole) : FloatLiteral(word);
    if (!value) return BadInput("is not a number");
    return FromDouble(type, negative ? -*value : *value);
  }
  if (!whole) return BadInput("is not an integer");
  const Int128 value = negative ? -Int128{*whole} : *whole;
  if (value < Lowest(type) || value > (gives_bits ? LowMask(Bits(type)) : Highest(type)))
    return absl::OutOfRangeError(Cat("does not fit ", Name(type)));
  return static_cast<uint64_t>(value) & LowMask(Bits(type));
}

}  // namespace

absl::StatusOr<uint64_t> ParseScalar(Type type, std::string_view text) {
  // A typeset minus comes with text pasted from a document, and C puts ' between digits.
  const std::string plain = absl::AsciiStrToLower(absl::StrReplaceAll(
      absl::StripAsciiWhitespace(ForAbseil(text)), {{"\xe2\x88\x92", "-"}, {"'", ""}}));
  const bool negative = plain.starts_with('-');
  const absl::StatusOr<uint64_t> bits = FromLiteral(
      type, std::string_view(plain).substr(negative || plain.starts_with('+') ? 1 : 0), negative);
  if (bits.ok()) return bits;
  return BadInput(absl::IsOutOfRange(bits.status()) ? std::string(text) : Quoted(text), " ",
                  bits.status().message());
}

}  // namespace warpsmith::ir
