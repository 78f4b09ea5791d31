#include "runtime/cubin/signals.h"

#include <algorithm>
#include <charconv>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "ir/numeric/type.h"
#include "runtime/cubin/cubin.h"
#include "runtime/cubin/sass.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

Signal MakeSignal(SignalKind kind, uint64_t value) {
  return (Signal{kind} << 30) | (value & LowMask(30));
}

// From a name with k12 in it, as those of generated kernels and their functions have.
size_t KernelNumberIn(std::string_view text) {
  size_t number = SIZE_MAX;
  for (size_t at = 0; number == SIZE_MAX && at < text.size(); ++at) {
    if (text[at] == 'k') std::from_chars(&text[at] + 1, text.end(), number);
  }
  return number;
}

// The first word after any guard. Empty if the text starts with no instruction.
std::string_view InstructionOf(std::string_view text) {
  const auto skip = [&](auto skips) {
    return text = {std::ranges::find_if_not(text, skips), text.end()};
  };
  const auto is_blank = [](char c) { return c <= ' ' || c == '{'; };
  if (skip(is_blank).starts_with('@')) {
    skip([](char c) { return c > ' '; });
    skip(is_blank);
  }
  const std::string_view word = {
      text.begin(), std::ranges::find_if(text, [](char c) { return c <= ' ' || c == ';'; })};
  return !word.empty() && absl::ascii_islower(word[0]) && !word.ends_with(':') ? word : "";
}

uint64_t HashWithTypes(std::string_view instruction) {
  std::string kept;
  for (const std::string& part : Split(instruction, '.')) {
    if (kept.empty() || ir::ParseType(part)) kept += part;
  }
  return StableHash(kept);
}

template <typename Visit>
void ForEachInstruction(std::string_view ptx, size_t kernels, const Visit& visit) {
  size_t kernel = SIZE_MAX;
  while (!ptx.empty()) {
    const std::string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    if (line.starts_with(".visible") || line.starts_with(".func") || line.starts_with(".weak"))
      kernel = KernelNumberIn(line);
    const std::string_view instruction = line.ends_with(';') ? InstructionOf(line) : "";
    if (kernel < kernels && !instruction.empty()) visit(kernel, instruction);
  }
}

}  // namespace

std::vector<int64_t> CountInstructions(std::string_view ptx, size_t kernels) {
  std::vector<int64_t> counts(kernels);
  ForEachInstruction(ptx, kernels, [&](size_t kernel, std::string_view) { ++counts[kernel]; });
  return counts;
}

std::vector<Signals> SignalsOf(std::string_view ptx, std::string_view cubin, size_t kernels) {
  std::vector<absl::flat_hash_set<Signal>> sets(kernels);
  ForEachInstruction(ptx, kernels, [&](size_t kernel, std::string_view instruction) {
    sets[kernel].insert(MakeSignal(kPtxForm, StableHash(instruction)));
  });
  for (const CubinFunction& function : ReadCubin(cubin)) {
    const size_t kernel = KernelNumberIn(function.name);
    if (kernel >= kernels) continue;
    const std::vector<SassInstruction> code = DecodeSass(function.code);
    for (size_t i = 0; i < code.size(); ++i) {
      const uint32_t opcode = code[i].opcode;
      sets[kernel].insert(MakeSignal(kSassOpcode, (opcode << 3) | code[i].form));
      for (const uint32_t producer : code[i].producers)
        sets[kernel].insert(MakeSignal(kSassPair, (producer << 9) | opcode));
      const std::string_view source =
          i < function.ptx_lines.size() ? InstructionOf(function.ptx_lines[i]) : "";
      if (!source.empty())
        sets[kernel].insert(MakeSignal(kLowering, (HashWithTypes(source) << 9) | opcode));
    }
  }
  std::vector<Signals> signals;
  signals.reserve(kernels);
  for (const auto& set : sets) std::ranges::sort(signals.emplace_back(set.begin(), set.end()));
  return signals;
}

}  // namespace warpsmith::runtime
