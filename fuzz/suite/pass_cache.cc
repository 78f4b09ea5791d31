#include "fuzz/suite/pass_cache.h"

#include "runtime/cubin/fatbin.h"
#include "runtime/toolchain/search.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

std::string StampOf(const Path& file) {
  std::error_code ignored;
  return Cat(file.string(), " ", std::filesystem::file_size(file, ignored), " ",
             std::filesystem::last_write_time(file, ignored).time_since_epoch().count(), "\n");
}

}  // namespace

PassCache::PassCache(const Toolset& toolset, const std::string& flags) {
  std::string tools = Cat(flags, "\n", StampOf("/proc/self/exe"), StampOf(toolset.nvdisasm));
  if (const std::optional<runtime::DeviceInfo> gpu = toolset.gpu_info())
    Append(tools, gpu->name, " ", gpu->driver, "\n");
  for (const runtime::Toolchain& toolchain : toolset.toolchains) {
    if (toolchain.has_own_front_end() ||
        (!toolchain.ptxas.empty() && !runtime::IsBinary(toolchain.ptxas)))
      return;
    Append(tools, toolchain.name(), " ", StampOf(toolchain.ptxas), StampOf(toolchain.nvrtc),
           StampOf(toolchain.linker));
  }
  tools_ = std::move(tools);
}

Path PassCache::FileOf(const std::string& kernel) const {
  return runtime::ToolchainCache().parent_path() / "passes" /
         Cat(absl::Hex(StableHash(tools_.value_or("")), absl::kZeroPad16),
             absl::Hex(StableHash(kernel), absl::kZeroPad16), ".json");
}

std::optional<Json> PassCache::Find(const std::string& kernel) const {
  if (!tools_) return std::nullopt;
  Json report = Json::parse(ReadFile(FileOf(kernel)).value_or(""), nullptr, false);
  if (!report.is_object() || report.value("verdict", Json()) != "pass") return std::nullopt;
  return report;
}

void PassCache::Add(const std::string& kernel, const Json& report) const {
  const Path file = FileOf(kernel);
  if (tools_ && MakeFolders(file.parent_path()).ok())
    ReplaceFile(file, Dump(report, -1)).IgnoreError();
}

}  // namespace warpsmith::fuzz
