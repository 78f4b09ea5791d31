#include "fuzz/kernel_file.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "ir/ws_format.h"
#include "runtime/launch_text.h"

namespace warpsmith {
namespace {

absl::StatusOr<Launch> MakeLaunch(const KernelOptions& options, const ptx::Module& module) {
  ASSIGN_OR_RETURN(const ptx::Function* kernel, module.FindKernel(options.kernel));
  Launch launch{.kernel = kernel->name, .shared_bytes = options.shared_bytes};
  std::copy_n(kernel->required_threads.begin(),
              std::min<size_t>(kernel->required_threads.size(), 3), launch.block.begin());
  for (const auto& [flag, text, dim] : {std::tuple("--grid", &options.grid, &launch.grid),
                                        {"--block", &options.block, &launch.block},
                                        {"--cluster", &options.cluster, &launch.cluster}}) {
    const absl::StatusOr<Dim3> parsed = text->empty() ? *dim : ParseDim3(*text);
    RETURN_IF_ERROR(WithContext(parsed.status(), flag));
    *dim = *parsed;
  }
  for (const std::string& text : options.arguments) {
    absl::StatusOr<Argument> argument = ParseArgument(text, launch.arguments.size());
    RETURN_IF_ERROR(WithContext(argument.status(), "--arg " + Quoted(text)));
    launch.arguments.push_back(*std::move(argument));
  }
  return launch;
}

// Text as editors and web pages leave it, made into what the compilers take.
absl::StatusOr<std::string> ReadSource(const Path& path) {
  ASSIGN_OR_RETURN(const std::string content, ReadFile(path));
  if (content.find('\0') != std::string::npos)
    return BadInput("this is a binary or UTF-16 file; save it as UTF-8 text");
  const std::string_view text = WithoutByteOrderMark(content);
  std::string clean;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\xc2\xa0")) {
      clean += ' ';
      ++i;
    } else if (!text.substr(i).starts_with("\r\n")) {
      clean += text[i] == '\r' ? '\n' : text[i];
    }
  }
  return clean;
}

class Loader {
 public:
  Loader(const KernelOptions& options, LabOptions lab_options)
      : options_(options), lab_options_(std::move(lab_options)) {}

  absl::StatusOr<KernelFile> Load() {
    const std::string extension = absl::AsciiStrToLower(Path(options_.file).extension().string());
    if (extension != ".ws" && extension != ".ptx" && extension != ".cu")
      return BadInput("expected a .ws, .ptx or .cu file");
    ASSIGN_OR_RETURN(const std::string text, ReadSource(options_.file));
    if (extension == ".ws") RETURN_IF_ERROR(LoadWs(text));
    if (extension == ".ptx") RETURN_IF_ERROR(LoadPtx(text));
    if (extension == ".cu") RETURN_IF_ERROR(LoadCuda(text));
    if (file_.subject.Source(file_.build.route).empty())
      return BadInput("a ", extension, " file cannot take the ", Name(file_.build.route), " route");
    return std::move(file_);
  }

 private:
  // `own` is the build that the file asks for.
  absl::Status OpenLab(const Build& own, bool has_arch) {
    ASSIGN_OR_RETURN(file_.build,
                     ParseBuild(absl::StrSplit(options_.build, ' ', absl::SkipEmpty()), own));
    file_.build_was_given = !options_.build.empty();
    has_arch = has_arch || options_.build.find("sm_") != std::string::npos;
    ASSIGN_OR_RETURN(file_.lab, Lab::Open(lab_options_, has_arch ? std::optional(file_.build.arch)
                                                                 : std::nullopt));
    file_.build.arch = file_.lab.arch;
    return absl::OkStatus();
  }

  absl::Status LoadWs(const std::string& text) {
    if (!options_.arguments.empty() ||
        !(options_.grid + options_.block + options_.cluster + options_.kernel).empty()) {
      return BadInput("a .ws file holds its own launch and inputs; leave out the launch flags");
    }
    ASSIGN_OR_RETURN(Case test, ParseCase(text));
    RETURN_IF_ERROR(OpenLab(test.build, true));
    test.build = file_.build;
    RETURN_IF_ERROR(Verify(test));
    absl::StatusOr<Subject> subject = MakeSubject(test);
    RETURN_IF_ERROR(WithContext(subject.status(), "in its PTX"));
    file_.subject = *std::move(subject);
    Case as_ptx = test;
    as_ptx.build.route = Route::kPtx;
    if (!Verify(as_ptx).ok()) file_.subject.ptx.clear();  // It has ops that only the headers have.
    file_.test = std::move(test);
    return absl::OkStatus();
  }

