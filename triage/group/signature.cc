#include "triage/group/signature.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "support/text.h"
#include "triage/pattern/family.h"
#include "triage/pattern/ptx_names.h"

namespace warpsmith::triage {
namespace {

constexpr auto kNeedFlags =
    std::to_array<std::pair<std::string_view, bool Need::*>>({{"unpacks", &Need::unpacks},
                                                              {"negates", &Need::negates},
                                                              {"source", &Need::source},
                                                              {"constant", &Need::constant},
                                                              {"guard", &Need::guard},
                                                              {"result", &Need::result}});

}  // namespace

std::string ToString(const Signature& signature) {
  std::string text;
  for (const Need& need : signature) {
    Append(text, text.empty() ? "" : " ", need.opcode);
    for (const auto& [name, flag] : kNeedFlags) {
      if (need.*flag) Append(text, "+", name);
    }
  }
  return text;
}

absl::StatusOr<Signature> ParseSignature(const std::string& text) {
  Signature signature;
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const std::vector<std::string> parts = absl::StrSplit(word, '+');
    Need& need = signature.emplace_back(Need{parts[0]});
    for (const std::string& part : std::span(parts).subspan(1)) {
      const auto* found =
          std::ranges::find(kNeedFlags, part, [](const auto& one) { return one.first; });
      if (found == kNeedFlags.end())
        return BadInput(Quoted(part),
                        " is none of unpacks, negates, source, constant, guard and result");
      need.*found->second = true;
    }
  }
  return signature;
}

Signature SignatureOf(const Pattern& pattern) {
  const bool has_edit = pattern.workaround && pattern.workaround != Workaround::kHideSteps;
  Signature signature;
  for (int i = 0; i < std::ssize(pattern.nodes); ++i) {
    const PatternNode& node = pattern.nodes[i];
    const auto is_at = [&](auto end) {
      return has_edit && std::ranges::count(pattern.edges, i, end) > 0;
    };
    for (std::string& opcode : OpcodesOf(node.label)) {
      signature.push_back({std::move(opcode), is_at(&std::pair<int, int>::first),
                           is_at(&std::pair<int, int>::second), node.needed != Constants{},
                           pattern.workaround == Workaround::kBranch && i == pattern.edited_node,
                           FamilyOf(node.label) == "unpack"});
    }
  }
  return signature;
}

std::string Describe(const Signature& signature) {
  constexpr size_t kMostNamed = 4;
  Signature named = signature;
  std::erase_if(named, [](const Need& need) {
    return !need.guard && !need.unpacks && FamilyOfOpcode(need.opcode).kind == Family::kCarrier;
  });
  // One instruction alone says too little, if it needs a move before or after it.
  if (named.empty() || (named.size() == 1 && named[0].has_workaround())) named = signature;
  std::string text;
  for (size_t i = 0; i < std::min(named.size(), kMostNamed); ++i) {
    const Need& need = named[i];
    if (i > 0) text += named[i - 1].result && need.source ? " then " : " and ";
    Append(text, need.guard ? "guarded " : "", need.opcode, need.unpacks ? " to parts" : "",
           need.constant ? " with a constant" : "");
  }
  return named.size() > kMostNamed ? text + " and more" : text;
}

}  // namespace warpsmith::triage
