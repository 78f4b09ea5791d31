#include "triage/pattern/widen.h"

#include <map>

#include "ir/ops/op_table.h"

namespace warpsmith::triage {
namespace {

struct Pair {
  Pattern pattern;
  std::set<size_t> forms = {};
  std::set<std::string> producers = {};  // Their families.
};
using Pairs = std::map<std::pair<std::string, std::string>, Pair>;

// An operand needs a constant only if it does in every form.
void Relax(Constants& needed, const Constants& other) {
  for (size_t i = 0; i < needed.size(); ++i)
    needed[i] = needed[i] != 0 && other[i] != 0 ? needed[i] | other[i] : 0;
}

Pair& Note(Pairs& pairs, const PatternNode& producer, const PatternNode& consumer) {
  const Pattern first{{{producer.label, producer.needed}, {consumer.label, consumer.needed}},
                      {{0, 1}},
                      Workaround::kHideResult};
  Pair& pair =
      pairs.try_emplace({FamilyOf(producer.label), FamilyOf(consumer.label)}, first).first->second;
  Relax(pair.pattern.nodes[0].needed, producer.needed);
  Relax(pair.pattern.nodes[1].needed, consumer.needed);
  return pair;
}

// Every kernel loads, stores and branches on comparisons, so such a pair says nothing.
bool Computes(const PatternNode& node) {
  const ir::Op* op = ir::OpTable::Get().Find(node.label);
  return op != nullptr ? op->mnemonic != "mov" : node.label.starts_with("recast.");
}

}  // namespace

std::vector<Pattern> WidePatternsOf(std::span<const Pattern> patterns) {
  Pairs exact;
  Pairs by_result;
  for (size_t form = 0; form < patterns.size(); ++form) {
    const Pattern& pattern = patterns[form];
    if (!pattern.workaround) continue;
    // A pattern has an edge only where hiding the producer's result is a workaround.
    for (const auto& [from, to] : pattern.edges) {
      const PatternNode& producer = pattern.nodes[from];
      const PatternNode& consumer = pattern.nodes[to];
      if (Computes(producer) && Computes(consumer))
        Note(exact, producer, consumer).forms.insert(form);
      if (const std::string any = AnyWithResultOf(producer.label); !any.empty())
        Note(by_result, {any}, consumer).producers.insert(FamilyOf(producer.label));
    }
  }
  std::vector<Pattern> wide;
  for (const auto& [families, pair] : exact) {
    if (pair.forms.size() >= kFormsOfAWidePattern && 3 * pair.forms.size() >= patterns.size())
      wide.push_back(pair.pattern);
  }
  for (const auto& [families, pair] : by_result) {
    if (pair.producers.size() >= kFormsOfAWidePattern) wide.push_back(pair.pattern);
  }
  return wide;
}

}  // namespace warpsmith::triage
