#include "runtime/compile/compiler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/ops/op_table.h"
#include "routes/cuda/print.h"
#include "runtime/compile/failure.h"
#include "runtime/compile/workers.h"
#include "runtime/device/worker_slot.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith {
namespace {

// Both compilers spend about a fifth of their time on malloc and page faults without this.
constexpr const char* kFastMalloc =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.trim_"
    "threshold=1073741824"
    ":glibc.malloc.mmap_threshold=33554432:glibc.malloc.tcache_count=1000";

constexpr const char* kSource = "kernel.cu";

// A tool that could not write may say anything, or leave half of its output and say nothing.
absl::Status CheckRoom(const Path& folder) {
  constexpr uintmax_t kLeastRoom = 1 << 20;
  std::error_code unknown;
  if (std::filesystem::space(folder, unknown).available >= kLeastRoom) return absl::OkStatus();
  return absl::UnavailableError(Cat("No space left for temporary files in ", folder.string()));
}

absl::StatusOr<Compiled> After(absl::Duration earlier_steps, absl::StatusOr<Compiled> last) {
  if (last.ok()) last->cpu_time += earlier_steps;
  return last;
}

void AddAll(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::vector<std::string> UnitsOf(const std::string& ptx, const Build& build) {
  constexpr std::string_view kStart = "\n.version ";
  const size_t first = ptx.starts_with(kStart.substr(1)) ? 0 : ptx.find(kStart);
  const size_t second = first == std::string::npos ? first : ptx.find(kStart, first + 1);
  if (!build.Has(BuildOption::kRdc) || second == std::string::npos) return {ptx};
  return {ptx.substr(0, second + 1), ptx.substr(second + 1)};
}

// The seconds that a compile may take beyond the limit, for its size. The rates are far below what
// any compiler manages, and a long kernel is slower than many short ones.
int SecondsFor(std::string_view source) {
  const std::string_view mark =
      source.find(".entry") != std::string::npos ? ".entry" : "__global__";
  size_t longest = 0;
  for (size_t at = 0; at < source.size();) {
    const size_t next = std::min(source.find(mark, at + 1), source.size());
    longest = std::max(longest, next - std::exchange(at, next));
  }
  return static_cast<int>(std::max(longest / 20'000, source.size() / 200'000));
}

// ptxas refuses to optimise PTX whose .target says "debug".
void DropDebugMarks(std::string& ptx) {
  for (size_t at = ptx.find(".target"); at != std::string::npos; at = ptx.find(".target", at + 1)) {
    const std::string_view line =
        std::string_view(ptx).substr(at, ptx.find_first_of("\n/", at) - at);
    const size_t mark = line.find("debug");
    const size_t comma = line.rfind(',', mark);
    if (mark != std::string::npos && comma != std::string::npos)
      std::fill_n(&ptx[at + comma], mark + 5 - comma, ' ');
  }
}

// The driver has no --fmad, but never fuses what names its rounding.
std::string WithRoundingsNamed(const std::string& ptx) {
  std::vector<std::pair<std::string, std::string>> changes;
  for (const std::string& name : ExpandBraces("{add,sub,mul}{,.ftz}{,.sat}.{f16,f32,f64,bf16}"))
    changes.emplace_back(name, Cat(name.substr(0, 3), ".rn", name.substr(3)));
  // The same words end the names of atomics.
  for (const char* name : {".add.f", ".add.bf"}) changes.emplace_back(name, name);
  return absl::StrReplaceAll(ptx, changes);
}

}  // namespace

std::string MessageOf(const std::string& log) {
  constexpr std::string_view kDeath = " died of ";
  std::vector<std::string> parts;
  for (const std::string& line : Split(log, '\n')) {
    if (const size_t death = line.find(kDeath); parts.empty() && death != std::string::npos) {
      parts.push_back(line.substr(death + kDeath.size()));
      continue;
    }
    const std::string lower = absl::AsciiStrToLower(line);
    const size_t start = std::min(lower.find("error"), lower.find("assert"));
    if (start == std::string::npos) continue;
    std::string& message = parts.emplace_back();
    bool quoted = false;
    for (const char c : line.substr(start)) {
      if (c == '"' || c == '\'') quoted = !quoted;
      if (!quoted && (absl::ascii_isalpha(c) || (c == ' ' && !message.ends_with(' '))))
        message += c;
    }
    absl::StripTrailingAsciiWhitespace(&message);
    break;
  }
  return absl::StrJoin(parts, ": ");
}

NvidiaCompiler::Words NvidiaCompiler::FrontEndCommand(const Build& build,
                                                      const std::string& output) const {
  const Toolchain& toolchain = options_.toolchain;
  Words command;
  if (toolchain.kind == Toolchain::kCommand) {
    const std::string level =
        build.level == Level::kDebug ? "0" : Cat(std::max(static_cast<int>(build.level), 1));
    for (const std::string& word : toolchain.front_end) {
      AddAll(command, word == "{options}"
                          ? NvrtcOptions(build)
                          : Words{absl::StrReplaceAll(word, {{"{in}", kSource},
                                                             {"{out}", output},
                                                             {"{arch}", build.arch.name()},
                                                             {"{O}", level}})});
    }
    AddAll(command, options_.user_options);
    return command;
  }
  if (toolchain.kind == Toolchain::kClang) {
    command = {toolchain.front_end[0],
               "-xcuda",
               "--cuda-device-only",
               "-S",
               kSource,
               "-o",
               output,
               "-idirafter.",
               "--cuda-path=" + toolchain.ptxas.parent_path().parent_path().string()};
  } else {
    command = {options_.worker, "nvrtc-worker", toolchain.nvrtc, kSource, output};
  }
  if (options_.user_options.empty()) command.emplace_back("-w");
  for (const Path& folder : toolchain.headers) command.push_back("-I" + folder.string());
  AddAll(command, options_.user_options);
  AddAll(command, toolchain.kind == Toolchain::kClang ? ClangOptions(build) : NvrtcOptions(build));
  return command;
}

NvidiaCompiler::NvidiaCompiler(Options options)
    : options_(std::move(options)),
      cute_workers_(std::make_shared<CuteWorkers>(options_.toolchain.dsl)) {
  auto hasty = std::make_shared<NvidiaCompiler>(*this);
  hasty->options_.cpu_seconds = std::max(1, options_.cpu_seconds / 10);
  hasty_ = std::move(hasty);
}

absl::StatusOr<Compiled> NvidiaCompiler::CompileSource(const std::string& source,
                                                       const Build& build) const {
  const Toolchain& toolchain = options_.toolchain;
  RETURN_IF_ERROR(toolchain.Supports(build));
  if (build.route == Route::kCute) return CompileCute(source, build);
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / kSource, source));
  if (toolchain.kind == Toolchain::kClang) {
    // clang includes these for every file, and some toolkits and all wheels are without them.
    for (const char* header : {"texture_fetch_functions.h", "curand_mtgp32_kernel.h"})
      RETURN_IF_ERROR(WriteFile(folder.path() / header, ""));
  }
  const bool two_units = build.keeps_units_apart() && source.find(kUnitMacro) != std::string::npos;
  Compiled whole;
  Words units;
  for (int unit = 1; unit <= (two_units ? 2 : 1); ++unit) {
    units.push_back(Cat("unit", unit, build.Has(BuildOption::kLto) ? ".ltoir" : ".ptx"));
    Words command = FrontEndCommand(build, units.back());
    if (two_units) command.push_back(Cat("-D", kUnitMacro, "=", unit));
    ASSIGN_OR_RETURN(const Compiled part,
                     Run(toolchain.has_own_front_end() ? toolchain.name() : "NVRTC",
                         std::move(command), folder.path(), units.back(), SecondsFor(source)));
    if (!part.ok()) return part;
    Append(whole.output, unit > 1 ? "\n" : "", part.output);
    whole.log += part.log;
    whole.cpu_time += part.cpu_time;
  }
  if (build.Has(BuildOption::kLto))
    return After(whole.cpu_time, Link(folder.path(), units, LtoOptions(build), SecondsFor(source)));
  return whole;
}

