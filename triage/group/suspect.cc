#include "triage/group/suspect.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "support/text.h"
#include "triage/pattern/family.h"

namespace warpsmith::triage {
namespace {

struct Step {
  Need need;
  Family family;
};
using Steps = std::vector<Step>;

Steps StepsOf(const Signature& signature) {
  Steps steps;
  for (const Need& need : signature) {
    Family family = FamilyOfOpcode(need.negates ? "neg" + need.opcode.substr(need.opcode.find('.'))
                                                : need.opcode);
    // One rule of an optimiser serves both of each pair.
    if (need.has_workaround())
      absl::StrReplaceAll({{"sub", "add"},
                           {"abs.", "neg."},
                           {"shl", "shift"},
                           {"shr", "shift"},
                           {"max.float", "min.float"}},
                          &family.name);
    steps.push_back({need, std::move(family)});
  }
  // Taking a part of a value is only a move, unless that is what goes wrong.
  if (!steps.empty() && steps.back().need.unpacks && steps.back().need.source)
    steps.back().family = {"unpack"};
  return steps;
}

// Whether this step and the next are such as any kernel may have around what fails: a predicate
// that goes through an integer, or the counter of a loop.
bool StartsAnIdiom(const Steps& steps, size_t at) {
  if (at + 1 >= steps.size() || !steps[at].need.constant) return false;
  const std::string& first = steps[at].family.name;
  const std::string& second = steps[at + 1].family.name;
  return (first == "selp" && second == "setp.eq.int") ||
         (first == "add.int" && IsOneOf(second, {"setp.int", "setp.eq.int"}));
}

// Less the carriers, and less the idioms if anything else is left.
Steps WorkOf(Steps steps) {
  std::erase_if(steps, [](const Step& step) { return step.family.kind == Family::kCarrier; });
  Steps work;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (StartsAnIdiom(steps, i)) {
      ++i;
    } else {
      work.push_back(steps[i]);
    }
  }
  return work.empty() ? steps : work;
}

std::string ChainOf(const Steps& steps) {
  std::set<std::string> names;
  for (const Step& step : steps) names.insert(step.family.name);
  return absl::StrJoin(names, " ");
}

template <typename Test>
const Step* LastThat(const Steps& steps, const Test& holds) {
  const auto found = std::find_if(steps.rbegin(), steps.rend(), holds);
  return found == steps.rend() ? nullptr : &*found;
}

// With no edit to go by.
Suspect ByItself(Steps work) {
  const auto drop_unless_all = [&](const auto& is_aside) {
    if (!std::ranges::all_of(work, is_aside)) std::erase_if(work, is_aside);
  };
  drop_unless_all([](const Step& step) { return ServesPredicates(step.need.opcode); });
  drop_unless_all([](const Step& step) { return step.family.name == "selp"; });
  const std::string chain = ChainOf(work);
  const Step* rare =
      LastThat(work, [](const Step& step) { return step.family.kind >= Family::kRare; });
  return rare != nullptr ? Suspect{rare->family.name, chain, true} : Suspect{chain, chain};
}

// A 64-bit value is a pair of registers, so there is only a choice of registers to get wrong.
bool KeepsHalfOfAPair(const Steps& steps) {
  return std::ranges::adjacent_find(steps, [](const Step& parts, const Step& whole) {
           return parts.need.opcode == "mov.b64" && parts.need.unpacks && parts.need.result &&
                  whole.need.opcode == "mov.b64" && !whole.need.unpacks && whole.need.source;
         }) != steps.end();
}

// With no optimiser there is nothing to know of a value, so the fault is in how one instruction is
// translated: the guarded one, or the one that takes the value.
Suspect InTranslation(const Steps& steps, const std::string& chain) {
  const Step* guarded = LastThat(steps, [](const Step& step) { return step.need.guard; });
  if (guarded == nullptr) return {steps.back().family.name, chain, true};
  // One expansion serves all types.
  return {
      Split(guarded->family.name, '.')[0], chain, true,
      guarded->family.kind >= Family::kRare ? std::optional(Workaround::kBranch) : std::nullopt};
}

// What an optimiser wrongly knows of a value flows from its producer to all that use it. Among
// common instructions, the last two meet the faulty rule, and those before only bring the value.
Suspect InOptimiser(const Steps& work, const std::string& chain) {
  const Steps pair(work.end() - std::min<ptrdiff_t>(2, std::ssize(work)), work.end());
  if (const Step* format =
          LastThat(pair, [](const Step& step) { return step.family.kind == Family::kFormat; }))
    return {format->family.name, chain, true};
  for (size_t i = 0; i < work.size(); ++i) {
    const auto& [need, family] = work[i];
    if (family.kind < Family::kRare || !(need.result || work.size() == 1)) continue;
    if (family.kind == Family::kFormat) return {family.name, chain, true};
    // Its bounds hold only for the type that it writes.
    const bool bounds_its_result =
        family.saturates && need.result &&
        (i + 1 == work.size() || work[i + 1].family.source != family.result);
    return {bounds_its_result ? std::string(kSaturation) : family.name, chain, true,
            need.result ? std::optional(Workaround::kHideResult) : std::nullopt};
  }
  const Family& producer = pair[0].family;
  // Whatever built the value, the wrong part of it is taken. A comparison builds none.
  if (pair.size() == 2 && pair[1].family.name == "unpack" && !producer.name.starts_with("setp"))
    return {"unpack", chain, true};
  // The mask that a comparison gives is folded into the next, whatever that compares.
  if (producer.name == "set.int" && pair.size() == 2 && pair[1].family.name.starts_with("set"))
    return {producer.name, "a comparison of a mask"};
  const std::optional<Family::Type>& source = pair.back().family.source;
  // What is known of a number is no longer true once its bits are read as the other kind.
  if (pair[0].need.result && pair.size() == 2 && producer.result && source &&
      producer.result->is_float != source->is_float)
    return {producer.name, Cat(producer.name, " read as another kind")};
  return {producer.name, ChainOf(pair)};
}

}  // namespace

bool IsMistranslated(const Signature& signature, const Levels& levels) {
  // A rare instruction that needs only its guard spoils a register, so -O0 may pass by luck.
  const Steps work = WorkOf(StepsOf(signature));
  return FailsUnoptimised(levels) || (!work.empty() && work.back().family.kind >= Family::kRare &&
                                      work.back().need.guard && !work.back().need.source);
}

Suspect SuspectOf(const Signature& signature, const Levels& levels) {
  const Steps steps = StepsOf(signature);
  const Steps work = WorkOf(steps);
  const std::string chain = ChainOf(work.empty() ? steps : work);
  if (std::ranges::none_of(signature, &Need::has_workaround))
    return work.empty() ? Suspect{chain, chain} : ByItself(work);
  if (IsMistranslated(signature, levels)) return InTranslation(steps, chain);
  if (KeepsHalfOfAPair(steps)) return {"half of a pair", chain, true};
  Suspect suspect = work.empty() ? Suspect{chain, chain} : InOptimiser(work, chain);
  // A rule that -O1 has, -O3 has too. So this turns on how registers happen to be allocated, and
  // its common instructions are chance.
  if (!suspect.is_telling && levels == Levels{ir::Level::kO1}) return {"-O1 only", chain, true};
  return suspect;
}

}  // namespace warpsmith::triage
