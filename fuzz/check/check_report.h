// What `check` says of one kernel.
#pragma once

#include "fuzz/check/examination.h"
#include "support/json.h"

namespace warpsmith::fuzz {

// With each column as wide as it needs to be.
std::string TableText(const std::vector<std::vector<std::string>>& rows);

void PrintReport(KernelFile& file, const std::vector<Examination>& examinations);
Json JsonReport(KernelFile& file, const std::vector<Examination>& examinations);

}  // namespace warpsmith::fuzz
