// A reproducer in Python: repro.py, and good.py if a build of the same language is right.
#pragma once

#include <functional>
#include <string>

#include "routes/reproducer.h"

namespace warpsmith::routes {

// A script that builds `source` and says `outcome` of itself.
using ScriptWriter =
    std::function<std::string(const Reproduction& failure, const std::string& outcome,
                              const std::string& source, const ir::Build& build)>;

Reproducer PythonReproducer(const Reproduction& failure, const ScriptWriter& script);

// The lines that run a failure's launch and check its results, by the class in gpu.py. They start
// the kernel with `call`, which is left open for its arguments, and then has `ending`.
std::string RunAndCheck(const Reproduction& failure, const std::string& call,
                        const std::string& ending = "");
// As much of gpu.py as those lines need.
std::string GpuClassFor(const std::string& lines);

std::string HeadingOf(const Reproduction& failure, const std::string& outcome);

}  // namespace warpsmith::routes
