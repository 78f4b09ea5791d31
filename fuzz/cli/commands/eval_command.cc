#include <iostream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "fuzz/cli/commands/commands.h"
#include "oracles/sweep/eval.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// A line ends at LF, CR or both. It reads no further, so that each gets its answer at once.
bool ReadLine(std::istream& in, std::string& line, bool& after_cr) {
  line.clear();
  for (char c = 0; in.get(c);) {
    if (std::exchange(after_cr, c == '\r') && c == '\n') continue;
    if (c == '\r' || c == '\n') return true;
    line += c;
  }
  return !line.empty();
}

}  // namespace

CommandResult EvalCommand(bool json) {
  ExitStatus status = kExitOk;
  int64_t number = 0;
  bool after_cr = false;
  for (std::string line; ReadLine(std::cin, line, after_cr);) {
    ++number;
    line = absl::StrReplaceAll(ForAbseil(WithoutByteOrderMark(line)), {{"\xc2\xa0", " "}});
    line.erase(std::min({line.find('#'), line.find("//"), line.size()}));
    absl::StripAsciiWhitespace(&line);
    if (line.empty()) continue;
    const absl::StatusOr<oracles::Evaluation> answer = oracles::Evaluate(line);
    if (!answer.ok()) {
      // It still gets its line of output, so that answers stay beside their questions.
      const std::string message = Cat("line ", number, ": ", answer.status().message());
      std::cerr << "warpsmith: " << message << '\n';
      std::cout << (json ? Dump({{"error", message}}, -1) : "error") << '\n';
      status = kExitBadUsage;
    } else if (json) {
      const Json report = {
          {"result", answer->result}, {"open", answer->open}, {"explanation", answer->explanation}};
      std::cout << Dump(report, -1) << '\n';
    } else {
      std::cout << answer->result << "  " << answer->explanation << '\n';
    }
  }
  return status;
}

}  // namespace warpsmith::fuzz
