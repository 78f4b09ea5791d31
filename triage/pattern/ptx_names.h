// What a reader who knows PTX, and not Warpsmith, would call a statement.
#pragma once

#include <string>
#include <vector>

namespace warpsmith::triage {

// Of a label of FlowNode. An op that stands for several instructions names them with + between.
std::string PtxNameOf(const std::string& label);

// The opcodes that it is written with, less moves if there are others.
std::vector<std::string> OpcodesOf(const std::string& label);

}  // namespace warpsmith::triage
