#include "fuzz/check/kernel_file.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "ir/program/verify.h"
#include "ir/ws/ws_format.h"
#include "ptx/retarget.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// `first`, and then one of each other family.
std::vector<ir::Arch> WithEachFamily(const ir::Arch& first) {
  std::vector<ir::Arch> targets = {first};
  for (const ir::Arch& other :
       {ir::Arch{90, "a"}, ir::Arch{80, ""}, ir::Arch{100, "a"}, ir::Arch{120, "a"}}) {
    if (other.number / 10 != first.number / 10) targets.push_back(other);
  }
  return targets;
}

}  // namespace

absl::StatusOr<std::string> ReadSource(const Path& path) {
  constexpr size_t kMaxSourceBytes = size_t{64} << 20;
  ASSIGN_OR_RETURN(const std::string content, ReadFile(path, kMaxSourceBytes));
  // PTX that was dumped from memory often still has its terminator.
  const std::string_view text =
      WithoutByteOrderMark(std::string_view(content).substr(0, content.find_last_not_of('\0') + 1));
  std::string clean;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0')
      return BadInput("line ", std::ranges::count(clean, '\n') + 1,
                      ": this is a binary or UTF-16 file; save it as UTF-8 text");
    if (text.substr(i).starts_with("\xc2\xa0")) {
      clean += ' ';
      ++i;
    } else if (!text.substr(i).starts_with("\r\n")) {
      clean += text[i] == '\r' ? '\n' : text[i];
    }
  }
  if (absl::StripAsciiWhitespace(clean).empty()) return BadInput("line 1: the file is empty");
  return clean;
}

ir::Build EssenceOf(const ir::Build& build) {
  const auto matters = [](const ir::BuildOptionRow& row) {
    return row.changes_results || row.choice == "standard";
  };
  return {build.language, ir::Level::kDebug,    0,
          build.arch,     build.front_end_arch, build.options & ir::OptionsWhere(matters)};
}

absl::StatusOr<KernelFile> KernelFile::Load(const KernelOptions& options,
                                            const ToolsetOptions& toolset_options) {
  KernelFile file;
  file.toolset.options = toolset_options;
  file.name = options.file;
  RETURN_IF_ERROR(WithContext(file.LoadByExtension(options), options.file));
  return file;
}

absl::Status KernelFile::LoadByExtension(const KernelOptions& options) {
  const std::string extension = absl::AsciiStrToLower(Path(name).extension().string());
  if (!IsOneOf(extension, {".ws", ".ptx", ".cu"}))
    return BadInput("expected a .ws, .ptx or .cu file");
  ASSIGN_OR_RETURN(text, ReadSource(name));
  if (extension == ".ws") return LoadWs(options);
  RETURN_IF_ERROR(extension == ".cu" ? LoadCuda(options) : LoadPtx(options));
  return Require((build.options & ir::OptionsFor(ir::BuildOptionRow::kPrinter)) == 0,
                 "bounds= and name= are for .ws files; this one has its own");
}

std::string KernelFile::Words(const ir::Build& with) const {
  if (language == kWs) return ToString(with);
  if (!with.Allows(ir::BuildOption::kFmad)) return Cat(ToString(with), " ", ir::kNoFmad);
  ir::Build plain = with;
  plain.Clear(ir::BuildOption::kFmad);
  return ToString(plain);
}

