// The two halves of judging a module, on machines that share nothing but the bundle.
#pragma once

#include "fuzz/campaign/batch.h"

namespace warpsmith::fuzz {

// Assembles its PTX once more, at a level whose result can confirm the reference.
absl::Status AddBaseline(const runtime::Compiler& compiler, BuiltModule& module);

// Runs the cases that have not failed yet, and adds to `result`. The testbed's compiler may be
// null; if not, it gives a verdict the further builds of PTX that it asks for.
absl::Status RunModule(const oracles::Testbed& testbed, const BuiltModule& module,
                       BatchResult& result);

}  // namespace warpsmith::fuzz
