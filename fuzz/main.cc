// The command line.

#include <CLI/CLI.hpp>
#include <iostream>

#include "fuzz/commands.h"
#include "ir/status_macros.h"
#include "runtime/gpu_worker.h"
#include "runtime/nvrtc_worker.h"

namespace warpsmith {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    AddFuzz();
    AddGen();
    AddKernelCommands();
    AddSweep();
    Add("eval", "Answer and explain the conversion on each line of standard input",
        "eval <<< 'cvt.rn.satfinite.e4m3x2.f32 0x3f800000 2.0'",
        [this] { return EvalCommand(json_); })
        ->add_flag("--json", json_, "Print a line of JSON for each");
    CLI::App* status =
        Add("status", "Print a campaign's totals and findings", "status warpsmith-out --json",
            [this] { return StatusCommand(folder_, json_, coverage_); });
    status->add_option("DIR", folder_, "The campaign's folder")->required();
    status->add_flag("--coverage", coverage_,
                     "Print how many cases ran each form of copy and cooperation");
    status->add_flag("--json", json_, "Print JSON");
    AddLabOptions(Add("doctor", "Check the toolchain and the GPU",
                      "doctor --toolchain /usr/local/cuda",
                      [this] { return DoctorCommand(lab_, json_); }));
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kExitOk : kExitBadUsage;
    }
    // This names the running binary even after a rebuild has replaced the file.
    lab_.worker = "/proc/" + std::to_string(getpid()) + "/exe";
    const absl::StatusOr<ExitStatus> result = chosen_();
    if (result.ok() && std::cout.flush()) return *result;
    std::cerr << "warpsmith: "
              << (result.ok() ? "cannot write to standard output" : result.status().message())
              << '\n';
    return absl::IsFailedPrecondition(result.status()) || absl::IsUnimplemented(result.status())
               ? kExitCannotJudge
               : kExitBadUsage;
  }

 private:
  using Command = std::function<absl::StatusOr<ExitStatus>()>;

  CLI::App* Add(const std::string& name, const std::string& purpose, const std::string& example,
                const Command& command) {
    return app_.add_subcommand(name, purpose)
        ->footer("Example: warpsmith " + example)
        ->callback([this, command] { chosen_ = command; });
  }

  template <typename T>
  static CLI::Option* AddRepeatable(CLI::App* command, const std::string& name,
                                    std::vector<T>& values, const std::string& help) {
    return command->add_option(name, values, help)->allow_extra_args(false);
  }

  void AddLabOptions(CLI::App* command) {
    command->add_option("--on", lab_.on, "Where kernels run; auto takes a GPU if there is one")
        ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
    AddRepeatable(command, "--toolchain", lab_.toolchains,
                  "A toolkit folder, a ptxas, or a version such as 13.0");
    command->add_option("--arch", lab_.arch,
                        "The target; by default the file's, the GPU's or sm_90a");
    command
        ->add_option("--compile-timeout", lab_.compile_seconds,
                     "CPU seconds before a compile counts as a hang")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
    command
        ->add_option("--kernel-timeout", lab_.kernel_seconds, "Seconds before a launch is stopped")
        ->check(CLI::Range(0.1, 3600.0))
        ->capture_default_str();
    command->add_flag("--json", json_, "Print JSON");
  }

  // CLI11 would wrap a negative number around.
  static CLI::Validator Whole() {
    return {[](const std::string& text) {
              return ParseUnsigned(text) ? "" : "not a whole number from 0 to 2^64-1: " + text;
            },
            ""};
  }

  void AddFuzz() {
    CLI::App* command =
        Add("fuzz", "Run a campaign, or resume one", "fuzz --out night --duration 8h",
            [this] { return FuzzCommand(fuzz_, lab_, json_); });
    command->add_option("--out", fuzz_.out, "The campaign's folder")->capture_default_str();
    command->add_option("--duration", fuzz_.duration,
                        "How long this run lasts, as 90s, 5m or 8h; by default until Ctrl-C");
    command->add_option("--cases", fuzz_.cases, "Stop when the campaign has run this many")
        ->check(CLI::Range(int64_t{1}, INT64_MAX));
    command->add_option("--seed", fuzz_.seed, "By default a random one")->check(Whole());
    command->add_option("--jobs", fuzz_.jobs, "By default one for each core")
        ->check(CLI::Range(1, 4096));
    AddRepeatable(command, "--route", fuzz_.routes, "cuda, ptx, or by default both")
        ->delimiter(',');
    AddRepeatable(command, "--features", fuzz_.features, kFeaturesHelp)->delimiter(',');
    command
        ->add_option("--baseline-share", fuzz_.baseline_share,
                     "The share of batches that are also built at -O0 and -G; 1 means all")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    command
        ->add_option("--reduce-share", fuzz_.reduce_share,
                     "The most of the time that goes to reducing while there are cases to run")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    command->add_flag("--fail-on-new", fuzz_.fail_on_new, "Exit 1 if this run finds something new");
    AddLabOptions(command);
  }

  void AddSweep() {
    CLI::App* command = Add("sweep", "Check conversions on every input",
                            "sweep 'cvt.*.e4m3x2.*' --spelling ptx,header",
                            [this] { return SweepCommand(sweep_, lab_, json_); });
    command->add_option("PATTERN", sweep_.pattern,
                        "Part of a form's name, or a pattern with *, ? and {a,b}; by default all");
    AddRepeatable(command, "--spelling,--spellings", sweep_.spellings,
                  "ptx (the default), cuda, header, software, bits, folded, or all")
        ->delimiter(',');
    command->add_option("--out", sweep_.out, "Where findings go, if there are any")
        ->capture_default_str();
    command->add_option("--record", sweep_.record,
                        "Only write a table of the GPU's results to this file");
    command->add_option("--jobs", sweep_.jobs, "By default one for each core")
        ->check(CLI::Range(1, 4096));
    AddLabOptions(command);
  }

  void AddGen() {
    CLI::App* command =
        Add("gen", "Print one random kernel", "gen --seed 7 --features tma,casts --emit cuda",
            [this] { return GenCommand(gen_, lab_.arch); });
    command->add_option("--seed", gen_.seed)->required()->check(Whole());
    AddRepeatable(command, "--features", gen_.features, kFeaturesHelp)->delimiter(',');
    command->add_option("--emit", gen_.emit, "ir is a .ws file")
        ->check(CLI::IsMember({"ir", "ptx", "cuda"}))
        ->capture_default_str();
    command->add_option("--arch", lab_.arch, "The target; by default sm_90a");
  }

  CLI::App* AddKernelCommand(const std::string& name, const std::string& purpose,
                             const std::string& example,
                             const std::function<absl::StatusOr<ExitStatus>(KernelFile&)>& action) {
    CLI::App* command = Add(name, purpose, example, [this, action]() -> absl::StatusOr<ExitStatus> {
      ASSIGN_OR_RETURN(KernelFile file, KernelFile::Load(kernel_, lab_));
      return action(file);
    });
    command->add_option("FILE", kernel_.file, "A .ws, .ptx or .cu file")->required();
    command->add_option("--build", kernel_.build,
                        "Use only this build, as 'cuda -O2 -maxrregcount=32'");
    command->add_option("--kernel", kernel_.kernel, "Which kernel, if there are several");
    command->add_option("--grid", kernel_.grid, "X[,Y,Z]");
    command->add_option("--block", kernel_.block, "X[,Y,Z]");
    command->add_option("--cluster", kernel_.cluster, "X[,Y,Z]");
    command->add_option("--shared", kernel_.shared_bytes, "Bytes of dynamic shared memory")
        ->check(CLI::Range(0, 1 << 20));
    AddRepeatable(command, "--arg", kernel_.arguments,
                  "One for each parameter: zeros:BYTES, random:BYTES, hex:DIGITS, file:PATH, a "
                  "scalar as u32:7 or f32:1.5, "
                  "struct:BUFFER, or tensormap:TYPE:EXTENTS:BOX:BUFFER");
    AddRepeatable(command, "-I", kernel_.includes, "An include folder for a .cu file");
    AddRepeatable(command, "-D", kernel_.defines, "A macro for a .cu file");
    AddRepeatable(command, "--nvrtc-option", lab_.nvrtc_options,
                  "Any other option for NVRTC, as --nvrtc-option=-std=c++20");
    AddLabOptions(command);
    return command;
  }

  void AddKernelCommands() {
    AddKernelCommand("run", "Run a kernel once, and print its buffers in hex",
                     "run kernel.ptx --block 32 --arg zeros:128 --arg u32:7",
                     [this](KernelFile& file) { return RunCommand(file, input_set_, json_); })
        ->add_option("--input-set", input_set_, "Which of a .ws file's input sets")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    AddKernelCommand("check", "Hold a kernel against every oracle and build", "check case.ws",
                     [this](KernelFile& file) { return CheckCommand(file, json_); });
    AddKernelCommand("reduce", "Shrink a failing kernel", "reduce original.ws -o small.ws",
                     [this](KernelFile& file) { return ReduceCommand(file, output_, json_); })
        ->add_option("-o,--output", output_, "Where to write it, in FILE's language")
        ->required();
  }

  static constexpr const char* kFeaturesHelp =
      "Features that every kernel has: tensors, casts, tma, branches, cooperation; no-tma and the "
      "like rule one out, and faults allows what is known to fault a GPU";

  CLI::App app_{"Warpsmith: a fuzzer for GPU code generation and number conversion", "warpsmith"};
  Command chosen_;
  LabOptions lab_;
  FuzzOptions fuzz_;
  GenOptions gen_;
  SweepOptions sweep_;
  KernelOptions kernel_;
  std::string folder_;
  std::string output_;
  size_t input_set_ = 1;
  bool json_ = false;
  bool coverage_ = false;
};

}  // namespace
}  // namespace warpsmith

int main(int argc, char** argv) {
  try {
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "gpu-worker") return warpsmith::RunGpuWorker();
    if (first == "nvrtc-worker") return warpsmith::RunNvrtcWorker({argv + 2, argv + argc});
    return warpsmith::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "warpsmith: " << error.what() << '\n';
    return warpsmith::kExitBadUsage;
  }
}