// `own` is the build that the file asks for.
absl::Status KernelFile::OpenToolset(const KernelOptions& options, ir::Build own, bool has_arch) {
  if (language != kWs && options.fuses_by_default) own.Set(ir::BuildOption::kFmad);
  ASSIGN_OR_RETURN(build, routes::ParseBuild(ir::BuildWords(options.build), own));
  if (language != kWs && build.language != own.language)
    return BadInput("this file cannot take the ", build.language->name, " route");
  build_was_given = !options.build.empty();
  const bool arch_was_given = Contains(options.build, "sm_");
  const auto may_retarget = [&](const ir::Arch& arch) {
    return module_ && !arch_was_given && BuildsWhenRetargeted(arch);
  };
  const auto natural = has_arch || arch_was_given ? std::optional(build.arch) : std::nullopt;
  ASSIGN_OR_RETURN(toolset, Toolset::Open(toolset.options, natural, may_retarget));
  build.arch = toolset.arch;
  const bool is_free = toolset.options.all_toolchains && toolset.options.targets.empty();
  guesses_targets = is_free && language == kCuda && !arch_was_given && build.front_end_arch == 0;
  targets = guesses_targets ? WithEachFamily(build.arch) : toolset.targets;
  // PTX that was retargeted to the GPU may be miscompiled only for its own target.
  if (is_free && natural && *natural != build.arch && toolset.WhyNothingRuns(*natural).empty())
    targets.push_back(*natural);
  toolset.WantPackage(routes::RouteOf(build), true);
  return absl::OkStatus();
}

bool KernelFile::BuildsWhenRetargeted(const ir::Arch& arch) const {
  const auto builds = [&](const std::string& wanted) {
    absl::StatusOr<runtime::Toolchain> toolchain = routes::FindToolchain(wanted);
    if (!toolchain.ok()) toolchain = routes::FindToolchain();
    if (!toolchain.ok() || !module_) return false;
    const absl::StatusOr<runtime::Compiled> compiled =
        toolset.options.RunnerFor(*toolchain)
            .Assemble(Retarget(text, *module_, arch, toolchain->ptx_version).ptx,
                      {&ir::kPtxLanguage, ir::Level::kO0, 0, arch});
    return compiled.ok() && compiled->outcome != runtime::Compiled::kReject;
  };
  const std::vector<std::string>& named = toolset.options.toolchains;
  return named.empty() ? builds("") : std::ranges::any_of(named, builds);
}

absl::Status KernelFile::LoadWs(const KernelOptions& options) {
  const LaunchOptions& launch = options.launch;
  if (!launch.arguments.empty() || launch.has_geometry() || !launch.kernel.empty() ||
      !options.expected.empty())
    return BadInput("a .ws file holds its own launch and inputs; leave out the launch flags");
  ASSIGN_OR_RETURN(ir::Case parsed, routes::ParseCase(text));
  RETURN_IF_ERROR(OpenToolset(options, parsed.build, true));
  for (const ir::Arch& target : toolset.targets) {
    parsed.build = build;
    parsed.build.arch = target;
    const absl::Status fits = Verify(parsed);
    if (target == build.arch || !toolset.options.wants_all_targets()) RETURN_IF_ERROR(fits);
    if (!fits.ok()) std::erase(targets, target);
  }
  parsed.build = build;
  test = std::move(parsed);
  return absl::OkStatus();
}

absl::Status KernelFile::LoadPtx(const KernelOptions& options) {
  language = kPtx;
  ASSIGN_OR_RETURN(ptx::Module read, ptx::ReadModule(text));
  const ptx::Module& module = module_.emplace(std::move(read));
  // PTX for a plain target also builds for any later GPU.
  const absl::StatusOr<ir::Arch> target = ir::ParseArch(module.target);
  ir::Build own{.language = &ir::kPtxLanguage, .arch = target.value_or(ir::Arch{})};
  if (std::ranges::any_of(module.functions,
                          [](const ptx::Function& function) { return function.unit > 0; }))
    own.Set(ir::BuildOption::kRdc);
  RETURN_IF_ERROR(
      OpenToolset(options, own, target.ok() && (!target->suffix.empty() || target->number > 90)));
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
  oracles::DecodeOptions how = oracles::LeewayOfFile(build);
  how.fusing = oracles::DecodeOptions::kNoFusing;
  how.unknown = oracles::DecodeOptions::kGivesOpenBits;
  const absl::StatusOr<oracles::Kernel> decoded = DecodeKernel(module, kernel, how);
  if (guessed) {
    oracles::Signature signature = oracles::InferSignature(module, *function);
    if (const ptx::Function* other = optimised != nullptr ? optimised->Find(kernel) : nullptr)
      signature = JoinSignatures(oracles::InferSignature(*optimised, *other), signature);
    unlaunchable = decoded.ok() ? Guess(flags, *decoded, signature) : decoded.status();
    if (!absl::IsUnimplemented(unlaunchable)) RETURN_IF_ERROR(unlaunchable);
  } else {
    ASSIGN_OR_RETURN(launches.emplace_back(), ParseLaunch(flags, *function));
    ASSIGN_OR_RETURN(declared, ParseExpected(options.expected, launches[0]));
    if (decoded.ok()) unused_ends = CutUnusedEnds(*decoded, launches[0], declared);
    RETURN_IF_ERROR(CheckSize(launches[0]));
    if (decoded.ok()) AddOutputs(*decoded, launches[0]);
  }
  const auto variables =
      std::ranges::count(module.symbols, ptx::StateSpace::kGlobal, &ptx::Symbol::space);
  for (ir::Launch& launch : launches) launch.fresh_module = variables > 0;
  return absl::OkStatus();
}

