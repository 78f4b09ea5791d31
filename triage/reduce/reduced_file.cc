#include "triage/reduce/reduced_file.h"

#include "absl/strings/ascii.h"
#include "routes/routes.h"

namespace warpsmith::triage {

bool ResemblesReducedFile(const std::string& text) {
  // A generated case has several input sets, and one that a person typed is spaced otherwise.
  if (const absl::StatusOr<ir::Case> test = routes::ParseCase(text); test.ok())
    return test->inputs.size() == 1 && PrintCase(*test) == text;
  const std::string heading = text.substr(0, text.find('\n'));
  const auto has = [&](const char* words) { return heading.find(words) != std::string::npos; };
  const absl::string_view code = absl::StripTrailingAsciiWhitespace(text);
  return heading.starts_with("// ") && has(" with ") && (has(", cuda sm_") || has(", ptx sm_")) &&
         (code.back() == '}' || code.back() == ';');
}

}  // namespace warpsmith::triage
