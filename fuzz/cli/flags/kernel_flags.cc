// The flags of the commands that work on one kernel.

#include "fuzz/cli/flags/cli.h"
#include "support/status_macros.h"

namespace warpsmith::fuzz {

void Cli::AddGen() {
  CLI::App* command =
      Add("gen", "Print one random kernel", "gen --seed 7 --features tma,casts --emit cuda",
          [this] { return GenCommand(gen_, toolset_.arch); });
  command->add_option("--seed", gen_.seed)->required()->check(Whole());
  AddRepeatable(command, "--features", gen_.features, kFeaturesHelp)->delimiter(',');
  std::vector<std::string> forms = routes::RouteNames();
  forms.insert(forms.begin(), "ir");
  command->add_option("--emit", gen_.emit, "ir is a .ws file")
      ->check(CLI::IsMember(forms))
      ->capture_default_str();
  command->add_option("--arch", toolset_.arch, "The target; by default sm_90a");
  command->add_option("--build", gen_.build, "The build that it is for, as '-rdc --ftz=true'");
}

CLI::App* Cli::AddKernelCommand(
    const std::string& name, const std::string& purpose, const std::string& example,
    const std::function<absl::StatusOr<ExitStatus>(KernelFile&)>& action) {
  CLI::App* command =
      Add(name, purpose, example, [this, action, name]() -> absl::StatusOr<ExitStatus> {
        toolset_.all_toolchains = name != "run";
        ASSIGN_OR_RETURN(KernelFile file, KernelFile::Load(kernel_, toolset_));
        return action(file);
      });
  command->add_option("FILE", kernel_.file, "A .ws, .ptx or .cu file")->required();
  AddKernelOptions(command);
  return command;
}

void Cli::AddKernelOptions(CLI::App* command) {
  command->add_option("--build", kernel_.build,
                      "Use only this build, as 'cuda -O2 -maxrregcount=32'");
  command->add_option("--kernel", kernel_.launch.kernel, "Which kernel, if there are several");
  command->add_option("--grid", kernel_.launch.grid, "X[,Y,Z]");
  command->add_option("--block", kernel_.launch.block, "X[,Y,Z]");
  command->add_option("--cluster", kernel_.launch.cluster, "X[,Y,Z]");
  command->add_option("--shared", kernel_.launch.shared_bytes, "Bytes of dynamic shared memory");
  AddRepeatable(command, "--arg", kernel_.launch.arguments,
                "One for each parameter, or none to have them guessed: zeros:BYTES, "
                "random:BYTES, edges:TYPE:BYTES, small:TYPE:BYTES, whole:TYPE:BYTES, hex:DIGITS, "
                "file:PATH, a "
                "scalar as u32:7 or f32:1.5, struct:BUFFER, or "
                "tensormap:TYPE:EXTENTS:BOX:BUFFER. After a +, the next field of a struct");
  AddRepeatable(command, "-I", kernel_.includes, "An include folder for a .cu file");
  AddRepeatable(command, "-D", kernel_.defines, "A macro for a .cu file");
  AddRepeatable(command, "--nvrtc-option", toolset_.nvrtc_options,
                "Any other option for NVRTC, as --nvrtc-option=-std=c++20");
  AddToolsetOptions(command);
}

void Cli::AddKernelCommands() {
  AddKernelCommand("run", "Run a kernel once, and print its buffers in hex",
                   "run kernel.ptx --block 32 --arg zeros:128 --arg u32:7",
                   [this](KernelFile& file) { return RunCommand(file, input_set_, json_); })
      ->add_option("--input-set", input_set_, "Which of a .ws file's input sets")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  CLI::App* check =
      AddKernelCommand("check", "Hold a kernel against every oracle and build", "check case.ws",
                       [this](KernelFile& file) { return CheckCommand(file, json_); });
  AddRepeatable(check, "--expect", kernel_.expected,
                "What an argument, counted from 0, must hold afterwards, as 0=hex:01ef or "
                "2=file:want.bin. It also declares that the source is well defined");
  CLI::App* reduce =
      AddKernelCommand("reduce", "Shrink a failing kernel", "reduce original.ws -o small.ws",
                       [this](KernelFile& file) { return ReduceCommand(file, reduce_, json_); });
  reduce->add_option("-o,--output", reduce_.output, "Where to write it, in FILE's language")
      ->required();
  reduce->add_option("--duration", reduce_.duration, "Stop with what it has by then, as 90s or 5m");
}

}  // namespace warpsmith::fuzz
