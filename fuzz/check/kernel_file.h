// One kernel of a file with its launches, made ready to be run or judged by each toolchain.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/check/given_launch.h"
#include "fuzz/inputs/compile_commands.h"
#include "fuzz/inputs/ptx_kernels.h"
#include "fuzz/toolset.h"
#include "oracles/coverage/coverage.h"
#include "oracles/judge/reference.h"

namespace warpsmith::fuzz {

struct KernelOptions {
  std::string file;
  std::string build;  // As in a .ws file's build line.
  LaunchOptions launch;
  std::vector<std::string> includes;
  std::vector<std::string> defines;
  std::vector<std::string> expected = {};  // Each as INDEX=BUFFER.
  // As the compilers do. A build that was stored fuses only if it says so.
  bool fuses_by_default = true;
  std::optional<PtxKernel> found = {};         // In `file`, which then is not read again.
  std::optional<CompileCommand> command = {};  // For a .cu file. With none, one is looked for.
  // The machine code that has no reference counts as a kernel too.
  bool counts_all_code = false;
};

class KernelFile {
 public:
  enum Language : uint8_t { kWs, kPtx, kCuda, kSource };  // The last is LLVM IR or Python.

  // The PTX that says what a .cu file means to one front end.
  struct Reference {
    runtime::Compiled compiled;
    bool is_optimised = false;       // The -G build failed.
    bool hides_assumptions = false;  // They could not be made to trap.
  };

  static absl::StatusOr<KernelFile> Load(const KernelOptions& options,
                                         const ToolsetOptions& toolset_options);

  // The kernels of a source file that fit --kernel, and a hash of all that they are compiled from,
  // if that can be told.
  struct Contents {
    std::vector<std::string> kernels;
    std::optional<uint64_t> hash;
  };
  static absl::StatusOr<Contents> ContentsOf(const KernelOptions& options,
                                             const ToolsetOptions& toolset_options);

  // The words for --build that give `with` back for this file.
  std::string Words(const ir::Build& with) const;

  bool has_front_end() const { return language >= kCuda; }
  // Takes another source for the same kernel and launches.
  void Rewrite(std::string source);

  bool IsGuessed(const ir::Arch& target) const { return guesses_targets && target != targets[0]; }

  // Emulates the kernel, so that one that does not end or leaves its buffers is never launched.
  // With no toolchain, which a .cu file needs, the subject is only for the emulator.
  absl::StatusOr<std::shared_ptr<const oracles::Subject>> SubjectFor(
      std::optional<size_t> toolchain, const ir::Build& with);
  absl::StatusOr<Reference> ReferenceOf(const runtime::Compiler& front_end, const ir::Build& with);
  // What NVIDIA's own front end takes a .cu file to mean, where the toolchains have only others.
  // Nothing if there is no such front end, or it cannot tell.
  absl::StatusOr<std::optional<oracles::Subject>> SecondOpinion(const ir::Build& with);

  // Of the PTX that ptxas is given, which for a .cu file is that of -O3. Nothing for a .ws file, or
  // if it is too costly to tell.
  const std::optional<oracles::Coverage>& CoverageOf(const oracles::Subject& subject);
  // Later subjects start with as many samples as `subject` has come to.
  void KeepSamples(const oracles::Subject& subject);

  Toolset toolset;
  std::string name;
  Language language = kWs;
  std::string text;
  std::optional<ir::Case> test;  // For a .ws file.
  ir::Build build;
  std::vector<ir::Arch> targets;  // To try. The first is that of `build`.
  bool guesses_targets = false;   // Nobody asked for those after the first.
  bool build_was_given = false;
  bool guessed = false;  // The launches.
  std::string kernel;
  std::vector<ir::Launch> launches;  // Of a .ptx or .cu file. None if `unlaunchable` says why.
  std::vector<Bytes> unused_ends;    // What was cut off each buffer of a launch that was given.
  oracles::Declared declared;
  absl::Status unlaunchable;
  std::shared_ptr<const std::string>
      shipped;  // The cubin that was made from the PTX, for `shipped_for`.
  ir::Arch shipped_for;

 private:
  absl::Status OpenToolset(const KernelOptions& options, ir::Build own, bool has_arch);
  absl::Status LoadByExtension(const KernelOptions& options);
  absl::Status LoadWs(const KernelOptions& options);
  absl::Status LoadPtx(KernelOptions options, bool is_plain);
  absl::Status ChooseKernel(KernelOptions& options) const;
  void AddOwnTarget(const ir::Arch& own);
  bool BuildsWhenRetargeted(const ir::Arch& arch) const;
  // `optimised` is another build of the same source, if there is one.
  absl::Status FindLaunches(const KernelOptions& options, const ptx::Module& module,
                            const ptx::Module* optimised);
  absl::Status Guess(const LaunchOptions& options, const ptx::Module& module,
                     const ptx::Module* optimised);
  absl::StatusOr<oracles::Subject> MakePtxSubject(std::optional<size_t> toolchain,
                                                  const ir::Build& with) const;

  // source_file.cc
  // Gives the reference of the first toolchain that has one.
  absl::StatusOr<Reference> OpenSource(const KernelOptions& options, const routes::Route& route);
  absl::Status LoadSource(KernelOptions options, const routes::Route& route);

  // cuda_file.cc
  // Gives the front end that takes it.
  absl::StatusOr<const runtime::Compiler*> OpenCuda(KernelOptions options);
  void TakeCompileCommand(const KernelOptions& options);
  absl::Status LoadCuda(const KernelOptions& options);
  absl::Status FitHopperTarget();
  // The first front end that compiles the file, for the first target that any does. That target
  // becomes the build's. If none does, the first front end.
  absl::StatusOr<const runtime::Compiler*> FindFrontEnd();
  absl::Status ReadTypes(const runtime::Compiler& front_end, const ptx::Function& function);
  absl::StatusOr<oracles::Subject> MakeCudaSubject(const oracles::Testbed& testbed,
                                                   const ir::Build& with);

  std::optional<ptx::Module> module_;     // Of a .ptx file.
  std::optional<ptx::Module> optimised_;  // Of a .cu file.
  oracles::SourceTypes types_;            // Of a .cu file.
  bool traps_assumptions_ = true;
  std::optional<oracles::Coverage> coverage_;
  // A subject may be large, so it stays only while something else holds it.
  std::map<std::string, std::weak_ptr<const oracles::Subject>> subjects_;
  std::map<std::pair<const runtime::Compiler*, std::string>, Reference> references_;
};

// The text of a file, or the bytes of bitcode.
absl::StatusOr<std::string> ReadKernelSource(const Path& path);
bool HasFrontEnd(const Path& path);

// The part of a build that the right answer of a .ptx or .cu file depends on.
ir::Build EssenceOf(const ir::Build& build);

}  // namespace warpsmith::fuzz
