// Prints programs as CUDA C++ that is free of undefined behaviour and means what their PTX does.
#pragma once

#include <span>
#include <string>

#include "ir/program.h"

namespace warpsmith {

std::string EmitCuda(std::span<const Program* const> programs);

}  // namespace warpsmith
