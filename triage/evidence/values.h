// The wrong values of a failure, as numbers of the type that the kernel stored.
#pragma once

#include <string>
#include <vector>

#include "triage/reduce/reducer.h"

namespace warpsmith {

struct WrongValue {
  std::string place;  // As "thread 3, out[8]".
  std::string type;
  std::string expected;  // As "-32768 (0xffff8000)".
  std::string actual;
};

struct WrongValues {
  std::vector<WrongValue> first;
  std::string symptom;  // As "loses the sign".
};

WrongValues DecodeWrongValues(const Subject& subject, const Program& program,
                              const Verdict& verdict);

std::string ValueText(Type type, uint64_t bits);

}  // namespace warpsmith
