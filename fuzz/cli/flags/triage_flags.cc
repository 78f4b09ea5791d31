// The flags of the commands that work on findings and corpus entries.

#include "fuzz/cli/flags/cli.h"
#include "triage/store/finding.h"

namespace warpsmith::fuzz {

CLI::App* Cli::AddFindingCommand(const std::string& name, const std::string& purpose,
                                 const std::string& example, const Command& action) {
  CLI::App* command = Add(name, purpose, example, action);
  command->add_option("DIR", folder_, "The campaign's folder")->required();
  command->add_flag("--json", json_, "Print JSON");
  return command;
}

void Cli::AddFindingCommands() {
  const auto is_state =
      CLI::IsMember(std::vector<std::string>(triage::kStates.begin(), triage::kStates.end()));
  CLI::App* list = AddFindingCommand("list", "List a campaign's findings, the most pressing first",
                                     "list night --state new --verdict 'wrong code'",
                                     [this] { return ListCommand(folder_, list_, json_); });
  AddRepeatable(list, "--state", list_.states, "Only those in this state")
      ->delimiter(',')
      ->check(is_state);
  list->add_option("--verdict,--stage", list_.verdict,
                   "Only those with this in their verdict, as ptxas or crash");
  list->add_option("--match", list_.match, "Only those with this in their title or their ops");
  list->add_flag("--from-cpp", list_.from_cpp, "Only those that plain CUDA C++ reaches");
  list->add_flag("--unfixed", list_.unfixed, "Only those that no later version is known to fix");
  AddFindingCommand("show", "Print all that is known of a finding", "show night 9107d9",
                    [this] { return ShowCommand(folder_, id_, json_); })
      ->add_option("ID", id_, kIdHelp)
      ->required();
  CLI::App* mark = AddFindingCommand(
      "mark", "Set a finding's state", "mark night 9107d9 reported https://example.com/bugs/1",
      [this] { return MarkCommand(folder_, id_, state_, link_, json_); });
  mark->add_option("ID", id_, kIdHelp)->required();
  mark->add_option("STATE", state_)->required()->check(is_state);
  mark->add_option("LINK,--link,--of", link_, "The report's address, or the id that it duplicates");
  AddFindingCommand("report", "Write a campaign as one HTML page", "report night -o night.html",
                    [this] { return ReportCommand(folder_, output_, json_); })
      ->add_option("-o,--output", output_, "By default report.html in DIR");
}

CLI::App* Cli::AddTargetCommand(
    const std::string& name, const std::string& purpose, const std::string& example,
    const std::function<absl::StatusOr<ExitStatus>(const Target&)>& action, CLI::App* group) {
  CLI::App* command = Add(
      name, purpose, example, [this, action] { return action({kernel_, id_, toolset_}); }, group);
  command
      ->add_option("DIR_OR_FILE", kernel_.file, "A campaign's folder, or a .ws, .ptx or .cu file")
      ->required();
  command->add_option("ID", id_, kIdHelp);
  AddKernelOptions(command);
  return command;
}

void Cli::AddTargetCommands() {
  AddTargetCommand("bisect", "Find the first bad and the first fixed of the installed versions",
                   "bisect night 9107d9",
                   [this](const Target& target) { return BisectCommand(target, runs_, json_); })
      ->add_option("--runs", runs_, "How often each is run")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();
  AddTargetCommand("export", "Write a reproducer that needs only nvcc, and a report",
                   "export night 9107d9 -o bug",
                   [this](const Target& target) { return ExportCommand(target, output_, json_); })
      ->add_option("-o,--output", output_, "The folder to write in")
      ->required();
  CLI::App* group = AddGroup("corpus", "Keep and run a regression corpus", "corpus run");
  CLI::App* add = AddTargetCommand(
      "add", "Make a finding or a kernel an entry", "corpus add night 9107d9",
      [this](const Target& target) { return CorpusAddCommand(target, corpus_, json_); }, group);
  add->add_option("-o,--corpus", corpus_.folder, "The corpus; by default ./seeds");
  add->add_option("--name", corpus_.name, "Of the file; by default from the title");
  add->add_option("--title", corpus_.title, "By default the finding's, or the file's name");
  CLI::App* run = Add(
      "run", "Run each entry, and exit 1 on a failure that is not known",
      "corpus run seeds --toolchain 13.0 --junit corpus.xml",
      [this] { return CorpusRunCommand(corpus_, toolset_, json_); }, group);
  run->add_option("CORPUS", corpus_.folder,
                  "A folder or one entry; by default ./seeds, or else the corpus that ships");
  run->add_option("--junit", corpus_.junit, "Also write the results here, as JUnit XML");
  run->add_flag("--accept", corpus_.accept,
                "Record in each entry which of these toolchains fail it");
  AddToolsetOptions(run);
}

}  // namespace warpsmith::fuzz
