#include "triage/reduce/ptx_reducer.h"

#include <ranges>

#include "ir/status_macros.h"

namespace warpsmith {
namespace {

using ptx::Span;

absl::StatusOr<std::vector<Span>> InstructionSpans(const std::string& text) {
  ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(text));
  std::vector<Span> spans;
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions)
      spans.push_back(instruction.text);
  }
  return spans;
}

// An instruction that had a line to itself takes the line with it.
std::string Without(std::string text, std::span<const Span> spans) {
  for (Span span : std::views::reverse(spans)) {
    const size_t before = text.find_last_not_of(" \t", span.begin - 1);
    const size_t after = text.find_first_not_of(" \t\r", span.end);
    if (text[before] == '\n' && after != std::string::npos && text[after] == '\n')
      span = {before + 1, after + 1};
    text.erase(span.begin, span.end - span.begin);
  }
  return text;
}

// Replaces the subject's PTX by `candidate` if that keeps the verdict.
absl::StatusOr<bool> Try(const Testbed& testbed, std::string candidate, const Build& build,
                         const Verdict& verdict, Subject& subject) {
  absl::StatusOr<std::vector<Buffers>> expected = ExpectedResults(candidate, subject.launches);
  if (!expected.ok()) return false;
  Subject smaller{"", std::move(candidate), subject.launches, *std::move(expected)};
  ASSIGN_OR_RETURN(const Verdict now, Examine(testbed, smaller, build));
  if (now.name() != verdict.name() || now.built != verdict.built) return false;
  subject = std::move(smaller);
  return true;
}

}  // namespace

absl::StatusOr<std::string> ReducePtx(const Testbed& testbed, Subject subject, const Build& build,
                                      const Verdict& verdict) {
  ASSIGN_OR_RETURN(std::vector<Span> spans, InstructionSpans(subject.ptx));
  for (size_t count = std::max<size_t>(spans.size() / 2, 1); count > 0;) {
    bool shrank = false;
    // From the end, so that a value's readers go before it does.
    for (size_t end = spans.size(); end > 0; end -= std::min(count, end)) {
      const size_t first = end - std::min(count, end);
      ASSIGN_OR_RETURN(
          const bool kept,
          Try(testbed, Without(subject.ptx, std::span(spans).subspan(first, end - first)), build,
              verdict, subject));
      shrank = shrank || kept;
    }
    ASSIGN_OR_RETURN(spans, InstructionSpans(subject.ptx));
    if (count > 1 || !shrank) count /= 2;
  }
  return std::move(subject.ptx);
}

}  // namespace warpsmith
