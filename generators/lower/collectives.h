#pragma once

#include "generators/lower/code.h"

namespace warpsmith {

// `members` is the mask of the warp's lanes that reach the statement.
void LowerCollective(Code& code, const CollectiveStmt& statement, CollectiveStyle style,
                     const Operand& members);

// Runs the named collective among `members`.
Operand AskWarp(Code& code, std::string_view name, std::vector<Operand> sources,
                const Operand& members = Number(-1));

}  // namespace warpsmith
