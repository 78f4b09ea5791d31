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

// As "setp.lt.s64" for "set.lt.u32.s64".
std::string AsSetp(const std::string& set) {
  const std::vector<std::string> words = Split(set, '.');
  return Cat("setp.", words[1], ".", words.back());
}

Steps StepsOf(const Signature& signature) {
  Steps steps;
  for (const Need& need : signature) {
    Family family = FamilyOfOpcode(need.negates ? "neg" + need.opcode.substr(need.opcode.find('.'))
                                                : need.opcode);
    // One rule of an optimiser serves both of each pair.
    if (need.has_workaround())
      absl::StrReplaceAll({{"sub", "add"},
                           {"abs.", "neg."},
                           {"mad24", "mul24"},
                           {"shl", "shift"},
                           {"shr", "shift"},
                           {"max.float", "min.float"}},
                          &family.name);
    // It compares with zero, and a front end writes it so.
    if (need.source && family.name == "slct")
      family = FamilyOfOpcode(need.opcode.ends_with(".f32") ? "setp.ge.f32" : "setp.ge.s32");
    // Unless its mask matters, it is only a comparison.
    if (need.source && !need.result && !need.guard && family.name == "set.int")
      family = FamilyOfOpcode(AsSetp(need.opcode));
    steps.push_back({need, std::move(family)});
  }
  // Taking a part of a value is only a move, unless that is what goes wrong.
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [](const Step& step) {
    return !step.need.opcode.starts_with("st.");
  });
  if (last != steps.rend() && last->need.unpacks && last->need.source) last->family = {"unpack"};
  return steps;
}

