#include "runtime/launch_text.h"

#include <algorithm>
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "generators/random.h"
#include "ir/conversion.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/files.h"

namespace warpsmith {
namespace {

// Takes what stands before the next colon off `text`.
std::string_view TakeField(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

absl::StatusOr<Bytes> ParseBuffer(std::string_view text, uint64_t seed) {
  const std::string_view kind = TakeField(text);
  if (kind == "hex") {
    if (std::optional<Bytes> bytes = FromHex(text)) return *std::move(bytes);
    return BadInput("hex: takes pairs of hex digits");
  }
  if (kind == "file") {
    ASSIGN_OR_RETURN(const std::string content, ReadFile(text));
    return Bytes(content.begin(), content.end());
  }
  if (kind != "zeros" && kind != "random") {
    return BadInput(
        "expected zeros:BYTES, random:BYTES, hex:DIGITS, file:PATH, a scalar such as u32:7, "
        "struct:BUFFER "
        "or tensormap:TYPE:EXTENTS:BOX:BUFFER");
  }
  const uint64_t size = ParseUnsigned(text).value_or(kMaxFileBytes + 1);
  if (size > kMaxFileBytes)
    return BadInput("a buffer's size is a number of bytes, up to ", kMaxFileBytes);
  Bytes bytes(size);
  Random random(seed);
  if (kind == "random")
    std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random.Next()); });
  return bytes;
}

