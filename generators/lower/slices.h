// Statements that touch a thread's slice of a tile.
#pragma once

#include "generators/lower/code.h"

namespace warpsmith::generators {

// Where byte `at` of the slice lies in one stage of its tile.
ir::Operand PlaceInStage(Code& code, const ir::MemoryAddress& slice, const ir::Operand& at);
// The shared address, in the stage that threads now see.
ir::Operand SliceAddress(Code& code, const ir::MemoryAddress& address);

void LowerTileAccess(Code& code, const ir::Statement& statement);
void LowerAtomic(Code& code, const ir::AtomicStmt& atomic, const std::optional<ir::Guard>& guard,
                 ir::AtomicStyle style);

// For the start of the kernel: zeros each tile that could be read before it is filled. Says
// whether there was any.
bool ZeroTiles(Code& code);

}  // namespace warpsmith::generators
