#include "routes/cute/prelude.h"

#include "routes/cute/prelude.py.h"
#include "routes/print/helpers.h"

namespace warpsmith::routes {

std::string WithCutePrelude(const std::string& code) {
  return HelpersOf(code, embedded::prelude_py) + code;
}

}  // namespace warpsmith::routes