  absl::Status Emulate(const std::string& ptx, const ptx::Module& module) {
    ASSIGN_OR_RETURN(file_.subject.launches.emplace_back(), MakeLaunch(options_, module));
    ASSIGN_OR_RETURN(file_.subject.expected, ExpectedResults(ptx, file_.subject.launches));
    return absl::OkStatus();
  }

  absl::Status LoadPtx(const std::string& text) {
    ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(text));
    // PTX for a plain target also builds for any later GPU.
    const absl::StatusOr<Arch> target = ParseArch(module.target);
    RETURN_IF_ERROR(OpenLab({.route = Route::kPtx, .arch = target.value_or(Arch{})},
                            target.ok() && (!target->suffix.empty() || target->number > 90)));
    file_.subject.ptx = text;
    absl::Status emulated = Emulate(file_.subject.ptx, module);
    if (!absl::IsUnimplemented(emulated) || !file_.lab.AddCompilers().ok()) return emulated;
    // What the emulator does not know may be a mistake in the file, and ptxas can tell.
    ASSIGN_OR_RETURN(const Compiled compiled,
                     file_.lab.compilers[0].Assemble(
                         file_.subject.ptx, {Route::kPtx, Level::kO0, 0, file_.build.arch}));
    return compiled.outcome == Compiled::kReject ? BadInput("ptxas refuses it:\n", compiled.log)
                                                 : emulated;
  }

  // With no program behind it, a .cu file means what its -G build does.
  absl::Status LoadCuda(const std::string& text) {
    std::vector<std::string>& flags = lab_options_.nvrtc_options;
    flags.push_back("-I" + std::filesystem::absolute(options_.file).parent_path().string());
    for (const std::string& folder : options_.includes)
      flags.push_back("-I" + std::filesystem::absolute(folder).string());
    for (const std::string& define : options_.defines) flags.push_back("-D" + define);
    RETURN_IF_ERROR(OpenLab({.route = Route::kCuda}, false));
    RETURN_IF_ERROR(file_.lab.AddCompilers());
    file_.subject.cuda = text;
    ASSIGN_OR_RETURN(const Compiled compiled,
                     file_.lab.compilers[0].CompileCuda(
                         file_.subject.cuda, {Route::kCuda, Level::kDebug, 0, file_.build.arch}));
    if (!compiled.ok()) return BadInput("NVRTC cannot compile it with -G:\n", compiled.log);
    const absl::StatusOr<ptx::Module> module = ptx::ReadModule(compiled.output);
    const absl::Status emulated = module.ok() ? Emulate(compiled.output, *module) : module.status();
    return absl::IsInvalidArgument(emulated) ? emulated : WithContext(emulated, "in its -G PTX");
  }

  const KernelOptions& options_;
  LabOptions lab_options_;
  KernelFile file_;
};

}  // namespace

absl::StatusOr<KernelFile> KernelFile::Load(const KernelOptions& options, LabOptions lab_options) {
  absl::StatusOr<KernelFile> file = Loader(options, std::move(lab_options)).Load();
  RETURN_IF_ERROR(WithContext(file.status(), options.file));
  return file;
}

std::vector<Build> KernelFile::AllBuilds() const {
  std::vector<Build> builds = {build};
  for (const Route route : {Route::kCuda, Route::kPtx}) {
    if (build_was_given || subject.Source(route).empty()) continue;
    std::vector<Build> spread = {{route, Level::kO3, 24, build.arch, build.front_end_arch}};
    for (int level = 0; level <= static_cast<int>(Level::kFastMax); ++level)
      spread.push_back({route, static_cast<Level>(level), 0, build.arch, build.front_end_arch});
    std::ranges::rotate(spread, spread.begin() + 1);
    std::ranges::copy_if(spread, std::back_inserter(builds), [&](const Build& other) {
      return other != build && (route == Route::kCuda || other.level != Level::kDebug);
    });
  }
  return builds;
}

}  // namespace warpsmith
