// A failure of CuTe DSL as Python files that need only the DSL's own wheel.
#pragma once

#include "triage/export/reproducer.h"

namespace warpsmith {

inline constexpr const char* kPythonReproducerName = "repro.py";
inline constexpr const char* kGoodPythonName = "good.py";

Reproducer MakePythonReproducer(const Reproduction& failure);

}  // namespace warpsmith
