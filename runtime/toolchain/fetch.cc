#include "runtime/toolchain/fetch.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/toolchain/search.h"
#include "support/output_file.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kNewest = "newest";
#ifdef __aarch64__
constexpr std::string_view kCondaMachine = "aarch64";
#else
constexpr std::string_view kCondaMachine = "64";
#endif

absl::Status Run(Words command, const Words& more) {
  constexpr size_t kLogBytes = 1500;
  command.insert(command.end(), more.begin(), more.end());
  ASSIGN_OR_RETURN(const ProcessResult result,
                   RunProcess({.command = command, .cpu_seconds = 600}));
  if (result.exit_code == 0) return absl::OkStatus();
  const std::string& log = result.output;
  return absl::UnavailableError(
      Cat(command[0], " failed:\n",
          absl::StripAsciiWhitespace(log.substr(log.size() - std::min(log.size(), kLogBytes)))));
}

absl::Status Pip(const char* verb, const Words& more) {
  return Run({"python3", "-m", "pip", verb, "--quiet", "--disable-pip-version-check", "--no-deps",
              "--only-binary=:all:"},
             more);
}

// The parts of one release differ in their last number, so the wheel with ptxas comes first and
// settles the version.
absl::Status FetchWheels(const std::string& version, const Path& downloads, const Path& folder) {
  const std::string suffix = version.starts_with("12.") ? "-cu12" : "";
  const std::string wanted =
      version == kNewest ? "" : Cat("==", version, Split(version, '.').size() < 3 ? ".*" : "");
  RETURN_IF_ERROR(Pip("download", {"--dest", downloads, Cat("nvidia-cuda-nvcc", suffix, wanted)}));
  const std::vector<Path> wheels = EntriesOf(downloads, "nvidia_cuda_nvcc");
  const Words name = Split(wheels.empty() ? "" : wheels[0].filename().string(), '-');
  const std::vector<int> numbers = VersionNumbers(name.size() < 2 ? "" : name[1]);
  if (numbers.size() < 3) return absl::UnavailableError("pip fetched no wheel of nvidia-cuda-nvcc");
  const std::string release = Cat("==", numbers[0], ".", numbers[1], ".*");
  const std::string same_build = Cat(release, ",<=", name[1]);
  // From CUDA 13.3 on, CCCL's wheels carry its own version after the 13.
  const std::string cccl = numbers < std::vector{13, 3}
                               ? release
                               : Cat(">=", numbers[0], ",<", numbers[0], ".3.", numbers[1] + 1);
  Words packages = {"--target",
                    folder,
                    wheels[0],
                    Cat("nvidia-cuda-nvrtc", suffix, same_build),
                    Cat("nvidia-nvjitlink", suffix, release),
                    Cat("nvidia-cuda-runtime", suffix, release),
                    Cat("nvidia-cuda-cccl", suffix, cccl)};
  if (suffix.empty())
    packages.insert(packages.end(), {"nvidia-cuda-crt" + same_build, "nvidia-nvvm" + same_build});
  RETURN_IF_ERROR(Pip("install", packages));
  // Only for showing SASS, and not every release has it. pip would not merge it into the folder.
  const Path extra = downloads / "nvdisasm";
  if (suffix.empty() &&
      Pip("install", {"--target", extra, "nvidia-cuda-nvdisasm" + release}).ok()) {
    std::error_code ignored;
    std::filesystem::copy(extra, folder, std::filesystem::copy_options::recursive, ignored);
  }
  return absl::OkStatus();
}

absl::Status FetchFromConda(const std::string& version, const Path& folder) {
  return Run({"micromamba", "create", "--yes", "--override-channels", "--channel", "conda-forge",
              "--prefix", folder},
             {version == kNewest ? "cuda-nvcc-tools" : "cuda-nvcc-tools=" + version, "cuda-nvrtc",
              "libnvjitlink", "cuda-nvdisasm", "cuda-cudart-dev", "cuda-cccl",
              "cuda-crt-dev_linux-" + std::string(kCondaMachine)});
}

// Gives the version that it installed.
absl::StatusOr<std::string> InstallDsl(const std::string& version, const Path& folder) {
  RETURN_IF_ERROR(Run({"python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check",
                       "--only-binary=:all:", "--target", folder},
                      {Cat("nvidia-cutlass-dsl", version == kNewest ? "" : "==" + version)}));
  // The wheels are for this very Python.
  RETURN_IF_ERROR(Run({"python3", "-c",
                       "import os, sys; os.symlink(os.path.realpath(sys.executable), sys.argv[1])"},
                      {folder / "python"}));
  const std::vector<Path> records = EntriesOf(folder, "nvidia_cutlass_dsl-");
  if (records.empty()) return absl::UnavailableError("pip installed no nvidia-cutlass-dsl");
  return Split(records[0].stem().string(), '-')[1];
}