absl::Status KernelFile::Guess(const LaunchOptions& options, const oracles::Kernel& decoded,
                               const oracles::Signature& signature) {
  ASSIGN_OR_RETURN(const oracles::Geometry geometry, ParseGeometry(options));
  ASSIGN_OR_RETURN(oracles::Guesses guesses,
                   GuessLaunches(decoded, kernel, signature, geometry, types_));
  if (guesses.dropped > 0)
    std::cerr << "dropped " << guesses.dropped << " guessed launches, the first for "
              << guesses.first_error.message() << '\n';
  launches = std::move(guesses.launches);
  return absl::OkStatus();
}

absl::StatusOr<oracles::Subject> KernelFile::MakePtxSubject(std::optional<size_t> toolchain,
                                                            const ir::Build& with) const {
  if (!module_) return absl::InternalError("it is no .ptx file");
  ptx::Retargeted fitted =
      Retarget(text, *module_, with.arch,
               toolchain ? toolset.toolchains[*toolchain].ptx_version : module_->version);
  if (toolchain && !fitted.changes.empty() &&
      with.Allows(ir::BuildOption::kFmad) == build.Allows(ir::BuildOption::kFmad))
    std::cerr << "for " << toolset.toolchains[*toolchain].name() << ", changed " << fitted.changes
              << '\n';
  oracles::Subject subject{
      .ptx = std::move(fitted.ptx), .launches = launches, .doubt = unlaunchable};
  if (!launches.empty())
    RETURN_IF_ERROR(SetReference(toolchain ? toolset.testbed(*toolchain) : oracles::Testbed{}, with,
                                 subject.ptx, subject, {guessed, &declared, &*module_}));
  return subject;
}

absl::StatusOr<std::shared_ptr<const oracles::Subject>> KernelFile::SubjectFor(
    std::optional<size_t> toolchain, const ir::Build& with) {
  const std::string key = test ? ToString(with.At(ir::Level::kO3))
                               : Cat(toolchain.value_or(SIZE_MAX), " ", ToString(EssenceOf(with)));
  if (std::shared_ptr<const oracles::Subject> known = subjects_[key].lock()) return known;
  absl::StatusOr<oracles::Subject> subject;
  if (test) {
    ir::Case built = *test;
    built.build = with;
    subject = oracles::MakeSubject(built);
  } else if (language == kPtx) {
    subject = MakePtxSubject(toolchain, with);
  } else {
    subject = MakeCudaSubject(
        toolchain ? toolset.testbed(*toolchain) : oracles::Testbed{toolset.compilers.data()}, with);
  }
  RETURN_IF_ERROR(WithContext(subject.status(), test ? name + ": in its PTX" : name));
  const auto made = std::make_shared<const oracles::Subject>(*std::move(subject));
  subjects_[key] = made;
  return made;
}

}  // namespace warpsmith::fuzz
