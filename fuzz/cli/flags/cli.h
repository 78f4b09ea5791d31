// The command line: each command's flags and help, and the function that it leads to.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "fuzz/cli/commands/commands.h"

namespace warpsmith::fuzz {

// Sets the options of `command` from a TOML file: the keys at its top, and those of a table with
// the command's name. The command line wins.
absl::Status ApplyConfig(const Path& file, CLI::App& command);

class Cli {
 public:
  Cli();

  // Gives the exit status.
  int Run(int argc, char** argv);

 private:
  using Command = std::function<CommandResult()>;

  // A name of two words, as "bundle run", is that of a command in a group. A group has no
  // `command`. `example` is what follows the name in an example of its use.
  CLI::App* Add(const std::string& name, const std::string& purpose, const std::string& example,
                const Command& command = nullptr);
  static CLI::Option* AddRepeatable(CLI::App* command, const std::string& name,
                                    std::vector<std::string>& values, const std::string& help);
  // Its help shows the range and the default.
  template <typename Number>
  static void AddNumber(CLI::App* command, const std::string& name, Number& value,
                        const CLI::Range& range, const std::string& help) {
    command->add_option(name, value, help)->check(range)->capture_default_str();
  }
  static void AddJobs(CLI::App* command, int& jobs);
  static CLI::Validator Whole();
  void AddToolsetOptions(CLI::App* command);
  // After AddToolsetOptions, whose --arch takes only one.
  void AllowSeveralTargets(CLI::App* command);
  void AddSetupCommands();
  void AddDoctor();

  // campaign_flags.cc
  void AddFuzzAndStatus();
  void AddMergeBundleAndBench();
  void AddCaseOptions(CLI::App* command);

  // kernel_flags.cc
  void AddKernelCommands();
  void AddKernelOptions(CLI::App* command);
  void AddExpectOption(CLI::App* command);
  void AddConversionCommands();

  // triage_flags.cc
  void AddFindingCommands();
  void AddTriage();
  void AddTargetCommands();

  static constexpr const char* kFeaturesHelp =
      "Features that every kernel has: tensors, casts, tma, branches, cooperation, calls; no-tma "
      "and the like rule one out, and faults allows what is known to fault a GPU";

  CLI::App app_{"Warpsmith: a fuzzer for GPU code generation and number conversion", "warpsmith"};
  Command chosen_;
  ToolsetOptions toolset_;
  FuzzOptions fuzz_;
  GenOptions gen_;
  SweepOptions sweep_;
  SassDoctorOptions sass_;
  KernelOptions kernel_;
  std::string folder_;
  std::vector<std::string> folders_;
  std::string config_;
  CheckOptions check_;
  ReduceOptions reduce_;
  ListOptions list_;
  CorpusOptions corpus_;
  std::string id_;
  std::string state_;
  std::string link_;
  std::string output_;
  int runs_ = 5;
  std::string version_;
  std::string fetcher_ = "auto";
  size_t input_set_ = 1;
  bool json_ = false;
  bool coverage_ = false;
  bool yield_ = false;
};

}  // namespace warpsmith::fuzz
