#include "triage/group/cause_index.h"

#include "absl/strings/str_replace.h"
#include "support/text.h"

namespace warpsmith::triage {
namespace {

// Alike causes have the same message. Unless that names their bug, they also share the address of a
// crash, a trait, or a family of ops but for the width of a float.
std::set<std::string> IndexKeys(const Cause& cause) {
  std::set<std::string> words = cause.fault_sites;
  if (!cause.message.empty() && cause.verdict.kind != oracles::Verdict::kCrash) words.emplace("");
  for (const Pattern& pattern : cause.patterns) {
    if (pattern.nodes.empty()) words.emplace("");
    for (const PatternNode& node : pattern.nodes) {
      words.insert(node.traits.begin(), node.traits.end());
      for (const auto& [label, needed] : node.forms)
        words.insert(absl::StrReplaceAll(FamilyOf(label), {{".half", ".float"}}));
    }
  }
  std::set<std::string> keys;
  for (const std::string& word : words) keys.insert(Cat(word, "\n", cause.message));
  return keys;
}

}  // namespace

void CauseIndex::Add(int64_t number, const Cause& cause) {
  for (const std::string& key : IndexKeys(cause)) by_key_[key].insert(number);
}

std::set<int64_t> CauseIndex::Candidates(const Cause& cause) const {
  std::set<int64_t> numbers;
  for (const std::string& key : IndexKeys(cause)) {
    if (const auto found = by_key_.find(key); found != by_key_.end())
      numbers.insert(found->second.begin(), found->second.end());
  }
  return numbers;
}

}  // namespace warpsmith::triage