absl::StatusOr<std::vector<int>> ParseNumbers(std::string_view text, char separator) {
  std::vector<int> numbers;
  for (const std::string& word : Split(text, separator)) {
    const uint64_t number = ParseUnsigned(word).value_or(0);
    if (number < 1 || number > INT32_MAX)
      return BadInput(Quoted(word), " is not a positive number");
    numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

// As swizzle=128, steps=1x2, in=global or symbol=NAME.
absl::Status ParseMapOption(std::string_view text, Argument& map) {
  const std::string_view name = text.substr(0, text.find('='));
  const std::string_view value = text.substr(name.size() + 1);
  if (name == "in") {
    map.kind = Argument::kGlobalMap;
    return Require(value == "global",
                   "a map is in=global, or in the module's variable symbol=NAME");
  }
  if (name == "symbol") {
    map.kind = Argument::kModuleMap;
    map.symbol = value;
    return absl::OkStatus();
  }
  TensorOption option{name, {}};
  for (const std::string& word : Split(value, 'x')) {
    if (!absl::SimpleAtoi(word, &option.values.emplace_back()))
      return BadInput(Quoted(word), " is not a number");
  }
  return SetOption(map.tensor, option);
}

absl::StatusOr<Argument> ParseTensorMap(std::string_view text, uint64_t seed) {
  Argument map{Argument::kTensorMap};
  const std::optional<Type> element = ParseType(TakeField(text));
  if (!element)
    return BadInput(
        "expected tensormap:TYPE:EXTENTS:BOX:BUFFER, as tensormap:f16:64x32:16x8:zeros:4096");
  map.tensor.element = *element;
  ASSIGN_OR_RETURN(map.tensor.extents, ParseNumbers(TakeField(text), 'x'));
  ASSIGN_OR_RETURN(map.tensor.box, ParseNumbers(TakeField(text), 'x'));
  while (text.find('=') < text.find(':')) RETURN_IF_ERROR(ParseMapOption(TakeField(text), map));
  RETURN_IF_ERROR(CheckTensorShape(map.tensor));
  ASSIGN_OR_RETURN(map.bytes, ParseBuffer(text, seed));
  if (std::ssize(map.bytes) != map.tensor.bytes())
    return BadInput("the tensor takes ", map.tensor.bytes(), " bytes, not ", map.bytes.size());
  return map;
}

std::string ArgumentText(const Argument& argument) {
  const Bytes& bytes = argument.bytes;
  const TensorShape& tensor = argument.tensor;
  if (argument.kind == Argument::kBuffer) return "hex:" + ToHex(bytes);
  if (argument.has_map()) {
    std::string options = argument.kind == Argument::kGlobalMap ? ":in=global" : "";
    if (argument.kind == Argument::kModuleMap) options = ":symbol=" + argument.symbol;
    for (const auto& [name, values] : OptionsOf(tensor))
      Append(options, ":", name, "=", absl::StrJoin(values, "x"));
    return Cat("tensormap:", Name(tensor.element), ":", absl::StrJoin(tensor.extents, "x"), ":",
               absl::StrJoin(tensor.box, "x"), options, ":hex:", ToHex(bytes));
  }
  if (bytes.size() > 8 || !std::has_single_bit(bytes.size())) return "struct:hex:" + ToHex(bytes);
  return Cat("u", 8 * bytes.size(), ":0x", absl::Hex(ReadLittleEndian(bytes)));
}

}  // namespace

absl::StatusOr<uint64_t> ParseScalar(Type type, std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (IsFloat(type) && Lanes(type) == 1 && !hex) {
    double value = 0;
    if (!absl::SimpleAtod(ForAbseil(text), &value))
      return BadInput(Quoted(text), " is not a number");
    return FromDouble(type, value);
  }
  const bool negative = text.starts_with('-');
  const std::optional<uint64_t> magnitude = ParseUnsigned(text.substr(negative ? 1 : 0));
  if (!magnitude) return BadInput(Quoted(text), " is not an integer");
  const Int128 value = negative ? -Int128{*magnitude} : *magnitude;
  if (value < Lowest(type) || value > (hex ? LowMask(Bits(type)) : Highest(type)))
    return BadInput(text, " does not fit ", Name(type));
  return static_cast<uint64_t>(value) & LowMask(Bits(type));
}

absl::StatusOr<Argument> ParseArgument(std::string_view text, uint64_t seed) {
  std::string_view rest = text;
  const std::string_view kind = TakeField(rest);
  if (kind == "tensormap") return ParseTensorMap(rest, seed);
  if (const std::optional<Type> type = ParseType(kind); type && type != Type::kPred) {
    ASSIGN_OR_RETURN(const uint64_t bits, ParseScalar(*type, rest));
    return Argument{Argument::kValue, LittleEndianBytes(bits, SizeOf(*type))};
  }
  ASSIGN_OR_RETURN(Bytes bytes, ParseBuffer(kind == "struct" ? rest : text, seed));
  return Argument{kind == "struct" ? Argument::kValue : Argument::kBuffer, std::move(bytes)};
}

absl::StatusOr<Dim3> ParseDim3(std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<int> numbers, ParseNumbers(text, ','));
  if (numbers.size() > 3) return BadInput("expected X, X,Y or X,Y,Z");
  if (numbers.size() > 1 && *std::max_element(numbers.begin() + 1, numbers.end()) > 65535)
    return BadInput("Y and Z are at most 65535");
  Dim3 dim = {1, 1, 1};
  std::ranges::copy(numbers, dim.begin());
  return dim;
}

std::vector<std::string> LaunchFlags(const Launch& launch) {
  std::vector<std::string> flags = {"--kernel", launch.kernel};
  for (const auto& [flag, dim] : {std::pair("--grid", launch.grid),
                                  {"--block", launch.block},
                                  {"--cluster", launch.cluster}}) {
    if (Volume(dim) > 1)
      flags.insert(flags.end(),
                   {flag, dim[0] == Volume(dim) ? Cat(dim[0]) : absl::StrJoin(dim, ",")});
  }
  if (launch.shared_bytes > 0) flags.insert(flags.end(), {"--shared", Cat(launch.shared_bytes)});
  for (const Argument& argument : launch.arguments)
    flags.insert(flags.end(), {"--arg", ArgumentText(argument)});
  return flags;
}

}  // namespace warpsmith
