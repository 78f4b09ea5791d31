#include "runtime/compile/tool_runner.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "ir/ops/op_table.h"
#include "runtime/compile/failure.h"
#include "runtime/compile/flags.h"
#include "runtime/device/gpu.h"
#include "support/process.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::runtime {
namespace {

// Both compilers spend about a fifth of their time on malloc and page faults without this.
constexpr const char* kFastMalloc =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:"
    "glibc.malloc.trim_threshold=1073741824:glibc.malloc.mmap_threshold=33554432:"
    "glibc.malloc.tcache_count=1000";

std::vector<std::string> UnitsOf(const std::string& ptx, const ir::Build& build) {
  constexpr std::string_view kStart = "\n.version ";
  const size_t first = ptx.starts_with(kStart.substr(1)) ? 0 : ptx.find(kStart);
  const size_t second = first == std::string::npos ? first : ptx.find(kStart, first + 1);
  if (!build.Has(ir::BuildOption::kRdc) || second == std::string::npos) return {ptx};
  return {ptx.substr(0, second + 1), ptx.substr(second + 1)};
}

// The seconds that a compile may take beyond the limit, for its size. The rates are far below what
// any compiler manages, and a long kernel is slower than many short ones.
int SecondsFor(std::string_view source) {
  const std::string_view mark = Contains(source, ".entry") ? ".entry" : "__global__";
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
  for (const std::string& name : ir::ExpandBraces("{add,sub,mul}{,.ftz}{,.sat}.{f16,f32,f64,bf16}"))
    changes.emplace_back(name, Cat(name.substr(0, 3), ".rn", name.substr(3)));
  // The same words end the names of atomics.
  for (const char* name : {".add.f", ".add.bf"}) changes.emplace_back(name, name);
  return absl::StrReplaceAll(ptx, changes);
}

absl::StatusOr<Compiled> CompileInDriver(const ToolRunner& tools, const Path& folder,
                                         const ToolRunner::Words& units, const ir::Build& build,
                                         std::string_view input) {
  ToolRunner::Words command = {tools.worker, "jit-worker", ToString(build.PtxasPart()), "linked"};
  Extend(command, units);
  std::unique_lock<std::recursive_mutex> turn;
  if (WorkerSlot* slot = tools.toolchain.exclusive_gpu.get()) {
    turn = std::unique_lock(slot->mutex);
    slot->Vacate();
    RETURN_IF_ERROR(slot->lost);
  }
  return tools.Run(kDriverTool, std::move(command), folder, "linked", input);
}

}  // namespace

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

absl::StatusOr<Compiled> ToolRunner::Run(const std::string& tool, Words command, const Path& folder,
                                         const std::string& output, std::string_view input) const {
  if (traces) command.insert(command.begin(), {worker, "trace-worker"});
  const Process::Options how{.command = std::move(command),
                             .folder = folder,
                             .environment = kFastMalloc,
                             .cpu_seconds = cpu_seconds + SecondsFor(input),
                             .megabytes = megabytes};
  ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(how, stop));
  RETURN_IF_ERROR(CheckRoom(folder));
  if (result.exit_code != 0) return After(result.cpu_time, JudgeFailure(tool, result));
  absl::StatusOr<std::string> written = ReadFile(folder / output);
  RETURN_IF_ERROR(WithContext(written.status(), Cat(tool, " left no output")));
  return Compiled{Compiled::kOk, *std::move(written), result.output, result.cpu_time};
}

absl::StatusOr<Compiled> ToolRunner::Link(const Path& folder, const Words& units,
                                          const Words& flags, std::string_view input) const {
  Words command = {worker, "link-worker", toolchain.linker, "linked"};
  Extend(command, units);
  Extend(command, flags);
  return Run("nvJitLink", std::move(command), folder, "linked", input);
}

absl::StatusOr<Compiled> ToolRunner::Assemble(const std::string& ptx,
                                              const ir::Build& build) const {
  const bool in_driver = toolchain.kind == Toolchain::kDriver;
  // ptxas refuses text that is not ASCII even in a comment, where it does no harm.
  std::string text =
      in_driver && !build.Allows(ir::BuildOption::kFmad) ? WithRoundingsNamed(ptx) : ptx;
  std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) > 127; }, '?');
  if (build.level != ir::Level::kDebug || build.Has(ir::BuildOption::kOptimisedDebug))
    DropDebugMarks(text);
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  Words units;
  for (const std::string& unit : UnitsOf(text, build)) {
    units.emplace_back(units.empty() ? "kernel.ptx" : "unit2.ptx");
    RETURN_IF_ERROR(WriteFile(folder.path() / units.back(), unit));
  }
  if (in_driver) return CompileInDriver(*this, folder.path(), units, build, ptx);
  absl::Duration cpu_time;
  for (std::string& unit : units) {
    const std::string cubin = Path(unit).replace_extension("cubin");
    Words command = {toolchain.ptxas, std::exchange(unit, cubin), "-o", cubin, "-w"};
    Extend(command, PtxasOptions(build));
    ASSIGN_OR_RETURN(Compiled part, Run("ptxas", std::move(command), folder.path(), cubin, ptx));
    if (!part.ok() || !build.Has(ir::BuildOption::kRdc)) return part;
    cpu_time += part.cpu_time;
  }
  return After(cpu_time, Link(folder.path(), units, {"-arch=" + build.arch.name()}, ptx));
}

}  // namespace warpsmith::runtime
