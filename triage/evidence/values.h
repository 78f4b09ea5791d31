// The wrong values of a failure, as numbers of the type that the kernel stored.
#pragma once

#include <string>
#include <vector>

#include "triage/reduce/reducer.h"

namespace warpsmith::triage {

struct WrongValue {
  std::string place;  // As "thread 3, out[8]".
  std::string type;
  std::string expected;  // As "-32768 (0xffff8000)".
  std::string actual;
};

struct WrongValues {
  std::vector<WrongValue> first;
  std::string symptom;  // As "loses the sign". Empty if the values tell nothing of the kind.
};

WrongValues DecodeWrongValues(const oracles::Subject& subject, const ir::Program& program,
                              const oracles::Verdict& verdict);

}  // namespace warpsmith::triage
