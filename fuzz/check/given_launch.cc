#include "fuzz/check/given_launch.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "ir/launch/launch_text.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr size_t kLargeBuffer = size_t{16} << 20;
// Another build may read a little more.
constexpr size_t kSpareBytes = 4096;
constexpr size_t kMostLaunchBytes = size_t{1} << 30;

bool IsLarge(const Argument& argument) {
  return argument.kind == Argument::kBuffer && argument.bytes.size() > kLargeBuffer;
}

absl::Status AddExpected(const std::string& flag, const Launch& launch, Declared& declared) {
  const size_t equals = flag.find('=');
  const std::optional<uint64_t> index = ParseUnsigned(flag.substr(0, equals));
  if (equals == std::string::npos || !index)
    return BadInput("expected INDEX=BUFFER, as 0=hex:01ef");
  if (*index >= launch.arguments.size() || !launch.arguments[*index].has_buffer())
    return BadInput("argument ", *index, ", counted from 0, is no buffer");
  ASSIGN_OR_RETURN(Argument wanted, ParseArgument(flag.substr(equals + 1), *index));
  if (wanted.kind != Argument::kBuffer)
    return BadInput("it takes a buffer, as hex:01ef or file:PATH");
  if (const size_t size = launch.arguments[*index].bytes.size(); wanted.bytes.size() != size)
    return BadInput("it has ", wanted.bytes.size(), " bytes, and that buffer has ", size);
  const size_t output =
      std::ranges::count_if(std::span(launch.arguments).first(*index), &Argument::has_buffer);
  return Require(declared.try_emplace(output, std::move(wanted.bytes)).second,
                 "that argument has one already");
}

}  // namespace

absl::StatusOr<Declared> ParseExpected(const std::vector<std::string>& flags,
                                       const Launch& launch) {
  Declared declared;
  for (const std::string& flag : flags)
    RETURN_IF_ERROR(WithContext(AddExpected(flag, launch, declared), "--expect " + Quoted(flag)));
  return declared;
}

std::vector<Bytes> CutUnusedEnds(const Kernel& kernel, Launch& launch, Declared& declared) {
  if (std::ranges::none_of(launch.arguments, IsLarge)) return {};
  Launch trial = launch;
  for (Argument& argument : trial.arguments) {
    if (IsLarge(argument))
      argument.bytes = Bytes(argument.bytes.begin(), argument.bytes.begin() + kLargeBuffer);
  }
  Rehearsal rehearsal{kMostSteps};
  if (!Emulate(kernel, trial, Strictness::kReference, &rehearsal).ok()) return {};
  std::vector<Bytes> ends;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    Argument& argument = launch.arguments[i];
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

size_t BytesOf(const Launch& launch) {
  size_t bytes = 0;
  for (const Argument& argument : launch.arguments) bytes += argument.bytes.size();
  return bytes;
}

absl::Status CheckSize(const Launch& launch) {
  if (BytesOf(launch) <= kMostLaunchBytes) return absl::OkStatus();
  return BadInput("the kernel uses ", BytesOf(launch) >> 20, " MiB of buffers, and the limit is ",
                  kMostLaunchBytes >> 20, " MiB");
}

}  // namespace warpsmith
