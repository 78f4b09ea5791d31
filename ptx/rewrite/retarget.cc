#include "ptx/rewrite/retarget.h"

#include <algorithm>

#include "support/text.h"

namespace warpsmith::ptx {
namespace {

// One from before sm_80 builds for every later one, as any plain target does.
bool BuildsFor(const std::string& written, const ir::Arch& arch) {
  const absl::StatusOr<ir::Arch> target = ir::ParseArch(written);
  if (!target.ok()) return true;
  if (target->suffix == "a") return *target == arch;
  return target->number <= arch.number &&
         (target->suffix.empty() || target->number / 10 == arch.number / 10);
}

}  // namespace

Retargeted Retarget(std::string ptx, const Module& module, const ir::Arch& arch,
                    int newest_version) {
  std::string changes;
  const auto change = [&](const char* directive, const Span& span, const std::string& to) {
    Append(changes, changes.empty() ? "" : " and ", directive, " ", span.In(ptx), " to ", to);
    ptx.replace(span.begin, span.end - span.begin, to);
  };
  int version = module.version;
  // The later text first, so that the other span still holds.
  if (!BuildsFor(module.target, arch)) {
    change(".target", module.target_text, arch.name());
    version = std::max(version, arch.oldest_ptx_version());
  }
  version = std::min(version, newest_version);
  if (version != module.version)
    change(".version", module.version_text, Cat(version / 10, ".", version % 10));
  return {std::move(ptx), std::move(changes)};
}

}  // namespace warpsmith::ptx
