#include "fuzz/inputs/triton_cache.h"

#include <map>

#include "absl/strings/str_split.h"
#include "support/json.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// As "%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}".
TritonFacts::Parameter ParameterOf(const std::string& text) {
  const std::map<std::string, ir::Type> types = {
      {"f16", ir::Type::kF16},    {"bf16", ir::Type::kBf16}, {"f32", ir::Type::kF32},
      {"f64", ir::Type::kF64},    {"i8", ir::Type::kU8},     {"i16", ir::Type::kU16},
      {"i32", ir::Type::kU32},    {"i64", ir::Type::kU64},   {"f8E4M3FN", ir::Type::kE4m3},
      {"f8E5M2", ir::Type::kE5m2}};
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(":<>, )"), absl::SkipEmpty());
  TritonFacts::Parameter parameter{words.size() > 2 && words[1] == "!tt.ptr"};
  const size_t at = parameter.is_pointer ? 2 : 1;
  if (at < words.size() && types.contains(words[at])) parameter.type = types.at(words[at]);
  parameter.multiple = static_cast<int>(std::clamp<uint64_t>(
      ParseUnsigned(NumberAfter(text, "tt.divisibility = ")).value_or(1), 1, 1024));
  return parameter;
}

std::vector<TritonFacts::Parameter> ParametersOf(const std::string& ttir) {
  const size_t start = ttir.find("tt.func public");
  if (start == std::string::npos) return {};
  const std::vector<std::string> parts =
      Split(ttir.substr(start, ttir.find('\n', start) - start), '%');
  std::vector<TritonFacts::Parameter> parameters;
  for (const std::string& part : std::span(parts).subspan(1)) {
    // A descriptor becomes several parameters.
    if (Contains(part, "!tt.tensordesc")) return {};
    parameters.push_back(ParameterOf(part));
  }
  return parameters;
}

}  // namespace

void TritonFacts::ApplyTo(const ptx::Function& kernel, oracles::Signature& signature) const {
  using Item = oracles::Signature::Item;
  // Triton adds up to two, for its scratch memory.
  if (kernel.parameters.size() - parameters.size() > 2) return;
  for (Item& item : signature.items) {
    if (std::cmp_greater_equal(item.parameter, parameters.size())) continue;
    const Parameter& known = parameters[item.parameter];
    item.type = known.type.value_or(item.type);
    if (known.is_pointer && item.kind == Item::kScalar && item.bytes == 8)
      item.kind = Item::kBuffer;
    if (known.is_pointer) continue;
    item.multiple = known.multiple;
    if (known.type && item.kind == Item::kBuffer) item.kind = Item::kScalar;
  }
}

std::optional<TritonFacts> ReadTritonFacts(const Path& ptx) {
  const auto beside = [&](const char* extension) {
    const Path path = Path(ptx).replace_extension(extension);
    return IsFile(path) ? ReadFile(path).value_or("") : "";
  };
  const Json metadata = Json::parse(beside(".json"), nullptr, false);
  if (!metadata.is_object() || !metadata.contains("num_warps") ||
      !metadata.value("shared", Json()).is_number_unsigned())
    return std::nullopt;
  return TritonFacts{metadata["shared"].get<uint32_t>(), ParametersOf(beside(".ttir"))};
}

}  // namespace warpsmith::fuzz
