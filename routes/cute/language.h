// What CuTe DSL can say. The cute route takes no other program.
#pragma once

#include "ir/program/program.h"

namespace warpsmith::routes {

extern const ir::Language kCuteLanguage;

// The DSL's type that holds it. What has none, as a packed type, is held as its bits.
std::string CuteType(ir::Type type);

// The copy that settles the kind of a tensor's atom. Null if it is only prefetched, or unused.
const ir::Statement* CopyOfAtom(const ir::Program& program, int tensor);

}  // namespace warpsmith::routes
