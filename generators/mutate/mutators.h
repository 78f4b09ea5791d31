// The ways to change a program. Each says whether it found something to change.
#pragma once

#include <array>

#include "generators/mutate/workbench.h"

namespace warpsmith::generators {

// A chain of new ops takes a result, and feeds a later op or the output.
bool Lengthen(Workbench& bench);
// Another op, of any row, with the same widths.
bool SwapOp(Workbench& bench);
// An operand becomes another value, or a constant.
bool Rewire(Workbench& bench);
// A load gives all threads one value.
bool MakeUniform(Workbench& bench);
// A statement gets a guard, a branch or a loop, or loses its guard.
bool Enclose(Workbench& bench);
// A store goes, and with it all that only it needs.
bool Prune(Workbench& bench);

using Mutator = bool (*)(Workbench& bench);
// Each as often as it is to be drawn.
inline constexpr std::array<Mutator, 12> kMutators = {Lengthen, Lengthen,    Lengthen, Lengthen,
                                                      SwapOp,   SwapOp,      SwapOp,   Rewire,
                                                      Rewire,   MakeUniform, Enclose,  Prune};

// The crossover: what computes one of the donor's outputs moves in, takes values of the program
// for some of its inputs, and feeds a later op.
bool Graft(Workbench& bench, ir::Program donor);

}  // namespace warpsmith::generators
