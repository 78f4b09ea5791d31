#include "fuzz/check/kernel_file.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "ptx/retarget.h"
#include "runtime/toolchain/search.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

uint32_t OptionsWhere(const Build& build, bool (*holds)(const BuildOptionRow&)) {
  uint32_t options = 0;
  for (size_t i = 0; i < kBuildOptions.size(); ++i)
    options |= holds(kBuildOptions[i]) ? 1U << i : 0;
  return options & build.options;
}

// `first`, and then one of each other family.
std::vector<Arch> WithEachFamily(const Arch& first) {
  std::vector<Arch> targets = {first};
  for (const Arch& other : {Arch{90, "a"}, Arch{80, ""}, Arch{100, "a"}, Arch{120, "a"}}) {
    if (other.number / 10 != first.number / 10) targets.push_back(other);
  }
  return targets;
}

}  // namespace

Build EssenceOf(const Build& build) {
  const auto matters = [](const BuildOptionRow& row) {
    return row.changes_results || row.choice == "standard";
  };
  return {build.language, Level::kDebug,        0,
          build.arch,     build.front_end_arch, OptionsWhere(build, matters)};
}

absl::StatusOr<KernelFile> KernelFile::Load(const KernelOptions& options,
                                            ToolsetOptions toolset_options) {
  KernelFile file;
  file.name = options.file;
  const auto load = [&]() -> absl::Status {
    const std::string extension = absl::AsciiStrToLower(Path(options.file).extension().string());
    if (extension != ".ws" && extension != ".ptx" && extension != ".cu")
      return BadInput("expected a .ws, .ptx or .cu file");
    ASSIGN_OR_RETURN(file.text, ReadSource(options.file));
    if (extension == ".ws") return file.LoadWs(options, toolset_options);
    const bool cuda = extension == ".cu";
    RETURN_IF_ERROR(cuda ? file.LoadCuda(options, toolset_options)
                         : file.LoadPtx(options, toolset_options));
    if (OptionsWhere(file.build, [](const BuildOptionRow& row) {
          return row.takers == BuildOptionRow::kPrinter;
        }) != 0)
      return BadInput("bounds= and name= are for .ws files; this one has its own");
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithContext(load(), options.file));
  return file;
}

std::string KernelFile::Words(const Build& with) const {
  if (language == kWs) return ToString(with);
  if (!with.Allows(BuildOption::kFmad)) return Cat(ToString(with), " ", kNoFmad);
  Build plain = with;
  plain.Clear(BuildOption::kFmad);
  return ToString(plain);
}

// `own` is the build that the file asks for.
absl::Status KernelFile::OpenToolset(const KernelOptions& options,
                                     const ToolsetOptions& toolset_options, Build own,
                                     bool has_arch) {
  if (language != kWs && options.fuses_by_default) own.Set(BuildOption::kFmad);
  ASSIGN_OR_RETURN(build, ParseBuild(BuildWords(options.build), own));
  if (language != kWs && build.language != own.language)
    return BadInput("this file cannot take the ", build.language->name, " route");
  build_was_given = !options.build.empty();
  const bool arch_was_given = options.build.find("sm_") != std::string::npos;
  const auto may_retarget = [&](const Arch& arch) {
    return module_ && !arch_was_given && BuildsWhenRetargeted(toolset_options, arch);
  };
  ASSIGN_OR_RETURN(
      toolset, Toolset::Open(toolset_options,
                             has_arch || arch_was_given ? std::optional(build.arch) : std::nullopt,
                             may_retarget));
  build.arch = toolset.arch;
  const bool any_target = language == kCuda && toolset_options.all_toolchains && !arch_was_given &&
                          toolset_options.arch.empty() && build.front_end_arch == 0;
  targets = any_target ? WithEachFamily(build.arch) : std::vector{build.arch};
  toolset.WantPackage(RouteOf(build), true);
  return absl::OkStatus();
}

bool KernelFile::BuildsWhenRetargeted(const ToolsetOptions& toolset_options,
                                      const Arch& arch) const {
  const auto builds = [&](const std::string& wanted) {
    absl::StatusOr<Toolchain> toolchain = FindToolchain(wanted);
    if (!toolchain.ok()) toolchain = FindToolchain();
    if (!toolchain.ok() || !module_) return false;
    const absl::StatusOr<Compiled> compiled =
        toolset_options.RunnerFor(*toolchain)
            .Assemble(Retarget(text, *module_, arch, toolchain->ptx_version).ptx,
                      {&kPtxLanguage, Level::kO0, 0, arch});
    return compiled.ok() && compiled->outcome != Compiled::kReject;
  };
  return toolset_options.toolchains.empty()
             ? builds("")
             : std::ranges::any_of(toolset_options.toolchains, builds);
}

absl::Status KernelFile::LoadWs(const KernelOptions& options,
                                const ToolsetOptions& toolset_options) {
  const LaunchOptions& launch = options.launch;
  if (!launch.arguments.empty() || launch.has_geometry() || !launch.kernel.empty() ||
      !options.expected.empty())
    return BadInput("a .ws file holds its own launch and inputs; leave out the launch flags");
  ASSIGN_OR_RETURN(Case parsed, ParseCase(text));
  RETURN_IF_ERROR(OpenToolset(options, toolset_options, parsed.build, true));
  parsed.build = build;
  RETURN_IF_ERROR(Verify(parsed));
  test = std::move(parsed);
  return absl::OkStatus();
}

