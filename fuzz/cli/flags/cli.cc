#include "fuzz/cli/flags/cli.h"

#include <iostream>

#include "runtime/workers.h"
#include "support/janitor.h"
#include "support/text.h"

namespace warpsmith::fuzz {

Cli::Cli() {
  app_.require_subcommand(1)
      ->footer(
          "Example: warpsmith fuzz --out night --duration 8h && warpsmith report night\n"
          "Each command has its own --help.")
      ->set_version_flag("--version", "warpsmith " WARPSMITH_VERSION, "Print the version and exit");
  AddFuzz();
  AddStatus();
  AddFindingCommands();
  AddTargetCommands();
  AddGen();
  AddKernelCommands();
  AddEval();
  AddSweep();
  AddMerge();
  AddBundle();
  AddBench();
  AddToolchain();
  AddDoctor();
}

int Cli::Run(int argc, char** argv) {
  if (argc == 1) {
    std::cerr << app_.help();
    return kExitBadUsage;
  }
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? kExitOk : kExitBadUsage;
  }
  toolset_.worker = runtime::OwnBinary();
  // With no place for temporary files, a command that needs one says so.
  const absl::StatusOr<Janitor> janitor = Janitor::Start(toolset_.worker);
  const absl::StatusOr<ExitStatus> result = chosen_();
  if (result.ok() && std::cout.flush()) return *result;
  std::cerr << "warpsmith: "
            << (result.ok() ? "cannot write to standard output" : result.status().message())
            << '\n';
  return absl::IsFailedPrecondition(result.status()) || absl::IsUnimplemented(result.status())
             ? kExitCannotJudge
             : kExitBadUsage;
}

CLI::App* Cli::Add(const std::string& name, const std::string& purpose, const std::string& example,
                   const Command& command, CLI::App* group) {
  return (group != nullptr ? group : &app_)
      ->add_subcommand(name, purpose)
      ->footer("Example: warpsmith " + example)
      ->callback([this, command] { chosen_ = command; });
}

CLI::App* Cli::AddGroup(const std::string& name, const std::string& purpose,
                        const std::string& example) {
  return app_.add_subcommand(name, purpose)
      ->require_subcommand(1)
      ->footer("Example: warpsmith " + example);
}

CLI::Option* Cli::AddRepeatable(CLI::App* command, const std::string& name,
                                std::vector<std::string>& values, const std::string& help) {
  return command->add_option(name, values, help)->allow_extra_args(false);
}

// CLI11 would wrap a negative number around.
CLI::Validator Cli::Whole() {
  return {[](const std::string& text) {
            return ParseUnsigned(text) ? "" : "not a whole number from 0 to 2^64-1: " + text;
          },
          ""};
}

void Cli::AddToolsetOptions(CLI::App* command) {
  command->add_option("--on", toolset_.on, "Where kernels run; auto takes a GPU if there is one")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}));
  AddRepeatable(command, "--toolchain", toolset_.toolchains,
                "A version such as 13.0, a toolkit folder, a ptxas, driver, a clang, or "
                "'cmd:COMMAND {in} -o {out}'");
  command->add_option("--arch", toolset_.arch,
                      "The target; by default the file's, the GPU's or sm_90a");
  command
      ->add_option("--compile-timeout", toolset_.compile_seconds,
                   "CPU seconds before a compile counts as a hang")
      ->check(CLI::Range(1, 86400))
      ->capture_default_str();
  command
      ->add_option("--compile-memory", toolset_.compile_megabytes,
                   "MiB that a compile may take; past that its kernel is not judged")
      ->check(CLI::Range(16, 1 << 24))
      ->capture_default_str();
  command
      ->add_option("--kernel-timeout", toolset_.kernel_seconds,
                   "Seconds before a launch is stopped")
      ->check(CLI::Range(0.1, 3600.0))
      ->capture_default_str();
  command->add_flag("--json", json_, "Print JSON");
}

}  // namespace warpsmith::fuzz
