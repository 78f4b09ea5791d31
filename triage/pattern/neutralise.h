// Takes patterns out of a kernel.
#pragma once

#include <optional>
#include <set>

#include "triage/pattern/pattern.h"

namespace warpsmith::triage {

// Whether the statement is one that the edit is for.
bool CanEdit(const Flow& flow, const Site& site);

// The case with those edits, which computes what it did. Nothing if that is no valid case.
std::optional<ir::Case> Neutralised(const ir::Case& test, const std::set<Site>& sites);

// What the edit does, as advice to a programmer.
std::string Describe(const Flow& flow, const Site& site);

}  // namespace warpsmith::triage
