#include "runtime/toolchain/search.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

using Places = std::vector<Path>;

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void AddNewestFirst(Places entries, Places& places) {
  const auto version = [](const Path& path) {
    const std::string name = path.filename();
    return std::pair(VersionNumbers(name.substr(name.rfind('-') + 1)), name);
  };
  std::ranges::sort(entries, std::greater<>(), version);
  places.insert(places.end(), entries.begin(), entries.end());
}

Places UsualPlaces() {
  Places places = {Environment("CUDA_HOME"), Environment("CUDA_PATH")};
  for (const std::string& folder : Split(Environment("PATH"), ':'))
    places.push_back(Path(folder) / "ptxas");
  places.emplace_back("/usr/local/cuda");
  AddNewestFirst(EntriesOf("/usr/local", "cuda-"), places);
  AddNewestFirst(EntriesOf(ToolchainCache(), "1"), places);
  AddNewestFirst(EntriesOf("/opt", "cuda"), places);
  return places;
}

Places CondaEnvironments() {
  const Path home = Environment("HOME");
  Places places = {Environment("CONDA_PREFIX")};
  std::ranges::copy(Split(ReadFile(home / ".conda/environments.txt").value_or(""), '\n'),
                    std::back_inserter(places));
  for (const Path& root : {Path(Environment("MAMBA_ROOT_PREFIX")), home / ".conda",
                           home / "miniconda3", home / "anaconda3", home / "miniforge3",
                           home / "micromamba", home / ".local/share/mamba", Path("/opt/conda")}) {
    if (root.empty()) continue;
    places.push_back(root);
    std::ranges::copy(EntriesOf(root / "envs"), std::back_inserter(places));
  }
  return places;
}

// These take longer to find, as Python has to say where its packages are.
Places EnvironmentPlaces() {
  Places places = CondaEnvironments();
  Places prefixes = places;
  prefixes.emplace_back(Environment("VIRTUAL_ENV"));
  Places packages;
  for (const Path& prefix : prefixes) {
    for (const Path& python : prefix.empty() ? Places{} : EntriesOf(prefix / "lib", "python3"))
      packages.push_back(python / "site-packages");
  }
  // -c would put the current folder first, and nothing there is to be run.
  const auto answer =
      RunProcess({.command = {"python3", "-c", "import sys; print(*sys.path[1:], sep='\\n')"},
                  .folder = "/",
                  .cpu_seconds = 5});
  if (answer.ok() && answer->exit_code == 0)
    std::ranges::copy(Split(answer->output, '\n'), std::back_inserter(packages));
  for (const Path& folder : packages) {
    if (!folder.empty()) places.insert(places.end(), {folder, folder / "triton/backends/nvidia"});
  }
  return places;
}

// Calls `visit` with each toolchain in order of preference, until it gives true.
template <typename Visitor>
void Search(const Visitor& visit) {
  std::set<Path> seen;
  for (const auto places : {UsualPlaces, EnvironmentPlaces}) {
    for (const Path& place : places()) {
      std::error_code error;
      if (!seen.insert(std::filesystem::canonical(place, error)).second || error) continue;
      if (const absl::StatusOr<Toolchain> toolchain = OpenToolchain(place);
          toolchain.ok() && visit(*toolchain))
        return;
    }
  }
}

absl::StatusOr<Toolchain> FindVersion(const std::string& wanted) {
  absl::StatusOr<Toolchain> best = absl::NotFoundError(
      Cat("found no CUDA toolchain", wanted.empty() ? "" : " of version " + wanted,
          "; `warpsmith toolchain add ", wanted.empty() ? "13.0" : wanted,
          "` fetches one, or name a toolkit folder with --toolchain"));
  Search([&](const Toolchain& toolchain) {
    if (!wanted.empty() && !(toolchain.version + ".").starts_with(wanted + ".")) return false;
    if (!best.ok() || toolchain.compiles_cuda()) best = toolchain;
    return toolchain.compiles_cuda();
  });
  return best;
}

