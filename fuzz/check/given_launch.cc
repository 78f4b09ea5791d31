#include "fuzz/check/given_launch.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "ir/launch/launch_text.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr size_t kLargeBuffer = size_t{16} << 20;
// Another build may read a little more.
constexpr size_t kSpareBytes = 4096;
constexpr size_t kMostLaunchBytes = size_t{1} << 30;

bool IsLarge(const ir::Argument& argument) {
  return argument.kind == ir::Argument::kBuffer && argument.bytes.size() > kLargeBuffer;
}

absl::Status AddExpected(const std::string& flag, const ir::Launch& launch,
                         oracles::Declared& declared) {
  const size_t equals = flag.find('=');
  const std::optional<uint64_t> index = ParseUnsigned(flag.substr(0, equals));
  if (equals == std::string::npos || !index)
    return BadInput("expected INDEX=BUFFER, as 0=hex:01ef");
  if (*index >= launch.arguments.size() || !launch.arguments[*index].has_buffer())
    return BadInput("argument ", *index, ", counted from 0, is no buffer");
  ASSIGN_OR_RETURN(ir::Argument wanted, ir::ParseArgument(flag.substr(equals + 1), *index));
  if (wanted.kind != ir::Argument::kBuffer)
    return BadInput("it takes a buffer, as hex:01ef or file:PATH");
  if (const size_t size = launch.arguments[*index].bytes.size(); wanted.bytes.size() != size)
    return BadInput("it has ", wanted.bytes.size(), " bytes, and that buffer has ", size);
  const size_t output =
      std::ranges::count_if(std::span(launch.arguments).first(*index), &ir::Argument::has_buffer);
  return Require(declared.try_emplace(output, std::move(wanted.bytes)).second,
                 "that argument has one already");
}

}  // namespace

absl::StatusOr<oracles::Declared> ParseExpected(const std::vector<std::string>& flags,
                                                const ir::Launch& launch) {
  oracles::Declared declared;
  for (const std::string& flag : flags)
    RETURN_IF_ERROR(WithContext(AddExpected(flag, launch, declared), "--expect " + Quoted(flag)));
  return declared;
}

std::vector<Bytes> CutUnusedEnds(const oracles::Kernel& kernel, ir::Launch& launch,
                                 oracles::Declared& declared) {
  if (std::ranges::none_of(launch.arguments, IsLarge)) return {};
  ir::Launch trial = launch;
  for (ir::Argument& argument : trial.arguments) {
    if (IsLarge(argument))
      argument.bytes = Bytes(argument.bytes.begin(), argument.bytes.begin() + kLargeBuffer);
  }
  oracles::Rehearsal rehearsal{oracles::kMostSteps};
  if (!Emulate(kernel, trial, oracles::Strictness::kReference, &rehearsal).ok()) return {};
  std::vector<Bytes> ends;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    ir::Argument& argument = launch.arguments[i];
    if (!argument.has_buffer()) continue;
    const auto wanted = declared.find(ends.size());
    Bytes& end = ends.emplace_back();
    if (!IsLarge(argument)) continue;
    const size_t kept =
        std::min(((rehearsal.reach[i] / kSpareBytes) + 2) * kSpareBytes, kLargeBuffer);
    const auto rest = std::span(argument.bytes).subspan(kept);
    if (wanted != declared.end()) {
      if (!std::ranges::equal(std::span(wanted->second).subspan(kept), rest)) continue;
      wanted->second.resize(kept);
    }
    end.assign(rest.begin(), rest.end());
    // A shorter buffer starts as a longer one does.
    if (absl::StrReplaceAll({{Cat(":", argument.bytes.size()), Cat(":", kept)}},
                            &argument.recipe) != 1)
      argument.recipe.clear();
    argument.bytes.resize(kept);
    argument.bytes.shrink_to_fit();
  }
  return ends;
}

size_t BytesOf(const ir::Launch& launch) {
  size_t bytes = 0;
  for (const ir::Argument& argument : launch.arguments) bytes += argument.bytes.size();
  return bytes;
}

absl::Status CheckSize(const ir::Launch& launch) {
  if (BytesOf(launch) <= kMostLaunchBytes) return absl::OkStatus();
  return BadInput("the kernel uses ", BytesOf(launch) >> 20, " MiB of buffers, and the limit is ",
                  kMostLaunchBytes >> 20, " MiB");
}

}  // namespace warpsmith::fuzz
