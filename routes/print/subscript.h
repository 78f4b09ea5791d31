// The subscript of a view's element, which C++ and Python write alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/program/program.h"

namespace warpsmith::routes {

// `position` has an expression for each dimension.
std::string SubscriptOf(const ir::Operand& view, const std::vector<std::string>& position,
                        const std::function<std::string(const ir::Index&)>& index_text);

}  // namespace warpsmith::routes