// The two flavours share file names up to 4.5, and later the DSL chooses between them by the
// driver.
absl::Status SwitchToCuda13(const std::string& version, const Path& extra, const Path& folder) {
  namespace fs = std::filesystem;
  RETURN_IF_ERROR(Pip("install", {"--target", extra, "nvidia-cutlass-dsl-libs-cu13==" + version}));
  std::error_code error;
  std::vector<Path> old = {folder / "nvidia_cutlass_dsl/cu12"};
  for (const auto& entry : fs::recursive_directory_iterator(folder, error)) {
    if (entry.path().filename().string().find(".cu12.") != std::string::npos) old.push_back(entry);
  }
  for (const Path& path : old) fs::remove_all(path, error);
  fs::copy(extra, folder, fs::copy_options::recursive | fs::copy_options::overwrite_existing,
           error);
  return error
             ? absl::UnavailableError(Cat("cannot write ", folder.string(), ": ", error.message()))
             : absl::OkStatus();
}

// Moves in what `folder` lacks. What it has stays, as a person may have put it there.
absl::Status MoveInWhatIsMissing(const Path& draft, const Path& folder) {
  if (!Exists(folder))
    return rename(draft.c_str(), folder.c_str()) == 0 ? absl::OkStatus()
                                                      : SystemError("write " + folder.string());
  std::error_code ignored;
  if (!std::filesystem::is_directory(std::filesystem::symlink_status(draft, ignored)))
    return absl::OkStatus();
  RETURN_IF_ERROR(CheckFolder(folder));
  for (const Path& entry : EntriesOf(draft))
    RETURN_IF_ERROR(MoveInWhatIsMissing(entry, folder / entry.filename()));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFetchable(const std::string& version) {
  const Words parts = Split(version, '.');
  const bool numeric = (parts.size() == 2 || parts.size() == 3) && IsVersion(version) &&
                       std::ranges::count(parts, "") == 0;
  if (version == kNewest || (numeric && VersionNumbers(version) >= std::vector{12, 4}))
    return absl::OkStatus();
  return BadInput("a version is written as 12.9, 13.2.51 or newest, from 12.4 on; not ",
                  Quoted(version));
}

absl::StatusOr<Path> FetchDsl(const std::string& name) {
  std::string version = name.substr(kCutePrefix.size());
  const bool cu13 = version.ends_with("-cu13");
  if (cu13 || version.ends_with("-cu12")) version.resize(version.size() - 5);
  const bool is_whole = IsVersion(version) && Split(version, '.').size() == 3;
  if (version != kNewest && (!is_whole || VersionNumbers(version) < std::vector{4, 4}))
    return BadInput(
        "CuTe DSL is named as cute-4.6.2, cute-4.6.2-cu13 or cute-newest, from 4.4 on; not ",
        Quoted(name));
  const auto folder_of = [&] {
    return ToolchainCache() / Cat(kCutePrefix, version, cu13 ? "-cu13" : "");
  };
  if (IsFile(folder_of() / "python")) return folder_of();
  RETURN_IF_ERROR(MakeFolders(ToolchainCache()));
  ASSIGN_OR_RETURN(const TemporaryFolder work, TemporaryFolder::Make(ToolchainCache()));
  const Path draft = work.path() / "toolchain";
  ASSIGN_OR_RETURN(version, InstallDsl(version, draft));
  if (cu13) RETURN_IF_ERROR(SwitchToCuda13(version, work.path() / "cu13", draft));
  RETURN_IF_ERROR(MoveInWhatIsMissing(draft, folder_of()));
  // A link to a Python that has since been removed.
  if (!IsFile(folder_of() / "python")) return InTheWay(folder_of());
  return folder_of();
}

absl::StatusOr<Toolchain> FetchToolchain(const std::string& version, Fetcher fetcher) {
  RETURN_IF_ERROR(CheckFetchable(version));
  const Path cache = ToolchainCache();
  RETURN_IF_ERROR(MakeFolders(cache));
  ASSIGN_OR_RETURN(const TemporaryFolder work, TemporaryFolder::Make(cache));
  const Path draft = work.path() / "toolchain";
  RETURN_IF_ERROR(fetcher == Fetcher::kPip ? FetchWheels(version, work.path(), draft)
                                           : FetchFromConda(version, draft));
  ASSIGN_OR_RETURN(const Toolchain fetched, OpenToolchain(draft));
  const Path folder = cache / fetched.version;
  if (const absl::StatusOr<Toolchain> old = OpenToolchain(folder);
      old.ok() && old->compiles_cuda() && !old->linker.empty())
    return old;
  RETURN_IF_ERROR(MoveInWhatIsMissing(draft, folder));
  return OpenToolchain(folder);
}

}  // namespace warpsmith