Suspect OfRegisters(const std::string& family, const std::string& chain) {
  return {.family = family, .chain = chain, .is_telling = true, .turns_on_registers = true};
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

// Any other comparison would give the predicate as well.
bool OnlyBringsAPredicate(const Step& step) {
  const Need& need = step.need;
  return step.family.kind == Family::kCommon && need.opcode.starts_with("setp.") && need.result &&
         !need.source && !need.constant && !need.guard;
}

// Nothing matters but that a predicate reaches a branch, whatever computes it.
bool OnlySteersBranches(const Steps& steps) {
  const auto is_needed = [](const Step& step) { return step.need.has_workaround(); };
  const auto branches = [](const Step& step) {
    return IsOneOf(step.need.opcode, {"bra", "ret", "exit"});
  };
  const auto steers = [&](const Step& step) {
    return OnlyBringsAPredicate(step) || branches(step) ||
           (step.need.opcode.ends_with(".pred") && ServesPredicates(step.need.opcode));
  };
  return branches(steps.back()) && std::ranges::all_of(steps, is_needed) &&
         std::ranges::all_of(steps, steers);
}

// Up to the second of two comparisons that each decide a branch, as one is then taken to decide the
// other. An edit of what follows only changes which branches become guards.
Steps UpToSecondBranch(Steps steps) {
  int branches = 0;
  for (size_t i = 1; i < steps.size(); ++i) {
    const bool compares = steps[i - 1].family.name == "setp.int" && steps[i - 1].need.source;
    if (compares && steps[i].need.opcode == "bra" && ++branches == 2) steps.resize(i + 1);
  }
  return steps;
}

// Less the carriers, and less what any kernel has if anything else is left.
Steps WorkOf(Steps steps) {
  std::erase_if(steps, [](const Step& step) { return step.family.kind == Family::kCarrier; });
  Steps work;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (StartsAnIdiom(steps, i)) {
      ++i;
    } else if (!OnlyBringsAPredicate(steps[i])) {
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
  const auto parts = std::ranges::find_if(steps, [](const Step& step) {
    return step.need.opcode == "mov.b64" && step.need.unpacks && step.need.result;
  });
  return std::any_of(parts, steps.end(), [](const Step& step) {
    return step.need.opcode == "mov.b64" && !step.need.unpacks && step.need.source;
  });
}

// What is known of a number is no longer true once its bits are read as the other kind.
bool ReadsAsAnotherKind(const Step& producer, const Step& consumer) {
  const std::optional<Family::Type>& result = producer.family.result;
  const std::optional<Family::Type>& source = consumer.family.source;
  return producer.need.result && result && source && result->is_float != source->is_float;
}

// ptxas keeps an integer that is one of two constants as a predicate, through whatever follows.
bool MisreadsAMask(const Steps& work) {
  const auto mask = std::ranges::find_if(work, [](const Step& step) {
    const auto& [need, family] = step;
    return need.result && family.result && !family.result->is_float &&
           (IsOneOf(family.name, {"set.int", "cnot.int"}) ||
            (family.name == "selp" && need.constant));
  });
  return std::adjacent_find(mask, work.end(), ReadsAsAnotherKind) != work.end();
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

// The rules by which an instruction takes in the one before it, whichever that is.
std::optional<std::string> FoldingOf(const Step& producer, const Step& consumer) {
  if (!producer.need.result || !consumer.need.source) return std::nullopt;
  if (consumer.family.name == "shift.64" && consumer.need.constant && producer.need.constant)
    return "constants that are shifted by a constant";
  if (Contains(consumer.family.name, ".xorsign") && producer.family.kind == Family::kCommon)
    return "an operand of xorsign";
  return std::nullopt;
}

// What an optimiser wrongly knows of a value flows from its producer to all that use it. Among
// common instructions, the last two meet the faulty rule, and those before only bring the value.
Suspect InOptimiser(const Steps& work, const std::string& chain) {
  const Steps pair(work.end() - std::min<ptrdiff_t>(2, std::ssize(work)), work.end());
  const auto is_format = [](const Step& step) { return step.family.kind == Family::kFormat; };
  if (const Step* format = LastThat(pair, is_format))
    return OfRegisters(format->family.name, chain);
  if (std::ranges::none_of(work, is_format) && MisreadsAMask(work))
    return {"a mask read as another kind", chain, true};
  if (const auto folding = pair.size() == 2 ? FoldingOf(pair[0], pair[1]) : std::nullopt)
    return {*folding, chain, true};
  for (size_t i = 0; i < work.size(); ++i) {
    const auto& [need, family] = work[i];
    if (family.kind == Family::kFormat) return OfRegisters(family.name, chain);
    if (family.kind < Family::kRare || (!need.result && work.size() > 1)) continue;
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
  if (pair.size() == 2 && ReadsAsAnotherKind(pair[0], pair[1]))
    return {producer.name, Cat(producer.name, " read as another kind")};
  // A flush of a half is folded into its neighbour, whichever op that is.
  const auto flushes = [](const Step& step) {
    return Contains(step.need.opcode, ".ftz.") && Contains(step.need.opcode, ".f16");
  };
  if (pair.size() == 2 && pair[0].need.result && std::ranges::any_of(pair, flushes))
    return {"a flushed half", pair[1].family.name};
  // ptxas expands a rare instruction by what it knows of its operands, whatever told it so.
  if (pair.size() == 2 && pair[1].family.kind == Family::kRare && pair[1].family.saturates &&
      pair[1].need.constant)
    return {Cat(pair[1].family.name, " of a constant"), chain, true};
  if (pair.size() == 2 && Contains(pair[1].family.name, ".x2"))
    return {producer.name, "read as a pair"};
  // A `min` and a `max` are one family, but only the two together make a clamp.
  const auto mnemonic = [](const Step& step) { return Split(step.need.opcode, '.')[0]; };
  const bool repeats = pair.size() == 2 && mnemonic(pair[0]) == mnemonic(pair[1]);
  return {producer.name,
          Cat(ChainOf(pair), repeats && producer.name == "min.float" ? " twice" : "")};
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
  const Steps work = WorkOf(UpToSecondBranch(steps));
  const std::string chain = ChainOf(work.empty() ? steps : work);
  // It moves the frame, and so spoils whatever else is in it.
  if (std::ranges::count(signature, "stacksave.u64", &Need::opcode) > 0)
    return OfRegisters("stacksave", chain);
  if (std::ranges::none_of(signature, &Need::has_workaround))
    return work.empty() ? Suspect{chain, chain} : ByItself(work);
  if (IsMistranslated(signature, levels)) return InTranslation(steps, chain);
  // It takes its operands in fixed runs of registers, which is where it goes wrong.
  if (std::ranges::count(work, "wgmma", [](const Step& step) { return step.family.name; }) > 0)
    return {"wgmma", chain, true};
  if (OnlySteersBranches(steps)) return {"a predicate of a branch", chain, true};
  if (KeepsHalfOfAPair(steps)) return OfRegisters("half of a pair", chain);
  // Edits of moves alone do not tell the other instructions apart.
  const bool is_told =
      std::ranges::any_of(work, [](const Step& step) { return step.need.has_workaround(); });
  Suspect suspect = work.empty() ? Suspect{chain, chain}
                    : is_told    ? InOptimiser(work, chain)
                                 : ByItself(work);
  // A rule that -O1 has, -O3 has too. So this turns on how registers happen to be allocated, and
  // its common instructions are chance.
  if (!suspect.is_telling && levels == Levels{ir::Level::kO1})
    return OfRegisters("-O1 only", chain);
  return suspect;
}

}  // namespace warpsmith::triage
