#include "fuzz/suite/suite.h"

#include <condition_variable>
#include <deque>
#include <iostream>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "fuzz/check/check_report.h"
#include "fuzz/inputs/folders.h"
#include "fuzz/inputs/triton_cache.h"
#include "fuzz/suite/pass_cache.h"
#include "fuzz/suite/suite_report.h"
#include "support/parallel.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

struct Task {
  KernelOptions options;
  std::string key = {};  // As PassCache takes it. Empty if nothing tells whether it has changed.
  Json* report = nullptr;
};

// The empty lines before and in it are other kernels'.
std::string KeyOf(const PtxKernel& kernel, const Path& file) {
  std::string text = kernel.ptx;
  text.erase(
      std::ranges::unique(text, [](char a, char b) { return a == '\n' && b == '\n'; }).begin(),
      text.end());
  const uint32_t shared_bytes = ReadTritonFacts(file).value_or(TritonFacts{}).shared_bytes;
  return Cat(kernel.name, " ", StableHash(text), " ", kernel.cubin ? StableHash(*kernel.cubin) : 0,
             " ", shared_bytes);
}

std::string FlagsOf(const KernelOptions& kernel, const ToolsetOptions& toolset) {
  const LaunchOptions& launch = kernel.launch;
  return Dump({kernel.build, launch.grid, launch.block, launch.cluster, launch.shared_bytes,
               toolset.on, toolset.targets, toolset.toolchains, toolset.compile_seconds,
               toolset.compile_megabytes, toolset.kernel_seconds},
              -1);
}

// One thread reads the files, and stays only a little ahead of those that check.
class Suite {
 public:
  Suite(const SuiteOptions& suite, const KernelOptions& kernel, const Toolset& toolset)
      : kernel_(kernel),
        toolset_(toolset.options),
        jobs_(suite.jobs > 0 ? suite.jobs : AllowedCores()),
        // A file of --arg may change.
        uses_keys_(kernel.launch.arguments.empty()),
        reads_cache_(!suite.ignores_cache),
        cache_(toolset, FlagsOf(kernel, toolset.options)) {}

  absl::StatusOr<std::vector<Json>> Run(const std::vector<InputFile>& files) {
    files_ = files.size();
    std::vector<std::jthread> workers;
    workers.reserve(jobs_);
    for (int i = 0; i < jobs_; ++i) workers.emplace_back([this] { Work(); });
    for (const InputFile& file : files) {
      const absl::Status read =
          ForEachKernel(file, kernel_, toolset_, [&](KernelOptions options, std::string key) {
            return Add({std::move(options), std::move(key)});
          });
      const std::lock_guard lock(mutex_);
      ++files_read_;
      const bool is_fatal = absl::IsAborted(read) || absl::IsNotFound(read) ||
                            (file.was_named && absl::IsInvalidArgument(read));
      if (is_fatal) error_.Update(WithContext(read, file.path.string()));
      if (!error_.ok()) break;
      if (!read.ok()) Tell(reports_.emplace_back(Unjudged(file.path, "", "", read.message())));
    }
    std::unique_lock lock(mutex_);
    is_complete_ = true;
    changed_.notify_all();
    lock.unlock();
    workers.clear();
    RETURN_IF_ERROR(error_);
    return std::vector(std::make_move_iterator(reports_.begin()),
                       std::make_move_iterator(reports_.end()));
  }

 private:
  absl::Status Add(Task task) {
    std::unique_lock lock(mutex_);
    // An object and the library that it went into have the same kernels.
    if (!task.key.empty() && !keys_.insert(task.key).second) return absl::OkStatus();
    if (!uses_keys_) task.key.clear();
    changed_.wait(lock, [&] { return std::ssize(tasks_) < jobs_ || !error_.ok(); });
    RETURN_IF_ERROR(error_);
    task.report = &reports_.emplace_back();
    tasks_.push_back(std::move(task));
    changed_.notify_all();
    return absl::OkStatus();
  }

