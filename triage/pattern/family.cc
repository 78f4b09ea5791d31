#include "triage/pattern/family.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "support/bits.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

struct TypeWord {
  std::string word;
  std::string kind;  // "int", "half", "float", "narrow", "tf32" or "pred".
  int bits = 0;      // Of a lane.
};

std::optional<TypeWord> TypeOfWord(const std::string& word) {
  const std::string lane = word.substr(0, word.find('x'));
  if (IsOneOf(lane, {"pred", "tf32"})) return TypeWord{word, lane};
  if (IsOneOf(lane, {"f16", "bf16"})) return TypeWord{word, "half", 16};
  if (lane.starts_with("ue8m") || (lane.size() == 4 && lane[0] == 'e' && lane[2] == 'm'))
    return TypeWord{word, "narrow", 8};
  if (lane.size() < 2 || !Contains("bsuf", lane.substr(0, 1)) || !absl::ascii_isdigit(lane[1]))
    return std::nullopt;
  return TypeWord{word, lane[0] == 'f' ? "float" : "int",
                  static_cast<int>(ParseUnsigned(lane.substr(1)).value_or(0))};
}

Family FamilyOfConversion(const TypeWord& to, const TypeWord& from, bool saturates) {
  if (to.kind == "tf32" || to.kind == "narrow") return {"cvt to " + to.kind, Family::kFormat};
  if (from.kind == "narrow") return {"cvt from narrow", Family::kFormat};
  if (to.kind == "int" && from.kind == "int" && !saturates)
    return to.bits > from.bits ? Family{"cvt.widen"} : Family{"move", Family::kCarrier};
  const auto side = [](const TypeWord& type) { return type.kind == "int" ? "int" : "float"; };
  // From a float to an integer it always saturates.
  if (!saturates || (to.kind == "int" && from.kind != "int"))
    return {Cat("cvt.", side(to), ".", side(from))};
  return {Cat("cvt.sat.", side(to)), Family::kRare, true};
}

Family FamilyOfWords(const std::vector<std::string>& words, const std::vector<TypeWord>& types) {
  const auto says = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  std::string name = words[0];
  if (IsOneOf(name, {"mov", "ld", "ldu", "st", "cvta"})) return {"move", Family::kCarrier};
  if (IsOneOf(name, {"bra", "brx", "ret", "exit", "call", "trap", "bar", "barrier", "fence",
                     "membar", "mbarrier", "elect", "mapa", "nanosleep"}))
    return {name, Family::kCarrier};
  if (name == "cvt" && types.size() >= 2)
    return FamilyOfConversion(types[0], types[1], says("sat"));
  if (name == "cp" || types.empty()) return {Cat(name, says("bulk") ? ".bulk" : ""), Family::kRare};
  const TypeWord& type = types[0];
  if (IsOneOf(name, {"atom", "red"})) return {Cat("atom.", type.bits), Family::kRare};
  if (IsOneOf(name, {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vmad"}))
    return {name == "vmad" ? name : "vadd", Family::kRare, says("sat")};
  if (IsOneOf(name, {"shl", "shr"})) return {Cat(name, ".", type.bits)};
  if (IsOneOf(name, {"mma", "wgmma", "selp", "slct"})) return {name};
  const bool is_float = IsOneOf(type.kind, {"half", "float"});
  // The ISA calls the arithmetic of 16-bit integers machine-specific, and ptxas widens it.
  if (IsOneOf(name, {"abs", "neg"}) && !is_float && type.bits == 16)
    return {"neg.16", Family::kRare};
  bool is_rare =
      !IsOneOf(name, {"add",  "sub",  "mul",  "mad",  "fma",  "div",  "rem",  "min",     "max",
                      "abs",  "neg",  "and",  "or",   "xor",  "not",  "setp", "prmt",    "bfe",
                      "bfi",  "shf",  "popc", "clz",  "sad",  "rcp",  "sqrt", "brev",    "bfind",
                      "shfl", "vote", "addc", "subc", "madc", "dp2a", "dp4a", "copysign"});
  if (says("relu") && !is_float) return {"relu.int", Family::kRare};
  if (name == "vote" && says("uni")) return {"vote.uni", Family::kRare};
  // One expansion serves both, whatever a `set` then makes of the predicate.
  if (name == "set" && says("ftz") && !is_float) return {"setp.ftz.float", Family::kRare};
  if (name == "set") is_rare = is_float;
  const bool saturates = says("sat");
  const bool compares_flushed = name == "setp" && says("ftz");
  const bool is_high = says("hi") && IsOneOf(name, {"mul", "mad", "mul24", "mad24"});
  if (name == "setp" && !is_float && (says("eq") || says("ne"))) name += ".eq";
  if (says("cc")) name += ".cc";
  const bool is_packed = !is_float && Contains(type.word, "x2");
  for (const auto& [holds, modifier] :
       {std::pair(is_high, "hi"), std::pair(saturates, "sat"),
        std::pair(says("xorsign"), "xorsign"), std::pair(compares_flushed, "ftz"),
        std::pair(is_packed, "x2")}) {
    if (holds) Append(name, ".", modifier);
    is_rare = is_rare || holds;
  }
  return {Cat(name, is_float ? ".float" : ".int"), is_rare ? Family::kRare : Family::kCommon,
          saturates};
}

}  // namespace

bool ServesPredicates(std::string_view opcode) {
  // A comparison that flushes is expanded, and has bugs of its own.
  if (Contains(opcode, ".ftz")) return false;
  return IsOneOf(opcode.substr(0, opcode.find('.')), {"selp", "setp", "testp"}) ||
         IsOneOf(opcode, {"and.pred", "or.pred", "xor.pred", "not.pred"});
}

Family FamilyOfOpcode(std::string_view opcode) {
  const std::vector<std::string> words = Split(opcode, '.');
  std::vector<TypeWord> types;
  for (const std::string& word : words) {
    if (std::optional<TypeWord> type = TypeOfWord(word)) types.push_back(*std::move(type));
  }
  Family family = FamilyOfWords(words, types);
  if (types.empty() || types[0].kind == "pred" || IsOneOf(words[0], {"slct", "mma", "wgmma"}))
    return family;
  if (!IsOneOf(words[0], {"setp", "testp"}))
    family.result = {types[0].word, types[0].kind != "int"};
  if (words[0] != "selp") family.source = {types.back().word, types.back().kind != "int"};
  return family;
}

}  // namespace warpsmith::triage