// `places` are toolchains' folders, or programs in their bin folders.
Path NewestIn(const Places& places, const char* name) {
  std::map<std::vector<int>, Path> by_version;
  std::set<Path> seen;
  for (const Path& place : places) {
    if (place.empty()) continue;
    const Places folders = IsFolder(place) ? Places{place / "bin", place / "nvidia/cu13/bin"}
                                           : Places{place.parent_path()};
    for (const Path& folder : folders) {
      std::error_code error;
      const Path program = std::filesystem::canonical(folder / name, error);
      // An empty or relative entry of $PATH must not run what lies in the current folder.
      if (error || !folder.is_absolute() || !seen.insert(program).second) continue;
      const std::string version = UtilityVersion(program);
      if (!version.empty()) by_version.emplace(VersionNumbers(version), program);
    }
  }
  return by_version.empty() ? Path() : by_version.rbegin()->second;
}

Path FindUtility(const char* name, const std::vector<std::string>& named) {
  std::error_code error;
  Places places;
  for (const std::string& one : named) {
    // A link to a ptxas may have it on either side.
    if (!IsFile(one) && !IsFolder(one)) continue;
    places.push_back(std::filesystem::absolute(one, error));
    places.push_back(std::filesystem::canonical(one, error));
  }
  std::ranges::move(UsualPlaces(), std::back_inserter(places));
  std::ranges::move(EntriesOf(ToolchainCache()), std::back_inserter(places));
  const Path found = NewestIn(places, name);
  return found.empty() ? NewestIn(EnvironmentPlaces(), name) : found;
}

// Its front end is the newest whose PTX the driver reads.
Toolchain FindDriver(const DeviceInfo& gpu) {
  Toolchain best = WithDriver({}, gpu);
  for (const Toolchain& toolchain : InstalledToolchains()) {
    if (Toolchain candidate = WithDriver(toolchain, gpu); candidate.compiles_cuda())
      best = std::move(candidate);
  }
  return best;
}

}  // namespace

Path ToolchainCache() {
  const Path cache = Environment("XDG_CACHE_HOME");
  return (cache.empty() ? Path(Environment("HOME")) / ".cache" : cache) / "warpsmith/toolchains";
}

std::vector<Toolchain> InstalledToolchains() {
  std::map<std::vector<int>, Toolchain> by_version;
  Search([&](const Toolchain& toolchain) {
    const auto [known, is_new] = by_version.emplace(VersionNumbers(toolchain.version), toolchain);
    if (!is_new && !known->second.compiles_cuda() && toolchain.compiles_cuda())
      known->second = toolchain;
    return false;
  });
  std::vector<Toolchain> toolchains;
  toolchains.reserve(by_version.size());
  for (auto& [version, toolchain] : by_version) toolchains.push_back(std::move(toolchain));
  return toolchains;
}

std::string UtilityVersion(const Path& program) {
  const auto answer = RunProcess({.command = {program, "--version"}, .cpu_seconds = 5});
  return answer.ok() ? NumberAfter(answer->output, ", V") : "";
}

Path FindNvdisasm(const std::vector<std::string>& named) {
  std::error_code error;
  if (const char* chosen = std::getenv("WARPSMITH_NVDISASM"))
    return IsFile(chosen) ? std::filesystem::absolute(chosen, error) : Path();
  return FindUtility("nvdisasm", named);
}

absl::StatusOr<Path> FindCuobjdump(const std::vector<std::string>& named) {
  const Path found = FindUtility("cuobjdump", named);
  if (!found.empty()) return found;
  return absl::NotFoundError(
      "reading a binary needs cuobjdump, which `warpsmith toolchain add cuobjdump` fetches");
}

absl::StatusOr<Toolchain> FindToolkit(const std::string& wanted,
                                      const std::optional<DeviceInfo>& gpu) {
  constexpr std::string_view kCommand = "cmd:";
  if (wanted == "driver") {
    if (!gpu) return BadInput("the driver's JIT needs a GPU, and this run has none");
    return FindDriver(*gpu);
  }
  const bool is_clang = Path(wanted).filename().string().starts_with("clang") && !IsFolder(wanted);
  if (is_clang || wanted.starts_with(kCommand)) {
    ASSIGN_OR_RETURN(const Toolchain base, FindVersion(""));
    return wanted.starts_with(kCommand) ? WithCommand(base, wanted.substr(kCommand.size()))
                                        : WithClang(base, wanted);
  }
  const bool is_version = wanted.empty() || IsVersion(wanted);
  absl::StatusOr<Toolchain> toolchain = OpenToolchain(wanted);
  // A folder named as a version may hold anything, such as a campaign.
  if (is_version && !toolchain.ok()) return FindVersion(wanted);
  if (toolchain.ok()) toolchain->is_stock = false;
  return toolchain;
}

}  // namespace warpsmith::runtime
