#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define WARPSMITH_JOIN_NOW(a, b) a##b
#define WARPSMITH_JOIN(a, b) WARPSMITH_JOIN_NOW(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names and declarations.
#define WARPSMITH_RETURN_IF_ERROR(holder, expression)                    \
  do {                                                                   \
    if (absl::Status holder = (expression); !holder.ok()) return holder; \
  } while (false)

#define WARPSMITH_ASSIGN_OR_RETURN(holder, target, expression) \
  auto holder = (expression);                                  \
  if (!holder.ok()) return holder.status();                    \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_IF_ERROR(expression) \
  WARPSMITH_RETURN_IF_ERROR(WARPSMITH_JOIN(macro_status_, __COUNTER__), expression)

#define ASSIGN_OR_RETURN(target, expression) \
  WARPSMITH_ASSIGN_OR_RETURN(WARPSMITH_JOIN(macro_result_, __LINE__), target, expression)
