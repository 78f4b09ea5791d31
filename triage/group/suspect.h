// The one instruction that a signature points to. docs/grouping.md gives the reasons.
#pragma once

#include <optional>
#include <string>

#include "triage/group/cause.h"

namespace warpsmith::triage {

struct Suspect {
  std::string family = {};
  std::string chain = {};  // The families of all that the failure needs and that computes.
  // Whether any two failures that it is the suspect of are taken for one bug.
  bool is_telling = false;
  // The edit of a rare instruction that would keep it from failing beside any other.
  std::optional<Workaround> workaround = {};
  // Whether it shows only with some choices of registers, so that a release may pass by luck.
  bool turns_on_registers = false;
};

// Whether ptxas needs no optimiser to get it wrong. `levels` are those that fail.
bool IsMistranslated(const Signature& signature, const Levels& levels);

// `levels` are those that fail, or none if that is not known.
Suspect SuspectOf(const Signature& signature, const Levels& levels);

}  // namespace warpsmith::triage
