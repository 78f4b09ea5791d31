#include "ir/ops/hiding.h"

#include <set>

#include "absl/strings/str_split.h"
#include "ir/ops/op_table.h"
#include "ir/ops/rows/video.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

std::string StepsOf(const Op& op) {
  std::string written_out = WrittenOut(op);
  return written_out.empty() ? op.ptx : written_out;
}

}  // namespace

const Op& HideOp(int bits) {
  return *OpTable::Get().Find(bits == 1 ? "hide.pred" : Cat("hide.b", bits));
}

bool HasSteps(const Op& op) {
  return Contains(StepsOf(op), ";") && op.needs != Capability::kNoInstruction && !IsHiding(op);
}

std::string PtxOf(const Op& op, int style) {
  if (style != kHiddenStepsStyle) return op.ptx;
  std::string code = WARPSMITH_HIDDEN_ZERO "cvt.u16.u32 $h9, $r9; cvt.u64.u32 $q9, $r9; ";
  const std::vector<std::string> lines = absl::StrSplit(StepsOf(op), "; ");
  std::set<std::string> written;
  for (const std::string& line : std::span(lines).first(lines.size() - 1)) {
    Append(code, line, "; ");
    // A register is written where it first appears.
    for (size_t at = line.find('$'); at != std::string::npos; at = line.find('$', at + 1)) {
      const std::string name = line.substr(at, 3);
      const size_t width = std::string_view("hrq").find(name[1]);
      if (width != std::string::npos && written.insert(name).second)
        Append(code, "xor.b", 16 << width, " ", name, ", ", name, ", ", name.substr(0, 2), "9; ");
    }
  }
  return code + lines.back();
}

}  // namespace warpsmith::ir
