#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "fuzz/cli/commands/commands.h"
#include "fuzz/cli/json.h"
#include "runtime/toolchain/fetch.h"
#include "runtime/toolchain/search.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

std::vector<std::string> PartsOf(const runtime::Toolchain& toolchain) {
  if (toolchain.kind == runtime::Toolchain::kDriver) return {"JIT"};
  if (toolchain.kind == runtime::Toolchain::kPackage)
    return {std::string(toolchain.language->title)};
  std::vector<std::string> parts = {"ptxas"};
  if (toolchain.compiles_cuda()) parts.emplace_back("NVRTC");
  if (!toolchain.linker.empty()) parts.emplace_back("nvJitLink");
  return parts;
}

Json JsonOf(const runtime::Toolchain& toolchain) {
  return {{"name", toolchain.name()},
          {"version", toolchain.version},
          {"path", toolchain.selector},
          {"ptx", Cat(toolchain.ptx_version / 10, ".", toolchain.ptx_version % 10)},
          {"parts", PartsOf(toolchain)}};
}

void PrintRow(const runtime::Toolchain& toolchain, bool is_usual) {
  if (toolchain.kind == runtime::Toolchain::kPackage) {
    std::cout << absl::StreamFormat("  %-21s %-24s %s\n", toolchain.name(), PartsOf(toolchain)[0],
                                    toolchain.package.string());
    return;
  }
  std::cout << absl::StreamFormat("%s %-12s PTX %d.%d  %-24s %s\n", is_usual ? "*" : " ",
                                  toolchain.name(), toolchain.ptx_version / 10,
                                  toolchain.ptx_version % 10,
                                  absl::StrJoin(PartsOf(toolchain), ", "), toolchain.selector);
}

absl::StatusOr<runtime::Toolchain> AddPackage(const routes::Route& route, const std::string& name) {
  std::cerr << route.traits.language.title << " comes under its makers' licence, and goes into "
            << runtime::ToolchainCache().string() << '\n';
  return route.FetchPackage(name);
}

absl::StatusOr<runtime::Toolchain> AddCuda(const std::string& version, const std::string& fetcher) {
  RETURN_IF_ERROR(runtime::CheckFetchable(version));
  absl::StatusOr<runtime::Toolchain> toolchain = absl::NotFoundError("");
  for (const Path& folder : EntriesOf(runtime::ToolchainCache(), version)) {
    absl::StatusOr<runtime::Toolchain> cached = runtime::OpenToolchain(folder);
    if (cached.ok() && (cached->version + ".").starts_with(version + ".") &&
        cached->compiles_cuda() && !cached->linker.empty())
      toolchain = std::move(cached);
  }
  if (!toolchain.ok())
    std::cerr << "fetching NVIDIA's CUDA compilers (" << version
              << "), under NVIDIA's licence, into " << runtime::ToolchainCache().string() << '\n';
  std::string errors;
  for (const auto& [name, tool] :
       {std::pair("pip", runtime::Fetcher::kPip), {"micromamba", runtime::Fetcher::kMicromamba}}) {
    if (toolchain.ok() || (fetcher != "auto" && fetcher != name)) continue;
    toolchain = FetchToolchain(version, tool);
    Append(errors, "\nwith ", name, ": ", toolchain.status().message());
  }
  if (!toolchain.ok()) return absl::UnavailableError(Cat("cannot fetch CUDA ", version, errors));
  return toolchain;
}

}  // namespace

absl::StatusOr<ExitStatus> ListToolchainsCommand(const ToolsetOptions& toolset_options, bool json) {
  std::vector<runtime::Toolchain> toolchains = runtime::InstalledToolchains();
  if (const auto gpu = runtime::Gpu::Open(toolset_options.worker, absl::Seconds(1)); gpu.ok()) {
    ASSIGN_OR_RETURN(toolchains.emplace_back(), routes::FindToolchain("driver", (*gpu)->info()));
  }
  for (const routes::Route* route : routes::AllRoutes())
    std::ranges::move(PackagesOf(*route), std::back_inserter(toolchains));
  const std::string usual = routes::FindToolchain().value_or(runtime::Toolchain{}).version;
  Json list = Json::array();
  for (const runtime::Toolchain& toolchain : toolchains) {
    list.emplace_back(JsonOf(toolchain))["default"] = toolchain.name() == usual;
    if (!json) PrintRow(toolchain, toolchain.name() == usual);
  }
  if (json) PrintJson({{"toolchains", list}});
  if (toolchains.empty())
    std::cerr << "found no toolchain; `warpsmith toolchain add 13.0` fetches one\n";
  return kExitOk;
}

absl::StatusOr<ExitStatus> AddToolchainCommand(const std::string& version,
                                               const std::string& fetcher, bool json) {
  const routes::Route* route = routes::RouteOfPackage(version);
  const absl::StatusOr<runtime::Toolchain> toolchain =
      route != nullptr ? AddPackage(*route, version) : AddCuda(version, fetcher);
  RETURN_IF_ERROR(toolchain.status());
  if (json) {
    PrintJson(JsonOf(*toolchain));
  } else {
    PrintRow(*toolchain, false);
  }
  return kExitOk;
}

}  // namespace warpsmith::fuzz
