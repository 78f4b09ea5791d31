#include "runtime/toolchain.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/process.h"

namespace warpsmith {
namespace {

namespace fs = std::filesystem;

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool IsFile(const Path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Those whose names start with `prefix`, highest first.
std::vector<Path> Entries(const Path& folder, std::string_view prefix) {
  std::vector<Path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) entries.push_back(entry.path());
  }
  std::ranges::sort(entries, std::greater<>());
  return entries;
}

// Toolkits, Debian's packages, conda and the wheels of CUDA 12 and 13 each have their own layout.
Toolchain LookIn(const Path& root) {
  Toolchain found;
  for (const char* part : {"", "targets/x86_64-linux", "targets/sbsa-linux", "nvidia/cu13",
                           "nvidia/cuda_nvcc", "nvidia/cuda_nvrtc", "nvidia/cuda_runtime"}) {
    const Path base = root / part;
    if (found.ptxas.empty() && IsFile(base / "bin/ptxas")) found.ptxas = base / "bin/ptxas";
    if (found.headers.empty() && IsFile(base / "include/cuda_fp8.h"))
      found.headers = base / "include";
    for (const char* libraries : {"lib64", "lib", "lib/x86_64-linux-gnu"}) {
      const std::vector<Path> candidates = Entries(base / libraries, "libnvrtc.so.");
      if (found.nvrtc.empty() && !candidates.empty()) found.nvrtc = candidates.back();
    }
  }
  return found;
}

absl::StatusOr<Toolchain> Open(const Path& path) {
  std::error_code error;
  const Path real = fs::canonical(path, error);
  if (error) return BadInput("no toolchain at ", path.string(), ": ", error.message());
  Toolchain toolchain = LookIn(IsFile(real) ? real.parent_path().parent_path() : real);
  // A ptxas that is not the one of the toolkit around it stands alone.
  if (IsFile(real) && !fs::equivalent(real, toolchain.ptxas, error)) toolchain = {.ptxas = real};
  if (toolchain.ptxas.empty()) return BadInput("no bin/ptxas in ", path.string());
  ASSIGN_OR_RETURN(const ProcessResult banner,
                   RunProcess({.command = {toolchain.ptxas, "--version"}, .cpu_seconds = 5}));
  const size_t mark = banner.output.find(", V");
  if (mark == std::string::npos)
    return BadInput(toolchain.ptxas.string(), " does not answer --version as ptxas does");
  toolchain.version = banner.output.substr(
      mark + 3, banner.output.find_first_not_of("0123456789.", mark + 3) - mark - 3);
  ASSIGN_OR_RETURN(const ProcessResult help,
                   RunProcess({.command = {toolchain.ptxas, "--help"}, .cpu_seconds = 5}));
  toolchain.has_fast_compile = help.output.find("<0|min|mid|max>") != std::string::npos;
  return toolchain;
}

std::vector<Path> UsualPlaces() {
  std::vector<Path> places = {Environment("CUDA_HOME"), Environment("CUDA_PATH")};
  for (const std::string& folder : Split(Environment("PATH"), ':'))
    places.push_back(Path(folder) / "ptxas");
  places.emplace_back("/usr/local/cuda");
  std::ranges::copy(Entries("/usr/local", "cuda-"), std::back_inserter(places));
  const Path cache = Environment("XDG_CACHE_HOME").empty() ? Path(Environment("HOME")) / ".cache"
                                                           : Path(Environment("XDG_CACHE_HOME"));
  std::ranges::copy(Entries(cache / "warpsmith/toolchains", "1"), std::back_inserter(places));
  return places;
}

}  // namespace

absl::StatusOr<Toolchain> FindToolchain(const std::string& wanted) {
  const bool is_version = wanted.find_first_not_of("0123456789.") == std::string::npos;
  if (!is_version || access(wanted.c_str(), F_OK) == 0) return Open(wanted);
  absl::StatusOr<Toolchain> best = absl::NotFoundError(
      Cat("found no CUDA toolchain", wanted.empty() ? "" : " of version " + wanted,
          "; run scripts/setup to fetch one, or name a toolkit folder with --toolchain"));
  for (const Path& place : UsualPlaces()) {
    absl::StatusOr<Toolchain> toolchain = Open(place);
    if (!toolchain.ok() ||
        (!wanted.empty() && !(toolchain->version + ".").starts_with(wanted + ".")))
      continue;
    if (toolchain->compiles_cuda()) return toolchain;
    if (!best.ok()) best = std::move(toolchain);
  }
  return best;
}

}  // namespace warpsmith
