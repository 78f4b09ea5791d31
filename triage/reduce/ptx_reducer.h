// Shrinks a PTX file that has no IR behind it, by deleting instructions.
#pragma once

#include <string>

#include "oracles/verdict.h"

namespace warpsmith {

// The smallest PTX that it finds with the same verdict. The emulator turns away any candidate with
// undefined behaviour.
absl::StatusOr<std::string> ReducePtx(const Testbed& testbed, Subject subject, const Build& build,
                                      const Verdict& verdict);

}  // namespace warpsmith
