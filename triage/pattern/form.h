// What a program is made of, in a few words.
#pragma once

#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::triage {

// Its ops and control statements, in order. Constants, inputs and plain copies are left out.
std::vector<std::string> WordsOf(const ir::Program& program);
// The same, sorted. Reduced cases that differ only in what is left out have one form.
std::vector<std::string> FormOf(const ir::Program& program);

}  // namespace warpsmith::triage