absl::StatusOr<Compiled> NvidiaCompiler::CompileCute(const std::string& source,
                                                     const Build& build) const {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  RETURN_IF_ERROR(WriteFile(folder.path() / "kernel.py", source));
  // Python traces a kernel far more slowly than NVRTC reads one.
  constexpr int kSlowness = 3;
  ASSIGN_OR_RETURN(const ProcessResult result,
                   cute_workers_->Compile({folder.path(), build.arch.name(), CuteOptions(build),
                                           kSlowness * options_.cpu_seconds, options_.megabytes},
                                          options_.stop));
  RETURN_IF_ERROR(CheckRoom(folder.path()));
  std::optional<Compiled::Outcome> by_exit;
  switch (result.exit_code) {
    case CuteWorkers::kCompiled: {
      Compiled compiled{.log = result.output, .cpu_time = result.cpu_time};
      ASSIGN_OR_RETURN(compiled.output, ReadFile(folder.path() / "kernel.ptx"));
      ASSIGN_OR_RETURN(compiled.cubin, ReadFile(folder.path() / "kernel.cubin"));
      return compiled;
    }
    case CuteWorkers::kCrashed: by_exit = Compiled::kCrash; break;
    case CuteWorkers::kUnsupported: by_exit = Compiled::kUnsupported; break;
    case CuteWorkers::kRejected: by_exit = Compiled::kReject; break;
    default: break;
  }
  return After(result.cpu_time, JudgeFailure("CuTe DSL", result, by_exit));
}

