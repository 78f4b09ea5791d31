// The command line: each command's flags and help, and the function that it leads to.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "fuzz/cli/commands/commands.h"

namespace warpsmith::fuzz {

class Cli {
 public:
  Cli();

  // Gives the exit status.
  int Run(int argc, char** argv);

 private:
  using Command = std::function<absl::StatusOr<ExitStatus>()>;

  // cli.cc: what commands share.
  CLI::App* Add(const std::string& name, const std::string& purpose, const std::string& example,
                const Command& command, CLI::App* group = nullptr);
  CLI::App* AddGroup(const std::string& name, const std::string& purpose,
                     const std::string& example);
  static CLI::Option* AddRepeatable(CLI::App* command, const std::string& name,
                                    std::vector<std::string>& values, const std::string& help);
  static CLI::Validator Whole();
  void AddToolsetOptions(CLI::App* command);

  // campaign_flags.cc
  void AddFuzz();
  void AddStatus();
  void AddMerge();
  void AddBench();
  void AddBundle();
  void AddCaseOptions(CLI::App* command);
  absl::Status ApplyConfig(CLI::App& command) const;

  // kernel_flags.cc
  void AddGen();
  void AddKernelCommands();
  CLI::App* AddKernelCommand(const std::string& name, const std::string& purpose,
                             const std::string& example,
                             const std::function<absl::StatusOr<ExitStatus>(KernelFile&)>& action);
  void AddKernelOptions(CLI::App* command);

  // triage_flags.cc
  void AddFindingCommands();
  CLI::App* AddFindingCommand(const std::string& name, const std::string& purpose,
                              const std::string& example, const Command& action);
  void AddTargetCommands();
  CLI::App* AddTargetCommand(const std::string& name, const std::string& purpose,
                             const std::string& example,
                             const std::function<absl::StatusOr<ExitStatus>(const Target&)>& action,
                             CLI::App* group = nullptr);

  // conversion_flags.cc
  void AddEval();
  void AddSweep();

  // setup_flags.cc
  void AddToolchain();
  void AddDoctor();

  static constexpr const char* kIdHelp = "A finding's id, or the start of it";
  static constexpr const char* kFeaturesHelp =
      "Features that every kernel has: tensors, casts, tma, branches, cooperation, calls; no-tma "
      "and the "
      "like rule one out, and faults allows what is known to fault a GPU";

  CLI::App app_{"Warpsmith: a fuzzer for GPU code generation and number conversion", "warpsmith"};
  Command chosen_;
  ToolsetOptions toolset_;
  FuzzOptions fuzz_;
  GenOptions gen_;
  SweepOptions sweep_;
  KernelOptions kernel_;
  std::string folder_;
  std::vector<std::string> folders_;
  std::string config_;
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
};

}  // namespace warpsmith::fuzz
