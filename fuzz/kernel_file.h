// A .ws, .ptx or .cu file with its launches, made ready to be run or judged by each toolchain.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/kernel_source.h"
#include "fuzz/lab.h"
#include "oracles/subject.h"

namespace warpsmith {

struct KernelOptions {
  std::string file;
  std::string build;  // As in a .ws file's build line.
  LaunchOptions launch;
  std::vector<std::string> includes;
  std::vector<std::string> defines;
};

class KernelFile {
 public:
  enum Language : uint8_t { kWs, kPtx, kCuda };

  static absl::StatusOr<KernelFile> Load(const KernelOptions& options, LabOptions lab_options);

  // That of --build, or else the file's own and a spread of levels and options on each route it can
  // take, as far as the toolchain has them.
  absl::StatusOr<std::vector<Build>> BuildsFor(size_t toolchain) const;

  // Emulates the kernel, so that one that does not end or leaves its buffers is never launched.
  // With no toolchain, which a .cu file needs, the subject is only for the emulator.
  absl::StatusOr<std::shared_ptr<const Subject>> SubjectFor(std::optional<size_t> toolchain,
                                                            const Build& with);

  Lab lab;
  std::string name;
  Language language = kWs;
  std::string text;
  std::optional<Case> test;  // For a .ws file.
  Build build;
  bool build_was_given = false;
  std::string kernel;
  std::vector<Launch> launches;  // Of a .ptx or .cu file. None if `unlaunchable` says why.
  bool guessed = false;
  absl::Status unlaunchable;

 private:
  absl::Status OpenLab(const KernelOptions& options, const LabOptions& lab_options,
                       const Build& own, bool has_arch);
  absl::Status LoadWs(const KernelOptions& options, const LabOptions& lab_options);
  absl::Status LoadPtx(const KernelOptions& options, const LabOptions& lab_options);
  absl::Status LoadCuda(const KernelOptions& options, LabOptions lab_options);
  bool BuildsWhenRetargeted(const LabOptions& lab_options, const Arch& arch) const;
  // `readable` shows how the parameters are used better than `module` may.
  absl::Status FindLaunches(const LaunchOptions& given, const ptx::Module& module,
                            const ptx::Module& readable);
  absl::StatusOr<Compiled> CompileReference(size_t toolchain, const Build& with);
  absl::StatusOr<Subject> MakeWsSubject(const Build& with) const;
  absl::StatusOr<Subject> MakeForeignSubject(std::optional<size_t> toolchain, const Build& with);

  std::optional<ptx::Module> module_;  // Of a .ptx file.
  std::map<std::string, std::shared_ptr<const Subject>> subjects_;
  std::map<std::string, Compiled> references_;
};

}  // namespace warpsmith
