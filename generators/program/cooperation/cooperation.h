// Statements by which threads work together.
#pragma once

#include "generators/program/control.h"

namespace warpsmith::generators {

// Adds one of the kernel's kinds of cooperation, if the threads that are here allow it.
void AddCooperation(Builder& builder, const Scope& scope);
// A shuffle, vote, match or redux.
void AddWarpCollective(Builder& builder);

// One of the target's collectives of this kind, or null.
const ir::Collective* DrawCollective(Builder& builder, ir::Collective::Kind kind);

// Reads what exchanges and atomics have left in their tiles.
void ReportScratchTiles(Builder& builder);

// Loads many values that nothing may touch until they are released, so that registers run short.
int HoldRegisters(Builder& builder);
void ReleaseRegisters(Builder& builder, int held);

}  // namespace warpsmith::generators
