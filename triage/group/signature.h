// The instructions of PTX that a reduced failure needs, and what it needs of each.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "triage/pattern/pattern.h"

namespace warpsmith::triage {

// Each flag says that the failure goes away if that much is hidden from the compiler.
struct Need {
  std::string opcode;
  bool result = false;
  bool source = false;  // A register that it reads.
  bool constant = false;
  bool guard = false;

  // These only say what it does.
  bool unpacks = false;  // It is a mov to several registers.
  bool negates = false;  // It is a subtraction from zero.

  bool has_workaround() const { return result || source || constant || guard; }
  bool operator==(const Need&) const = default;
};

// In the order of the text. If no edit helps, it has all that the case computes, with no flags.
using Signature = std::vector<Need>;

// As "neg.s16+result cvt.s32.s16+source".
std::string ToString(const Signature& signature);
absl::StatusOr<Signature> ParseSignature(const std::string& text);

// For a failure whose PTX is not at fault or not at hand.
Signature SignatureOf(const Pattern& pattern);

// For a title, as "neg.s16 then cvt.s32.s16".
std::string Describe(const Signature& signature);

}  // namespace warpsmith::triage
