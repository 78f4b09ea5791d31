#include "fuzz/agreement/tally.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kMostMessagesShown = 20;

void AppendCounts(const char* title, const Tally::Counts& counts, std::string& text) {
  std::vector<std::pair<std::string, int64_t>> rows(counts.begin(), counts.end());
  std::ranges::sort(rows, {}, [](const auto& row) { return std::pair(-row.second, row.first); });
  int64_t sum = 0;
  for (const auto& [message, count] : rows) sum += count;
  absl::StrAppendFormat(&text, "%-14s %d\n", title, sum);
  for (const auto& [message, count] :
       std::span(rows).first(std::min(rows.size(), kMostMessagesShown)))
    absl::StrAppendFormat(&text, "  %12d %s\n", count, message);
}

}  // namespace

void Tally::Add(const Comparison& comparison, const ir::Build& build,
                const std::string& toolchain) {
  ++kernels;
  if (comparison.kind == Comparison::kRefused) ++refused[comparison.detail];
  if (comparison.kind == Comparison::kNotBuilt) ++not_built[comparison.detail];
  if (comparison.kind == Comparison::kWithheld) ++withheld;
  if (!comparison.was_compared()) return;
  ++compared;
  ++compared_by["route"][std::string(build.language->name)];
  ++compared_by["level"][std::string(Name(build.level))];
  ++compared_by["target"][build.arch.name()];
  ++compared_by["toolchain"][toolchain];
  miscompiled += comparison.miscompiled ? 1 : 0;
  disagreements += comparison.kind == Comparison::kDisagrees ? 1 : 0;
  right_by_luck += comparison.kind == Comparison::kRightByLuck ? 1 : 0;
  unforeseen += comparison.kind == Comparison::kUnforeseen ? 1 : 0;
  that_matter += comparison.kind == Comparison::kDisagrees && comparison.matters ? 1 : 0;
  reference_bits += comparison.reference_bits;
  interpreter_bits += comparison.interpreter_bits;
}

Json Tally::AsJson() const {
  return {{"ok", compared > 0 && disagreements == 0},
          {"kernels", kernels},
          {"compared", compared},
          {"compared_by", compared_by},
          {"miscompiled", miscompiled},
          {"disagreements", disagreements},
          {"disagreements_in_open_bits", disagreements - that_matter},
          {"right_by_luck", right_by_luck},
          {"unforeseen", unforeseen},
          {"withheld", withheld},
          {"refused", refused},
          {"not_built", not_built},
          {"reference_bits", reference_bits},
          {"interpreter_bits", interpreter_bits}};
}

std::string Tally::AsText() const {
  std::string text =
      absl::StrFormat("%-14s %d\n%-14s %d\n", "kernels", kernels, "compared", compared);
  for (const auto& [name, counts] : compared_by) {
    absl::StrAppendFormat(&text, "  %-12s", name);
    for (const auto& [value, count] : counts)
      Append(text, value == counts.begin()->first ? " " : ", ", value, ": ", count);
    text += '\n';
  }
  absl::StrAppendFormat(&text, "  %-12s %d, by the GPU's result\n", "miscompiled", miscompiled);
  absl::StrAppendFormat(&text,
                        "  %-12s %d, which are right on the GPU and wrong in another execution\n",
                        "lucky", right_by_luck);
  absl::StrAppendFormat(
      &text,
      "  %-12s %d, whose result is left to the chip and is none that the interpreter tried\n",
      "unforeseen", unforeseen);
  if (reference_bits > 0) {
    absl::StrAppendFormat(
        &text,
        "  %-12s the interpreter knows %.3f%% of the %d stored bits that the reference knows\n",
        "bits", 100.0 * static_cast<double>(interpreter_bits) / static_cast<double>(reference_bits),
        reference_bits);
  }
  AppendCounts("not built", not_built, text);
  AppendCounts("refused", refused, text);
  absl::StrAppendFormat(&text, "%-14s %d, which fault or never end on the interpreter\n",
                        "not launched", withheld);
  absl::StrAppendFormat(&text, "%-14s %d", "disagreements", disagreements);
  if (disagreements > that_matter)
    Append(text, ", ", disagreements - that_matter, " of them only where the reference is open");
  return text + "\n";
}

std::string Tally::ProgressText() const {
  return Cat(compared, " of ", kernels, " kernels compared, ", miscompiled, " miscompiled, ",
             disagreements, " disagreements");
}

}  // namespace warpsmith::fuzz
