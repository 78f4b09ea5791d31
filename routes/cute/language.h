// What CuTe DSL can say. The cute route takes no other program.
#pragma once

#include "generators/lower/lower.h"

namespace warpsmith::routes {

extern const ir::Language kCuteLanguage;

// As cute.compile takes them.
std::string CuteOptions(const ir::Build& build);

// The DSL's type that holds it. What has none, as a packed type, is held as its bits.
std::string CuteType(ir::Type type);

// The copy that settles the kind of a tensor's atom. Null if it is only prefetched, or unused.
const ir::Statement* CopyOfAtom(const ir::Program& program, int tensor);

// The DSL has its own words for some ops and instructions, and holds all others as inline PTX.
// An op's are expressions over $0 to $3, and each takes scalars and vectors alike.
std::span<const std::string> CuteSpellings(const ir::Op& op);
// A call with the operands of the instruction's PTX, where one of several registers is a list.
// Empty if there is none.
std::string CuteCall(const ir::Instruction& instruction);

// An expression of C over the op's operands as unsigned integers. Empty if there is none.
std::string_view CuteExternSpelling(const ir::Op& op, int style);

extern const generators::TmaAtoms kCuteAtoms;

}  // namespace warpsmith::routes