  void Work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !tasks_.empty() || is_complete_; });
      if (tasks_.empty() || !error_.ok()) return;
      const Task task = std::move(tasks_.front());
      tasks_.pop_front();
      changed_.notify_all();
      lock.unlock();
      absl::StatusOr<Json> report = Check(task);
      lock.lock();
      error_.Update(report.status());
      if (report.ok()) Tell(*task.report = *std::move(report));
      changed_.notify_all();
    }
  }

  // An error is one of the machine.
  absl::StatusOr<Json> Check(const Task& task) const {
    const KernelOptions& options = task.options;
    const std::optional<PtxKernel>& found = options.found;
    const auto unjudged = [&](absl::string_view why) {
      return Unjudged(options.file, found ? found->name : options.launch.kernel,
                      found ? found->target : "", why);
    };
    if (found && found->ptx.empty()) return unjudged(found->obstacle);
    if (std::optional<Json> known =
            reads_cache_ && !task.key.empty() ? cache_.Find(task.key) : std::nullopt) {
      (*known)["file"] = options.file;
      (*known)["unchanged"] = true;
      return *std::move(known);
    }
    absl::StatusOr<KernelFile> file = KernelFile::Load(options, toolset_);
    const absl::StatusOr<std::vector<Examination>> examinations =
        file.ok() ? ExamineFile(*file, false) : file.status();
    if (absl::IsAborted(examinations.status())) return examinations.status();
    if (!examinations.ok()) return unjudged(examinations.status().message());
    Json report = JsonReport(*file, *examinations);
    Json& builds = report["builds"];
    builds.erase(std::remove_if(builds.begin(), builds.end(),
                                [](const Json& one) { return one["verdict"] == "pass"; }),
                 builds.end());
    if (report["verdict"] != "pass") return report;
    report.erase("launch");
    if (!task.key.empty()) cache_.Add(task.key, report);
    return report;
  }

  // With the lock.
  void Tell(const Json& report) {
    std::cerr << Cat("[kernel ", ++checked_, ", file ", std::min(files_read_ + 1, files_), " of ",
                     files_, "] ", report.value("verdict", ""),
                     report.contains("unchanged") ? " (unchanged)" : "", ": ", TitleOf(report),
                     "\n");
  }

  const KernelOptions& kernel_;
  const ToolsetOptions& toolset_;
  int jobs_;
  bool uses_keys_;
  bool reads_cache_;
  PassCache cache_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  std::deque<Json> reports_;
  std::set<std::string> keys_;
  absl::Status error_;
  bool is_complete_ = false;
  size_t files_ = 0;
  size_t files_read_ = 0;
  size_t checked_ = 0;
};

}  // namespace

absl::Status ForEachKernel(
    const InputFile& file, KernelOptions options, const ToolsetOptions& toolset,
    const std::function<absl::Status(KernelOptions, std::string key)>& visit) {
  options.file = file.path;
  options.command = file.command;
  const std::string extension = absl::AsciiStrToLower(file.path.extension().string());
  if (extension == ".ws")
    return options.launch.kernel.empty() ? visit(options, "") : absl::OkStatus();
  if (!HasFrontEnd(file.path)) {
    return ForEachPtxKernel(file.path, {options.launch.kernel, toolset.targets, toolset.toolchains},
                            [&](PtxKernel one) {
                              std::string key = KeyOf(one, file.path) +
                                                (one.ptx.empty() ? one.target + one.obstacle : "");
                              KernelOptions own = options;
                              own.found = std::move(one);
                              return visit(std::move(own), std::move(key));
                            });
  }
  ASSIGN_OR_RETURN(const KernelFile::Contents contents, KernelFile::ContentsOf(options, toolset));
  for (const std::string& kernel : contents.kernels) {
    options.launch.kernel = kernel;
    RETURN_IF_ERROR(visit(options, contents.hash ? Cat(kernel, " ", *contents.hash) : ""));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Json>> CheckSuite(const SuiteOptions& suite, const KernelOptions& kernel,
                                             ToolsetOptions toolset) {
  ASSIGN_OR_RETURN(const std::vector<InputFile> files, FindInputFiles(suite.paths));
  toolset.shared = std::make_shared<SharedTools>();
  // A tool that is missing or broken is an error up front, and not one of each kernel.
  ASSIGN_OR_RETURN(Toolset tools, Toolset::Open(toolset));
  RETURN_IF_ERROR(tools.AddCompilers());
  for (size_t i = 0; i < tools.toolchains.size() && !toolset.toolchains.empty(); ++i) {
    const ir::Build trivial{.language = &ir::kPtxLanguage, .arch = tools.arch};
    if (routes::Supports(tools.toolchains[i], trivial).ok()) {
      ASSIGN_OR_RETURN(const ir::Case test, oracles::TrivialCase());
      ASSIGN_OR_RETURN(const runtime::Compiled compiled,
                       tools.compilers[i].Assemble(
                           routes::EmitModule(std::array{&test.program}, trivial), trivial));
      if (!compiled.ok())
        return BadInput("the toolchain ", tools.toolchains[i].name(),
                        " fails on a trivial kernel: ", compiled.log);
    }
  }
  std::cerr << "running on the " << (tools.gpu ? "GPU: " + tools.gpu->info().name : "CPU") << '\n';
  ASSIGN_OR_RETURN(std::vector<Json> reports, Suite(suite, kernel, tools).Run(files));
  if (!reports.empty()) return reports;
  return BadInput("there is no kernel",
                  kernel.launch.kernel.empty() ? "" : " " + Quoted(kernel.launch.kernel), " in ",
                  absl::StrJoin(suite.paths, ", "));
}

}  // namespace warpsmith::fuzz