absl::Status KernelFile::LoadPtx(const KernelOptions& options,
                                 const ToolsetOptions& toolset_options) {
  language = kPtx;
  ASSIGN_OR_RETURN(ptx::Module read, ptx::ReadModule(text));
  const ptx::Module& module = module_.emplace(std::move(read));
  // PTX for a plain target also builds for any later GPU.
  const absl::StatusOr<Arch> target = ParseArch(module.target);
  Build own{.language = &kPtxLanguage, .arch = target.value_or(Arch{})};
  if (std::ranges::any_of(module.functions,
                          [](const ptx::Function& function) { return function.unit > 0; }))
    own.Set(BuildOption::kRdc);
  RETURN_IF_ERROR(OpenToolset(options, toolset_options, own,
                              target.ok() && (!target->suffix.empty() || target->number > 90)));
  return FindLaunches(options, module, nullptr);
}

absl::Status KernelFile::FindLaunches(const KernelOptions& options, const ptx::Module& module,
                                      const ptx::Module* optimised) {
  ASSIGN_OR_RETURN(const LaunchOptions flags, WithLaunchComment(options.launch, text));
  ASSIGN_OR_RETURN(const ptx::Function* function, module.FindKernel(flags.kernel));
  kernel = function->name;
  guessed = flags.arguments.empty() && !(function->parameters.empty() && flags.has_geometry());
  if (guessed && !options.expected.empty())
    return BadInput("--expect needs a launch; give one with --arg");
  // What a compiler fuses must not narrow the launches that the builds which fuse nothing get.
  DecodeOptions how = LeewayOfFile(build);
  how.fusing = DecodeOptions::kNoFusing;
  how.unknown = DecodeOptions::kGivesOpenBits;
  const absl::StatusOr<Kernel> decoded = DecodeKernel(module, kernel, how);
  if (guessed) {
    Signature signature = InferSignature(module, *function);
    if (const ptx::Function* other = optimised != nullptr ? optimised->Find(kernel) : nullptr)
      signature = JoinSignatures(InferSignature(*optimised, *other), signature);
    unlaunchable = decoded.ok() ? Guess(flags, *decoded, signature) : decoded.status();
    if (!absl::IsUnimplemented(unlaunchable)) RETURN_IF_ERROR(unlaunchable);
  } else {
    ASSIGN_OR_RETURN(launches.emplace_back(), ParseLaunch(flags, *function));
    ASSIGN_OR_RETURN(declared, ParseExpected(options.expected, launches[0]));
    if (decoded.ok()) unused_ends = CutUnusedEnds(*decoded, launches[0], declared);
    RETURN_IF_ERROR(CheckSize(launches[0]));
    if (decoded.ok()) AddOutputs(*decoded, launches[0]);
  }
  const auto is_variable = [](const ptx::Symbol& symbol) {
    return symbol.space == ptx::StateSpace::kGlobal;
  };
  for (Launch& launch : launches)
    launch.fresh_module = std::ranges::any_of(module.symbols, is_variable);
  return absl::OkStatus();
}

absl::Status KernelFile::Guess(const LaunchOptions& options, const Kernel& decoded,
                               const Signature& signature) {
  ASSIGN_OR_RETURN(const Geometry geometry, ParseGeometry(options));
  ASSIGN_OR_RETURN(Guesses guesses, GuessLaunches(decoded, kernel, signature, geometry, types_));
  if (guesses.dropped > 0)
    std::cerr << "dropped " << guesses.dropped << " guessed launches, the first for "
              << guesses.first_error.message() << '\n';
  launches = std::move(guesses.launches);
  return absl::OkStatus();
}

absl::StatusOr<Subject> KernelFile::MakeWsSubject(const Build& with) const {
  Case built = test.value_or(Case{});
  built.build = with;
  absl::StatusOr<Subject> subject = MakeSubject(built);
  RETURN_IF_ERROR(WithContext(subject.status(), "in its PTX"));
  return subject;
}

absl::StatusOr<Subject> KernelFile::MakePtxSubject(std::optional<size_t> toolchain,
                                                   const Build& with) const {
  if (!module_) return absl::InternalError("it is no .ptx file");
  Retargeted fitted =
      Retarget(text, *module_, with.arch,
               toolchain ? toolset.toolchains[*toolchain].ptx_version : module_->version);
  if (toolchain && !fitted.changes.empty() &&
      with.Allows(BuildOption::kFmad) == build.Allows(BuildOption::kFmad))
    std::cerr << "for " << toolset.toolchains[*toolchain].name() << ", changed " << fitted.changes
              << '\n';
  Subject subject{.ptx = std::move(fitted.ptx), .launches = launches, .doubt = unlaunchable};
  if (!launches.empty())
    RETURN_IF_ERROR(SetReference(toolchain ? toolset.testbed(*toolchain) : Testbed{}, with,
                                 subject.ptx, subject, {guessed, &declared, &*module_}));
  return subject;
}

absl::StatusOr<std::shared_ptr<const Subject>> KernelFile::SubjectFor(
    std::optional<size_t> toolchain, const Build& with) {
  const std::string key = test ? ToString(with.At(Level::kO3))
                               : Cat(toolchain.value_or(SIZE_MAX), " ", ToString(EssenceOf(with)));
  if (std::shared_ptr<const Subject> known = subjects_[key].lock()) return known;
  const auto make = [&] {
    if (language == kWs) return MakeWsSubject(with);
    if (language == kPtx) return MakePtxSubject(toolchain, with);
    return MakeCudaSubject(
        toolchain ? toolset.testbed(*toolchain) : Testbed{toolset.compilers.data()}, with);
  };
  absl::StatusOr<Subject> subject = make();
  RETURN_IF_ERROR(WithContext(subject.status(), name));
  const auto made = std::make_shared<const Subject>(*std::move(subject));
  subjects_[key] = made;
  return made;
}

}  // namespace warpsmith
