#pragma once

#include "generators/lower/code.h"

namespace warpsmith::generators {

// `members` is the mask of the warp's lanes that reach the statement.
void LowerCollective(Code& code, const ir::CollectiveStmt& statement, ir::CollectiveStyle style,
                     const ir::Operand& members);

// Runs the named collective among `members`.
ir::Operand AskWarp(Code& code, std::string_view name, std::vector<ir::Operand> sources,
                    const ir::Operand& members = Number(-1));

}  // namespace warpsmith::generators
