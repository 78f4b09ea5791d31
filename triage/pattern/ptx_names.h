// What a reader who knows PTX, and not Warpsmith, would call a statement.
#pragma once

#include <string>

namespace warpsmith::triage {

// Of a label of FlowNode. An op that stands for several instructions names them with + between.
std::string PtxNameOf(const std::string& label);

}  // namespace warpsmith::triage
