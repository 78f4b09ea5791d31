#include "fuzz/kernel_file.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "ir/ws_format.h"
#include "oracles/foreign/reference.h"
#include "oracles/foreign/retarget.h"
#include "runtime/toolchain_search.h"

namespace warpsmith {
namespace {

// What `check` tries on each route. Words that a route or toolchain lacks are left out.
constexpr std::array kSpread = {"-O0",
                                "-O1",
                                "-O2",
                                "-O3",
                                "-Ofc=min",
                                "-Ofc=mid",
                                "-Ofc=max",
                                "-G",
                                "-G --dopt=on",
                                "-O3 -maxrregcount=24",
                                "-O3 -lineinfo",
                                "-O3 -rdc=true",
                                "-O3 -dlto",
                                "-O3 --restrict --extra-device-vectorization",
                                "-O3 bounds=blocks name=cutlass"};

uint32_t OptionsWhere(const Build& build, bool (*holds)(const BuildOptionRow&)) {
  uint32_t options = 0;
  for (size_t i = 0; i < kBuildOptions.size(); ++i)
    options |= holds(kBuildOptions[i]) ? 1U << i : 0;
  return options & build.options;
}

// The part of a build that the right answer of a .ptx or .cu file depends on.
Build EssenceOf(const Build& build) {
  const auto matters = [](const BuildOptionRow& row) {
    return row.changes_results || row.choice == "standard";
  };
  return {build.route, Level::kDebug,        0,
          build.arch,  build.front_end_arch, OptionsWhere(build, matters)};
}

}  // namespace

absl::StatusOr<KernelFile> KernelFile::Load(const KernelOptions& options, LabOptions lab_options) {
  KernelFile file;
  file.name = options.file;
  const auto load = [&]() -> absl::Status {
    const std::string extension = absl::AsciiStrToLower(Path(options.file).extension().string());
    if (extension != ".ws" && extension != ".ptx" && extension != ".cu")
      return BadInput("expected a .ws, .ptx or .cu file");
    ASSIGN_OR_RETURN(file.text, ReadSource(options.file));
    if (extension == ".ws") return file.LoadWs(options, lab_options);
    const bool cuda = extension == ".cu";
    RETURN_IF_ERROR(cuda ? file.LoadCuda(options, lab_options)
                         : file.LoadPtx(options, lab_options));
    if (OptionsWhere(file.build, [](const BuildOptionRow& row) {
          return row.takers == BuildOptionRow::kEmitter;
        }) != 0)
      return BadInput("bounds= and name= are for .ws files; this one has its own");
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithContext(load(), options.file));
  return file;
}

// `own` is the build that the file asks for.
absl::Status KernelFile::OpenLab(const KernelOptions& options, const LabOptions& lab_options,
                                 const Build& own, bool has_arch) {
  ASSIGN_OR_RETURN(build, ParseBuild(BuildWords(options.build), own));
  if (language != kWs && build.route != own.route)
    return BadInput("this file cannot take the ", Name(build.route), " route");
  build_was_given = !options.build.empty();
  const bool arch_was_given = options.build.find("sm_") != std::string::npos;
  const auto may_retarget = [&](const Arch& arch) {
    return module_ && !arch_was_given && BuildsWhenRetargeted(lab_options, arch);
  };
  ASSIGN_OR_RETURN(
      lab,
      Lab::Open(lab_options, has_arch || arch_was_given ? std::optional(build.arch) : std::nullopt,
                may_retarget));
  build.arch = lab.arch;
  if (build.route == Route::kCute) lab.WantDsl(true);
  return absl::OkStatus();
}

bool KernelFile::BuildsWhenRetargeted(const LabOptions& lab_options, const Arch& arch) const {
  absl::StatusOr<Toolchain> toolchain =
      FindToolchain(lab_options.toolchains.empty() ? "" : lab_options.toolchains[0]);
  if (!toolchain.ok()) toolchain = FindToolchain();
  if (!toolchain.ok() || !module_) return false;
  const absl::StatusOr<Compiled> compiled =
      NvidiaCompiler({*toolchain, lab_options.worker, lab_options.compile_seconds})
          .Assemble(Retarget(text, *module_, arch, toolchain->ptx_version).ptx,
                    {Route::kPtx, Level::kO0, 0, arch});
  return compiled.ok() && compiled->outcome != Compiled::kReject;
}

absl::Status KernelFile::LoadWs(const KernelOptions& options, const LabOptions& lab_options) {
  const LaunchOptions& launch = options.launch;
  if (!launch.arguments.empty() || launch.has_geometry() || !launch.kernel.empty())
    return BadInput("a .ws file holds its own launch and inputs; leave out the launch flags");
  ASSIGN_OR_RETURN(Case parsed, ParseCase(text));
  RETURN_IF_ERROR(OpenLab(options, lab_options, parsed.build, true));
  parsed.build = build;
  RETURN_IF_ERROR(Verify(parsed));
  test = std::move(parsed);
  return absl::OkStatus();
}

absl::Status KernelFile::LoadPtx(const KernelOptions& options, const LabOptions& lab_options) {
  language = kPtx;
  ASSIGN_OR_RETURN(ptx::Module read, ptx::ReadModule(text));
  const ptx::Module& module = module_.emplace(std::move(read));
  // PTX for a plain target also builds for any later GPU.
  const absl::StatusOr<Arch> target = ParseArch(module.target);
  Build own{.route = Route::kPtx, .arch = target.value_or(Arch{})};
  if (std::ranges::any_of(module.functions,
                          [](const ptx::Function& function) { return function.unit > 0; }))
    own.Set(BuildOption::kRdc);
  RETURN_IF_ERROR(OpenLab(options, lab_options, own,
                          target.ok() && (!target->suffix.empty() || target->number > 90)));
  return FindLaunches(options.launch, module, module);
}

// With no program behind it, a .cu file means what its -G build does.
absl::Status KernelFile::LoadCuda(const KernelOptions& options, LabOptions lab_options) {
  language = kCuda;
  Build own;
  std::vector<std::string> flags = {"-I" +
                                    std::filesystem::absolute(options.file).parent_path().string()};
  for (const std::string& flag : lab_options.nvrtc_options) {
    // Those of the table go in the build, where the emulator learns of them.
    const std::optional<BuildOption> option = FindBuildOption(flag);
    if (option) own.Set(*option);
    if (!option) flags.push_back(flag);
  }
  for (const std::string& folder : options.includes)
    flags.push_back("-I" + std::filesystem::absolute(folder).string());
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  lab_options.nvrtc_options = flags;
  RETURN_IF_ERROR(OpenLab(options, lab_options, own, false));
  RETURN_IF_ERROR(lab.AddCompilers());
  const auto front_end = std::ranges::find_if(lab.toolchains, &Toolchain::compiles_cuda);
  const size_t toolchain =
      front_end == lab.toolchains.end() ? 0 : front_end - lab.toolchains.begin();
  ASSIGN_OR_RETURN(Compiled plain, CompileReference(toolchain, build));
  // NVRTC has no C++ library and takes no host code.
  if (plain.outcome == Compiled::kReject && !build.Has(BuildOption::kLto) && lab.SwitchToNvcc()) {
    std::cerr << "NVRTC does not take it, so nvcc is the front end wherever there is one\n";
    references_.clear();
    ASSIGN_OR_RETURN(plain, CompileReference(toolchain, build));
  }
  if (plain.outcome == Compiled::kReject) return BadInput("it does not compile:\n", plain.log);
  if (!plain.ok()) {
    unlaunchable = absl::UnimplementedError("no build of it gives PTX to emulate");
    return absl::OkStatus();
  }
  const absl::StatusOr<ptx::Module> module = ptx::ReadModule(plain.output);
  RETURN_IF_ERROR(WithContext(module.status(), "in its -G PTX"));
  absl::StatusOr<ptx::Module> optimised = absl::NotFoundError("");
  if (options.launch.arguments.empty()) {
    ASSIGN_OR_RETURN(const Compiled compiled,
                     lab.compilers[toolchain].CompileSource(
                         text, EssenceOf(build).At(Level::kO3, Route::kCuda)));
    optimised = ptx::ReadModule(compiled.output);
  }
  return FindLaunches(options.launch, *module, optimised.ok() ? *optimised : *module);
}

absl::Status KernelFile::FindLaunches(const LaunchOptions& given, const ptx::Module& module,
                                      const ptx::Module& readable) {
  ASSIGN_OR_RETURN(const LaunchOptions options, WithLaunchComment(given, text));
  ASSIGN_OR_RETURN(const ptx::Function* function, module.FindKernel(options.kernel));
  kernel = function->name;
  guessed = options.arguments.empty() && !(function->parameters.empty() && options.has_geometry());
  if (guessed) {
    ASSIGN_OR_RETURN(const Geometry geometry, ParseGeometry(options));
    ASSIGN_OR_RETURN(const ptx::Function* read, readable.FindKernel(kernel));
    DecodeOptions how = LeewayOfFile(build);
    how.unknown = DecodeOptions::kGivesOpenBits;
    const absl::StatusOr<Kernel> decoded = DecodeKernel(module, kernel, how);
    absl::StatusOr<Guesses> guesses =
        decoded.ok() ? GuessLaunches(*decoded, kernel, InferSignature(readable, *read), geometry)
                     : decoded.status();
    unlaunchable = WithContext(guesses.status(), language == kCuda ? "in its -G PTX" : "");
    if (!guesses.ok()) return absl::IsUnimplemented(unlaunchable) ? absl::OkStatus() : unlaunchable;
    if (guesses->dropped > 0)
      std::cerr << "dropped " << guesses->dropped << " guessed launches, the first for "
                << guesses->first_error.message() << '\n';
    launches = std::move(guesses->launches);
  } else {
    ASSIGN_OR_RETURN(launches.emplace_back(), ParseLaunch(options, *function));
  }
  const auto is_variable = [](const ptx::Symbol& symbol) {
    return symbol.space == ptx::StateSpace::kGlobal;
  };
  for (Launch& launch : launches)
    launch.fresh_module = std::ranges::any_of(module.symbols, is_variable);
  return absl::OkStatus();
}

absl::StatusOr<Compiled> KernelFile::CompileReference(size_t toolchain, const Build& with) {
  const Build plain = EssenceOf(with);
  const std::string key = Cat(toolchain, " ", ToString(plain));
  if (references_.contains(key)) return references_[key];
  ASSIGN_OR_RETURN(Compiled compiled, lab.compilers[toolchain].CompileSource(text, plain));
  if (!compiled.ok()) {  // The bug may be in -G itself.
    ASSIGN_OR_RETURN(Compiled optimised, lab.compilers[toolchain].CompileSource(
                                             text, plain.At(Level::kO3, Route::kCuda)));
    if (optimised.ok()) compiled = std::move(optimised);
  }
  return references_[key] = std::move(compiled);
}

absl::StatusOr<std::vector<Build>> KernelFile::BuildsFor(size_t toolchain) const {
  const Toolchain& tools = lab.toolchains[toolchain];
  const auto has_map = [&](Tensor::Home home) {
    return test && std::ranges::count(test->program.tensors, home, &Tensor::home) > 0;
  };
  if (!tools.edits_maps() &&
      (has_map(Tensor::kEdited) || text.find(".global_stride") != std::string::npos))
    return BadInput("the toolchain ", tools.name(), " takes a tensor map's pitch in other units");
  if (tools.has_own_front_end() && tools.kind != Toolchain::kCute && has_map(Tensor::kParameter) &&
      !HasGridConstant(lab.testbed(toolchain)))
    return BadInput("the toolchain ", tools.name(), " has no __grid_constant__");
  Build own = build;
  if (language == kPtx && !tools.HasTarget(own.arch) && !lab.gpu && lab.options.arch.empty())
    own.arch = {};
  std::vector<Build> builds = {own};
  for (const Route route : kRoutes) {
    const bool is_dsl = route == Route::kCute;
    if (build_was_given || (language != kWs && route != own.route) ||
        is_dsl != (tools.kind == Toolchain::kCute))
      continue;
    for (const char* words : kSpread) {
      const absl::StatusOr<Build> other = ParseBuild(BuildWords(words), own.At(Level::kO3, route));
      if (!other.ok() || (route == Route::kPtx && other->level == Level::kDebug)) continue;
      const bool can_take =
          test ? Verify(test->program, *other).ok() : !other->Has(BuildOption::kCutlassName);
      if (can_take && *other == own) builds.erase(builds.begin());
      if (can_take) builds.push_back(*other);
    }
  }
  const absl::Status refusal = tools.Supports(own);
  std::erase_if(builds, [&](const Build& one) { return !tools.Supports(one).ok(); });
  for (Build& one : builds) {
    if (one.route == Route::kCuda && tools.always_fuses()) one.Set(BuildOption::kFmad);
  }
  if (builds.empty()) return refusal;
  return builds;
}

absl::StatusOr<Subject> KernelFile::MakeWsSubject(const Build& with) const {
  Case built = test.value_or(Case{});
  built.build = with;
  absl::StatusOr<Subject> subject = MakeSubject(built);
  RETURN_IF_ERROR(WithContext(subject.status(), "in its PTX"));
  return subject;
}

absl::StatusOr<Subject> KernelFile::MakeForeignSubject(std::optional<size_t> toolchain,
                                                       const Build& with) {
  Subject subject{.launches = launches, .doubt = unlaunchable};
  const Testbed testbed = toolchain ? lab.testbed(*toolchain) : Testbed{};
  if (module_) {
    Retargeted fitted =
        Retarget(text, *module_, with.arch,
                 toolchain ? lab.toolchains[*toolchain].ptx_version : module_->version);
    if (toolchain && !fitted.changes.empty())
      std::cerr << "for " << lab.toolchains[*toolchain].name() << ", changed " << fitted.changes
                << '\n';
    subject.ptx = std::move(fitted.ptx);
    if (!launches.empty()) RETURN_IF_ERROR(SetReference(testbed, with, subject.ptx, subject));
    return subject;
  }
  subject.cuda = text;
  ASSIGN_OR_RETURN(const Compiled reference, CompileReference(toolchain.value_or(0), with));
  if (!reference.ok()) subject.launches.clear();
  const absl::Status emulated = subject.launches.empty()
                                    ? absl::OkStatus()
                                    : SetReference(testbed, with, reference.output, subject);
  RETURN_IF_ERROR(absl::IsInvalidArgument(emulated) ? emulated
                                                    : WithContext(emulated, "in its -G PTX"));
  if (unlaunchable.ok()) subject.doubt = WithContext(subject.doubt, "in its -G PTX");
  return subject;
}

absl::StatusOr<std::shared_ptr<const Subject>> KernelFile::SubjectFor(
    std::optional<size_t> toolchain, const Build& with) {
  const std::string key = test ? ToString(with.At(Level::kO3, with.route))
                               : Cat(toolchain.value_or(SIZE_MAX), " ", ToString(EssenceOf(with)));
  std::shared_ptr<const Subject>& known = subjects_[key];
  if (known) return known;
  absl::StatusOr<Subject> subject =
      test ? MakeWsSubject(with) : MakeForeignSubject(toolchain, with);
  RETURN_IF_ERROR(WithContext(subject.status(), name));
  return known = std::make_shared<const Subject>(*std::move(subject));
}

}  // namespace warpsmith
