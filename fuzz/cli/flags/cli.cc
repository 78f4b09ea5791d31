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
  AddFuzzAndStatus();
  AddTriage();
  AddFindingCommands();
  AddTargetCommands();
  AddKernelCommands();
  AddConversionCommands();
  AddMergeBundleAndBench();
  AddSetupCommands();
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
  const CommandResult result = chosen_();
  if (result.ok() && std::cout.flush()) return *result;
  std::cerr << "warpsmith: "
            << (result.ok() ? "cannot write to standard output" : result.status().message())
            << '\n';
  return absl::IsFailedPrecondition(result.status()) || absl::IsUnimplemented(result.status())
             ? kExitCannotJudge
             : kExitBadUsage;
}

CLI::App* Cli::Add(const std::string& name, const std::string& purpose, const std::string& example,
                   const Command& command) {
  const std::vector<std::string> words = Split(name, ' ');
  CLI::App* parent = words.size() > 1 ? app_.get_subcommand(words[0]) : &app_;
  CLI::App* added = parent->add_subcommand(words.back(), purpose);
  added->footer(Cat("Example: warpsmith ", name, example.empty() ? "" : " ", example));
  if (!command) return added->require_subcommand(1);
  return added->callback([this, command] { chosen_ = command; });
}

CLI::Option* Cli::AddRepeatable(CLI::App* command, const std::string& name,
                                std::vector<std::string>& values, const std::string& help) {
  return command->add_option(name, values, help)->allow_extra_args(false);
}

void Cli::AddJobs(CLI::App* command, int& jobs) {
  command->add_option("--jobs", jobs, "By default one for each core")->check(CLI::Range(1, 4096));
}

// CLI11 would wrap a negative number around.
CLI::Validator Cli::Whole() {
  return {[](const std::string& text) {
            return ParseUnsigned(text) ? "" : "not a whole number from 0 to 2^64-1: " + text;
          },
          ""};
}

void Cli::AddToolsetOptions(CLI::App* command) {
  command
      ->add_option("--on", toolset_.on,
                   "Where kernels run. auto takes a GPU if there is one, and the SASS interpreter "
                   "runs what no GPU does")
      ->check(CLI::IsMember({"auto", "gpu", "cpu", "sass"}));
  AddRepeatable(command, "--toolchain", toolset_.toolchains,
                "A version such as 13.0, a toolkit folder, a ptxas, driver, a clang, or "
                "'cmd:COMMAND {in} -o {out}'");
  command
      ->add_option_function<std::string>(
          "--arch", [this](const std::string& name) { toolset_.targets = {name}; },
          "The target; by default the file's, the GPU's or sm_90a")
      ->check([](const std::string& name) {
        return name == "all" ? "this command takes one target" : "";
      });
  AddNumber(command, "--compile-timeout", toolset_.compile_seconds, {1, 86400},
            "CPU seconds before a compile counts as a hang");
  AddNumber(command, "--compile-memory", toolset_.compile_megabytes, {16, 1 << 24},
            "MiB that a compile may take; past that its kernel is not judged");
  AddNumber(command, "--kernel-timeout", toolset_.kernel_seconds, {0.1, 3600.0},
            "Seconds before a launch is stopped");
  command->add_flag("--json", json_, "Print JSON");
}

void Cli::AllowSeveralTargets(CLI::App* command) {
  command->remove_option(command->get_option("--arch"));
  AddRepeatable(command, "--arch", toolset_.targets,
                "One or more targets, or all; by default the file's, the GPU's or sm_90a")
      ->delimiter(',');
}

void Cli::AddSetupCommands() {
  Add("toolchain", "List and fetch NVIDIA's compilers", "add 12.9");
  CLI::App* list = Add("toolchain list", "List the toolchains that are installed", "",
                       [this] { return ListToolchainsCommand(toolset_, json_); });
  list->add_flag("--json", json_, "Print JSON");
  CLI::App* add = Add("toolchain add", "Fetch NVIDIA's packages into the user cache", "12.9",
                      [this] { return AddToolchainCommand(version_, fetcher_, json_); });
  add->add_option("VERSION", version_,
                  "As 12.9, 13.2.51, newest, cute-4.6.2, cute-4.6.2-cu13, cute-newest, nvdisasm or "
                  "cuobjdump")
      ->required();
  add->add_option("--with", fetcher_, "auto tries pip, and then micromamba")
      ->check(CLI::IsMember({"auto", "pip", "micromamba"}))
      ->capture_default_str();
  add->add_flag("--json", json_, "Print JSON");
  AddDoctor();
}

void Cli::AddDoctor() {
  CLI::App* doctor =
      Add("doctor", "Check the toolchain and the GPU", "--toolchain /usr/local/cuda", [this] {
        return sass_.wanted ? SassDoctorCommand(sass_, fuzz_, toolset_, json_)
                            : DoctorCommand(toolset_, json_);
      });
  AddToolsetOptions(doctor);
  AllowSeveralTargets(doctor);
  CLI::Option* sass = doctor->add_flag(
      "--sass", sass_.wanted, "Hold the SASS interpreter against the GPU, on random kernels");
  const size_t others = doctor->get_options().size();
  doctor->add_option("--duration", fuzz_.duration, "As 90s or 5m; by default 1m, unless --cases");
  doctor->add_option("--cases", fuzz_.cases, "Stop after this many kernels")
      ->check(CLI::Range(int64_t{1}, INT64_MAX));
  AddCaseOptions(doctor);
  for (const char* unused : {"--baseline-share", "--known"})
    doctor->remove_option(doctor->get_option(unused));
  doctor->add_option("--out", sass_.out, "Where disagreements go, if there are any")
      ->capture_default_str();
  CLI::Option* record =
      doctor->add_option("--record", sass_.record, "Keep the GPU's results in this file");
  AddNumber(doctor, "--record-share", sass_.record_share, {1e-6, 1.0},
            "The share of kernels that --record keeps, beside those that are miscompiled or "
            "disagree");
  doctor->add_option("--replay", sass_.replay, "Use a file of --record in the place of a GPU")
      ->excludes(record);
  const std::vector<CLI::Option*> options = doctor->get_options();
  for (CLI::Option* option : std::span(options).subspan(others)) option->needs(sass);
}

}  // namespace warpsmith::fuzz
