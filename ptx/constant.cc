#include "ptx/constant.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "ir/numeric/conversion.h"
#include "ptx/tokens.h"
#include "support/text.h"

namespace warpsmith::ptx {
namespace {

constexpr int kMaxExpressionDepth = 256;

template <typename Number, typename... Base>
std::errc ParseAll(std::string_view text, Number& number, Base... base) {
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return stop == text.end() ? error : std::errc::invalid_argument;
}

std::errc ParseLiteral(std::string_view word, Constant& literal) {
  const char marker = word.size() > 2 && word[0] == '0' ? absl::ascii_tolower(word[1]) : '\0';
  if (marker == 'f' || marker == 'd') {
    literal.kind = marker == 'f' ? Constant::kFloat32 : Constant::kFloat64;
    if (word.size() != (marker == 'f' ? 10 : 18)) return std::errc::invalid_argument;
    return ParseAll(word.substr(2), literal.bits, 16);
  }
  if (marker != 'x' && word.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    const std::errc error = ParseAll(word, value);
    literal = {Constant::kFloat64, std::bit_cast<uint64_t>(value)};
    return error;
  }
  const bool has_suffix = word.ends_with('U');
  if (has_suffix) word.remove_suffix(1);
  const std::errc error = marker == 'x' || marker == 'b'
                              ? ParseAll(word.substr(2), literal.bits, marker == 'x' ? 16 : 2)
                              : ParseAll(word, literal.bits, word.starts_with('0') ? 8 : 10);
  literal.kind = has_suffix || literal.bits > INT64_MAX ? Constant::kUnsigned : Constant::kSigned;
  return error;
}

Constant ReadLiteral(Scanner& in) {
  if (in.TakeIf(kWarpSizeName)) return {Constant::kSigned, 32};
  if (!IsNumber(in.Peek())) in.FailExpecting("a number");
  if (!in.ok()) return {};
  const std::string_view word = in.Take();
  Constant literal;
  const std::errc error = ParseLiteral(word, literal);
  if (error == std::errc::result_out_of_range) {
    Lack(in, Cat("literals beyond 64 bits, as ", Quoted(word)));
  } else if (error != std::errc()) {
    in.Fail(Cat(Quoted(word), " is not a number"));
  }
  return literal;
}

// As in C. It is 0 for what is no binary operator.
int PrecedenceOf(std::string_view token) {
  if (token.empty() || token[0] == ',' || token[0] == ';' || token[0] == ']') return 0;
  constexpr std::array<std::array<std::string_view, 4>, 10> kWeakestFirst = {
      {{"||"},
       {"&&"},
       {"|"},
       {"^"},
       {"&"},
       {"==", "!="},
       {"<", ">", "<=", ">="},
       {"<<", ">>"},
       {"+", "-"},
       {"*", "/", "%"}}};
  for (int level = 0; level < std::ssize(kWeakestFirst); ++level) {
    if (std::ranges::count(kWeakestFirst[level], token) > 0) return level + 1;
  }
  return 0;
}

Constant Truth(bool holds) { return {Constant::kSigned, holds ? 1U : 0U}; }

template <typename Number>
std::optional<Constant> Compared(std::string_view op, Number a, Number b) {
  if (op == "==") return Truth(a == b);
  if (op == "!=") return Truth(a != b);
  if (op == "<") return Truth(a < b);
  if (op == ">") return Truth(a > b);
  if (op == "<=") return Truth(a <= b);
  if (op == ">=") return Truth(a >= b);
  return std::nullopt;
}

class Evaluator {
 public:
  explicit Evaluator(Scanner& in) : in_(in) {}

  Constant Conditional(int depth) {
    const Constant condition = Binary(1, depth);
    if (!in_.TakeIf("?")) return condition;
    const Constant if_true = Conditional(depth + 1);
    in_.Expect(":");
    const Constant if_false = Conditional(depth + 1);
    // As in ptxas, the one that is chosen keeps its own type.
    return Integer(condition).bits != 0 ? if_true : if_false;
  }

  Constant Integer(const Constant& value) {
    if (!value.is_integer()) in_.Fail("expected an integer, found a float");
    return value;
  }

 private:
  Constant Binary(int lowest, int depth) {
    Constant left = Unary(depth);
    for (int precedence = 0; (precedence = PrecedenceOf(in_.Peek())) >= lowest;) {
      const std::string_view op = in_.Take();
      const Constant right = Operable(Binary(precedence + 1, depth + 1));
      left = Operable(left).is_integer() ? OfIntegers(op, left, Integer(right))
                                         : OfFloats(op, left, right);
    }
    return left;
  }