absl::StatusOr<Compiled> NvidiaCompiler::Assemble(const std::string& ptx,
                                                  const Build& build) const {
  const bool in_driver = options_.toolchain.kind == Toolchain::kDriver;
  // ptxas refuses text that is not ASCII even in a comment, where it does no harm.
  std::string text = in_driver && !build.Allows(BuildOption::kFmad) ? WithRoundingsNamed(ptx) : ptx;
  std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) > 127; }, '?');
  if (build.level != Level::kDebug || build.Has(BuildOption::kOptimisedDebug)) DropDebugMarks(text);
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  Words units;
  for (const std::string& unit : UnitsOf(text, build)) {
    units.emplace_back(units.empty() ? "kernel.ptx" : "unit2.ptx");
    RETURN_IF_ERROR(WriteFile(folder.path() / units.back(), unit));
  }
  if (in_driver) return CompileInDriver(folder.path(), units, build, SecondsFor(ptx));
  absl::Duration cpu_time;
  for (std::string& unit : units) {
    const std::string cubin = Path(unit).replace_extension("cubin");
    Words command = {options_.toolchain.ptxas, std::exchange(unit, cubin), "-o", cubin, "-w"};
    AddAll(command, PtxasOptions(build));
    ASSIGN_OR_RETURN(Compiled part,
                     Run("ptxas", std::move(command), folder.path(), cubin, SecondsFor(ptx)));
    if (!part.ok() || !build.Has(BuildOption::kRdc)) return part;
    cpu_time += part.cpu_time;
  }
  return After(cpu_time,
               Link(folder.path(), units, {"-arch=" + build.arch.name()}, SecondsFor(ptx)));
}

std::string NvidiaCompiler::FaultSite(const std::string& source, const Build& build) const {
  if (build.route == Route::kCute) return "";
  NvidiaCompiler tracing(options_);
  tracing.traces_ = true;
  absl::StatusOr<Compiled> compiled = Compiled{.output = source};
  if (build.route == Route::kCuda) compiled = tracing.CompileSource(source, build);
  if (compiled.ok() && compiled->ok()) compiled = tracing.Assemble(compiled->output, build);
  for (const std::string& line : Split(compiled.ok() ? compiled->log : "", '\n')) {
    if (line.starts_with(kFaultMark) && line.size() > kFaultMark.size())
      return Cat(options_.toolchain.name(), " ", line.substr(kFaultMark.size()));
  }
  return "";
}

absl::StatusOr<Compiled> NvidiaCompiler::Link(const Path& folder, const Words& units,
                                              const Words& flags, int more_seconds) const {
  Words command = {options_.worker, "link-worker", options_.toolchain.linker, "linked"};
  AddAll(command, units);
  AddAll(command, flags);
  return Run("nvJitLink", std::move(command), folder, "linked", more_seconds);
}

absl::StatusOr<Compiled> NvidiaCompiler::CompileInDriver(const Path& folder, const Words& units,
                                                         const Build& build,
                                                         int more_seconds) const {
  Words command = {options_.worker, "jit-worker", ToString(build), "linked"};
  AddAll(command, units);
  std::unique_lock<std::recursive_mutex> turn;
  if (WorkerSlot* slot = options_.toolchain.exclusive_gpu.get()) {
    turn = std::unique_lock(slot->mutex);
    slot->Vacate();
    RETURN_IF_ERROR(slot->lost);
  }
  return Run(kDriverTool, std::move(command), folder, "linked", more_seconds);
}

absl::StatusOr<Compiled> NvidiaCompiler::Run(const std::string& tool, Words command,
                                             const Path& folder, const std::string& output,
                                             int more_seconds) const {
  if (traces_) command.insert(command.begin(), {options_.worker, "trace-worker"});
  const Process::Options how{.command = std::move(command),
                             .folder = folder,
                             .environment = kFastMalloc,
                             .cpu_seconds = options_.cpu_seconds + more_seconds,
                             .megabytes = options_.megabytes};
  ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(how, options_.stop));
  RETURN_IF_ERROR(CheckRoom(folder));
  if (result.exit_code != 0) return After(result.cpu_time, JudgeFailure(tool, result));
  absl::StatusOr<std::string> written = ReadFile(folder / output);
  RETURN_IF_ERROR(WithContext(written.status(), Cat(tool, " left no output")));
  return Compiled{Compiled::kOk, *std::move(written), result.output, result.cpu_time};
}

}  // namespace warpsmith