  Constant Unary(int depth) {
    if (depth > kMaxExpressionDepth)
      Lack(in_, Cat("expressions that nest over ", kMaxExpressionDepth, " deep"));
    if (in_.TakeIf("+")) return Unary(depth + 1);
    if (in_.TakeIf("!")) return Truth(Integer(Unary(depth + 1)).bits == 0);
    if (in_.TakeIf("~")) return {Constant::kUnsigned, ~Integer(Unary(depth + 1)).bits};
    if (in_.TakeIf("-")) {
      const Constant value = Operable(Unary(depth + 1));
      return {value.kind,
              value.is_integer() ? -value.bits : value.bits ^ ir::kDoubleFormat.sign_bit()};
    }
    if (!in_.TakeIf("(")) return ReadLiteral(in_);
    if (in_.Peek() == ".s64" || in_.Peek() == ".u64") {
      const Constant::Kind kind = in_.Take() == ".s64" ? Constant::kSigned : Constant::kUnsigned;
      in_.Expect(")");
      return {kind, Integer(Unary(depth + 1)).bits};
    }
    const Constant value = Conditional(depth + 1);
    in_.Expect(")");
    return value;
  }

  // The ISA forbids it, and ptxas computes with the bits as if they were an f64's.
  Constant Operable(const Constant& value) {
    if (value.kind == Constant::kFloat32) Lack(in_, "expressions on a literal that starts with 0f");
    return value;
  }

  Constant OfIntegers(std::string_view op, const Constant& left, const Constant& right) {
    const Constant::Kind kind = std::max(left.kind, right.kind);
    const uint64_t a = left.bits;
    const uint64_t b = right.bits;
    const auto signed_a = static_cast<int64_t>(a);
    const auto signed_b = static_cast<int64_t>(b);
    if (const std::optional<Constant> compared =
            kind == Constant::kSigned ? Compared(op, signed_a, signed_b) : Compared(op, a, b))
      return *compared;
    if (op == "||") return Truth(a != 0 || b != 0);
    if (op == "&&") return Truth(a != 0 && b != 0);
    if (op == "|") return {kind, a | b};
    if (op == "^") return {kind, a ^ b};
    if (op == "&") return {kind, a & b};
    if (op == "+") return {kind, a + b};
    if (op == "-") return {kind, a - b};
    if (op == "*") return {kind, a * b};
    // ptxas takes a shift's count modulo 64.
    if (op == "<<") return {left.kind, a << (b % 64)};
    if (op == ">>")
      return {left.kind, left.kind == Constant::kSigned
                             ? static_cast<uint64_t>(signed_a >> (b % 64))
                             : a >> (b % 64)};
    if (b == 0) return DividedByZero();
    if (op == "%") return {Constant::kUnsigned, a % b};
    return {kind,
            kind == Constant::kSigned ? static_cast<uint64_t>(Int128{signed_a} / signed_b) : a / b};
  }

  Constant OfFloats(std::string_view op, const Constant& left, const Constant& right) {
    if (right.is_integer()) in_.Fail("expected a float, found an integer");
    const auto a = std::bit_cast<double>(left.bits);
    const auto b = std::bit_cast<double>(right.bits);
    if (const std::optional<Constant> compared = Compared(op, a, b)) return *compared;
    const auto result = [](double value) {
      return Constant{Constant::kFloat64, std::bit_cast<uint64_t>(value)};
    };
    if (op == "+") return result(a + b);
    if (op == "-") return result(a - b);
    if (op == "*") return result(a * b);
    if (op == "/") return b == 0 ? DividedByZero() : result(a / b);
    return Integer(left);
  }

  Constant DividedByZero() {
    in_.Fail("a constant expression divides by zero");
    return {};
  }

  Scanner& in_;
};

}  // namespace

Constant ReadConstant(Scanner& in) { return Evaluator(in).Conditional(0); }

uint64_t ReadInteger(Scanner& in) { return Evaluator(in).Integer(ReadConstant(in)).bits; }

uint64_t ReadCount(Scanner& in, uint64_t highest) {
  const uint64_t count = Evaluator(in).Integer(ReadLiteral(in)).bits;
  if (count > highest) Lack(in, Cat("room for ", count, " here; its limit is ", highest));
  return in.ok() ? count : 0;
}

uint32_t NarrowedToFloat32(uint64_t bits) {
  if (!ir::kDoubleFormat.IsNan(bits))
    return FromDouble(ir::Type::kF32, std::bit_cast<double>(bits));
  // It keeps its sign and the top of its payload.
  return ((bits >> 32) & 0x80000000) | 0x7fc00000 | ((bits >> 29) & 0x3fffff);
}

}  // namespace warpsmith::ptx
