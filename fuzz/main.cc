// The command line.

#include <CLI/CLI.hpp>
#include <iostream>

#include "fuzz/commands.h"
#include "fuzz/config_file.h"
#include "fuzz/guidance/guide.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "runtime/janitor.h"
#include "runtime/workers.h"
#include "triage/finding.h"

namespace warpsmith {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(1);
    AddFuzz();
    AddBench();
    AddBundle();
    AddGen();
    AddKernelCommands();
    AddFindingCommands();
    AddTargetCommands();
    AddSweep();
    AddToolchain();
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
    lab_.worker = OwnBinary();
    // With no place for temporary files, a command that needs one says so.
    const absl::StatusOr<Janitor> janitor = Janitor::Start(lab_.worker);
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
                const Command& command, CLI::App* group = nullptr) {
    return (group != nullptr ? group : &app_)
        ->add_subcommand(name, purpose)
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
                  "A version such as 13.0, a toolkit folder, a ptxas, driver, a clang, or "
                  "'cmd:COMMAND {in} -o {out}'");
    command->add_option("--arch", lab_.arch,
                        "The target; by default the file's, the GPU's or sm_90a");
    command
        ->add_option("--compile-timeout", lab_.compile_seconds,
                     "CPU seconds before a compile counts as a hang")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
    command
        ->add_option("--compile-memory", lab_.compile_megabytes,
                     "MiB that a compile may take; past that its kernel is not judged")
        ->check(CLI::Range(16, 1 << 24))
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
            [this]() -> absl::StatusOr<ExitStatus> {
              RETURN_IF_ERROR(ApplyConfig(*app_.get_subcommand("fuzz")));
              return FuzzCommand(fuzz_, lab_, json_);
            });
    command->add_option(
        "--config", config_,
        "A TOML file of these options, as duration = \"8h\"; the command line wins");
    command->add_option("--out", fuzz_.out, "The campaign's folder")->capture_default_str();
    command->add_option("--duration", fuzz_.duration,
                        "How long this run lasts, as 90s, 5m or 8h; by default until Ctrl-C");
    command->add_option("--cases", fuzz_.cases, "Stop when the campaign has run this many")
        ->check(CLI::Range(int64_t{1}, INT64_MAX));
    command->add_option("--total", fuzz_.total,
                        "Stop when the campaign has run this long, with its earlier runs");
    command->add_option("--shard", fuzz_.shard,
                        "As 0/4: run one of four shares of the seed's cases, and of --cases");
    command->add_flag("--guided", fuzz_.guided,
                      "Start libFuzzer's guidance from the regression corpus");
    command
        ->add_option("--guided-share", fuzz_.guided_share,
                     "The share of cases that are mutants; 0 is blind. By default 0.75, and 0 with "
                     "--avoid known or none")
        ->check(CLI::Range(0.0, 1.0));
    command->add_option("--corpus", fuzz_.corpus,
                        "The regression corpus that guidance starts from, or none");
    AddCaseOptions(command);
    command
        ->add_option("--reduce-share", fuzz_.reduce_share,
                     "The most of the time that goes to triage, after the first two minutes")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    command
        ->add_option("--audit-share", fuzz_.audit_share,
                     "The share of attributed failures that are reduced all the same")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    command
        ->add_option("--avoid", fuzz_.avoid,
                     "Which bugs kernels are steered around: those of --known and those hit often, "
                     "only the former, or none")
        ->check(CLI::IsMember({"frequent", "known", "none"}))
        ->capture_default_str();
    command->add_flag("--fail-on-new", fuzz_.fail_on_new, "Exit 1 if this run finds something new");
    AddLabOptions(command);

    CLI::App* merge = Add("merge", "Join campaigns or shards, with one entry for each bug",
                          "merge night/shard-* -o night/merged",
                          [this] { return MergeCommand(folders_, output_, json_); });
    merge->add_option("DIR", folders_, "Their folders")->required();
    merge->add_option("-o,--output", output_, "A new folder, or that of an earlier merge")
        ->required();
    merge->add_flag("--json", json_, "Print JSON");
  }

  void AddBench() {
    CLI::App* command =
        Add("bench", "Hold a campaign's speed against that of only compiling",
            "bench --route ptx --known night", [this] { return BenchCommand(fuzz_, lab_, json_); });
    command
        ->add_option("--cases", fuzz_.cases, "For each route; by default about 20 seconds' worth")
        ->check(CLI::Range(1, 1'000'000));
    AddCaseOptions(command);
    AddLabOptions(command);
  }

  void AddBundle() {
    CLI::App* group = app_.add_subcommand("bundle", "Compile on one machine, and run on another")
                          ->require_subcommand(1)
                          ->footer("Example: warpsmith bundle write compiled --route cute");
    CLI::App* write = Add(
        "write", "Compile a blind campaign's cases, with no GPU",
        "bundle write compiled --route cute --cases 2048",
        [this] { return WriteBundleCommand(fuzz_, lab_, json_); }, group);
    write->add_option("BUNDLE", fuzz_.out, "A new folder, or one to go on with")->required();
    write->add_option("--cases", fuzz_.cases, "By default 4096")->check(CLI::Range(1, 100'000'000));
    AddCaseOptions(write);
    AddLabOptions(write);
    for (const char* unused : {"--on", "--baseline-share", "--kernel-timeout"})
      write->remove_option(write->get_option(unused));
    CLI::App* run = Add(
        "run", "Run a bundle, with no compiler, and record its verdicts",
        "bundle run compiled --out night",
        [this] { return RunBundleCommand(folder_, fuzz_, lab_, json_); }, group);
    run->add_option("BUNDLE", folder_)->required();
    run->add_option("--out", fuzz_.out, "The campaign's folder")->capture_default_str();
    run->add_option("--jobs", fuzz_.jobs, "By default one for each core")
        ->check(CLI::Range(1, 4096));
    AddLabOptions(run);
    run->remove_option(run->get_option("--arch"));
  }

  void AddCaseOptions(CLI::App* command) {
    command->add_option("--seed", fuzz_.seed, "By default a random one, and 1 for bench")
        ->check(Whole());
    command->add_option("--jobs", fuzz_.jobs, "By default one for each core")
        ->check(CLI::Range(1, 4096));
    AddRepeatable(command, "--route", fuzz_.routes, "cuda, ptx or cute; by default the first two")
        ->delimiter(',');
    AddRepeatable(command, "--features", fuzz_.features, kFeaturesHelp)->delimiter(',');
    command->add_option("--build", fuzz_.build,
                        "Options that every build has, as '-O3 -rdc'; by default they vary");
    command
        ->add_option("--baseline-share", fuzz_.baseline_share,
                     "The share of batches that are also built at -O0 and -G; 1 means all")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
    AddRepeatable(command, "--known", fuzz_.known,
                  "An earlier campaign or a corpus, whose bugs are avoided and are not new");
  }

  absl::Status ApplyConfig(CLI::App& command) const {
    if (config_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<ConfigEntry> entries,
                     ReadConfig(config_, command.get_name()));
    for (const auto& [flag, values, place] : entries) {
      CLI::Option* option = command.get_option_no_throw(flag);
      if (option == nullptr || flag == "--config" || flag == "--help")
        return BadInput(place, ": ", command.get_name(), " has no option ", Quoted(flag.substr(2)),
                        " that a file can set");
      if (option->count() > 0 || values.empty()) continue;
      try {
        option->add_result(values)->run_callback();
      } catch (const CLI::Error& error) {
        return BadInput(place, ": ", error.what());
      }
    }
    return absl::OkStatus();
  }

  void AddToolchain() {
    CLI::App* group = app_.add_subcommand("toolchain", "List and fetch NVIDIA's compilers")
                          ->require_subcommand(1)
                          ->footer("Example: warpsmith toolchain add 12.9");
    Add(
        "list", "List the toolchains that are installed", "toolchain list",
        [this] { return ListToolchainsCommand(lab_, json_); }, group)
        ->add_flag("--json", json_, "Print JSON");
    CLI::App* add = Add(
        "add", "Fetch NVIDIA's packages into the user cache", "toolchain add 12.9",
        [this] { return AddToolchainCommand(version_, fetcher_, json_); }, group);
    add->add_option("VERSION", version_,
                    "As 12.9, 13.2.51, newest, cute-4.6.2, cute-4.6.2-cu13 or cute-newest")
        ->required();
    add->add_option("--with", fetcher_, "auto tries pip, and then micromamba")
        ->check(CLI::IsMember({"auto", "pip", "micromamba"}))
        ->capture_default_str();
    add->add_flag("--json", json_, "Print JSON");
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
        ->check(CLI::IsMember({"ir", "ptx", "cuda", "cute"}))
        ->capture_default_str();
    command->add_option("--arch", lab_.arch, "The target; by default sm_90a");
    command->add_option("--build", gen_.build, "The build that it is for, as '-rdc --ftz=true'");
  }

  CLI::App* AddKernelCommand(const std::string& name, const std::string& purpose,
                             const std::string& example,
                             const std::function<absl::StatusOr<ExitStatus>(KernelFile&)>& action) {
    CLI::App* command =
        Add(name, purpose, example, [this, action, name]() -> absl::StatusOr<ExitStatus> {
          lab_.all_toolchains = name != "run";
          ASSIGN_OR_RETURN(KernelFile file, KernelFile::Load(kernel_, lab_));
          return action(file);
        });
    command->add_option("FILE", kernel_.file, "A .ws, .ptx or .cu file")->required();
    AddKernelOptions(command);
    return command;
  }

  void AddKernelOptions(CLI::App* command) {
    command->add_option("--build", kernel_.build,
                        "Use only this build, as 'cuda -O2 -maxrregcount=32'");
    command->add_option("--kernel", kernel_.launch.kernel, "Which kernel, if there are several");
    command->add_option("--grid", kernel_.launch.grid, "X[,Y,Z]");
    command->add_option("--block", kernel_.launch.block, "X[,Y,Z]");
    command->add_option("--cluster", kernel_.launch.cluster, "X[,Y,Z]");
    command->add_option("--shared", kernel_.launch.shared_bytes, "Bytes of dynamic shared memory");
    AddRepeatable(command, "--arg", kernel_.launch.arguments,
                  "One for each parameter, or none to have them guessed: zeros:BYTES, "
                  "random:BYTES, edges:TYPE:BYTES, small:TYPE:BYTES, hex:DIGITS, file:PATH, a "
                  "scalar as u32:7 or f32:1.5, struct:BUFFER, or "
                  "tensormap:TYPE:EXTENTS:BOX:BUFFER. After a +, the next field of a struct");
    AddRepeatable(command, "-I", kernel_.includes, "An include folder for a .cu file");
    AddRepeatable(command, "-D", kernel_.defines, "A macro for a .cu file");
    AddRepeatable(command, "--nvrtc-option", lab_.nvrtc_options,
                  "Any other option for NVRTC, as --nvrtc-option=-std=c++20");
    AddLabOptions(command);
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
    CLI::App* reduce =
        AddKernelCommand("reduce", "Shrink a failing kernel", "reduce original.ws -o small.ws",
                         [this](KernelFile& file) { return ReduceCommand(file, reduce_, json_); });
    reduce->add_option("-o,--output", reduce_.output, "Where to write it, in FILE's language")
        ->required();
    reduce->add_option("--duration", reduce_.duration,
                       "Stop with what it has by then, as 90s or 5m");
  }

  CLI::App* AddFindingCommand(const std::string& name, const std::string& purpose,
                              const std::string& example, const Command& action) {
    CLI::App* command = Add(name, purpose, example, action);
    command->add_option("DIR", folder_, "The campaign's folder")->required();
    command->add_flag("--json", json_, "Print JSON");
    return command;
  }

  void AddFindingCommands() {
    const auto is_state = CLI::IsMember(std::vector<std::string>(kStates.begin(), kStates.end()));
    CLI::App* list =
        AddFindingCommand("list", "List a campaign's findings, the most pressing first",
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
    mark->add_option("LINK,--link,--of", link_,
                     "The report's address, or the id that it duplicates");
    AddFindingCommand("report", "Write a campaign as one HTML page", "report night -o night.html",
                      [this] { return ReportCommand(folder_, output_, json_); })
        ->add_option("-o,--output", output_, "By default report.html in DIR");
  }

  CLI::App* AddTargetCommand(const std::string& name, const std::string& purpose,
                             const std::string& example,
                             const std::function<absl::StatusOr<ExitStatus>(const Target&)>& action,
                             CLI::App* group = nullptr) {
    CLI::App* command =
        Add(name, purpose, example, [this, action] { return action({kernel_, id_, lab_}); }, group);
    command
        ->add_option("DIR_OR_FILE", kernel_.file, "A campaign's folder, or a .ws, .ptx or .cu file")
        ->required();
    command->add_option("ID", id_, kIdHelp);
    AddKernelOptions(command);
    return command;
  }

  void AddTargetCommands() {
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
    CLI::App* group = app_.add_subcommand("corpus", "Keep and run a regression corpus")
                          ->require_subcommand(1)
                          ->footer("Example: warpsmith corpus run");
    CLI::App* add = AddTargetCommand(
        "add", "Make a finding or a kernel an entry", "corpus add night 9107d9",
        [this](const Target& target) { return CorpusAddCommand(target, corpus_, json_); }, group);
    add->add_option("-o,--corpus", corpus_.folder, "The corpus; by default ./seeds");
    add->add_option("--name", corpus_.name, "Of the file; by default from the title");
    add->add_option("--title", corpus_.title, "By default the finding's, or the file's name");
    CLI::App* run = Add(
        "run", "Run each entry, and exit 1 on a failure that is not known",
        "corpus run seeds --toolchain 13.0 --junit corpus.xml",
        [this] { return CorpusRunCommand(corpus_, lab_, json_); }, group);
    run->add_option("CORPUS", corpus_.folder,
                    "A folder or one entry; by default ./seeds, or else the corpus that ships");
    run->add_option("--junit", corpus_.junit, "Also write the results here, as JUnit XML");
    run->add_flag("--accept", corpus_.accept,
                  "Record in each entry which of these toolchains fail it");
    AddLabOptions(run);
  }

  static constexpr const char* kIdHelp = "A finding's id, or the start of it";
  static constexpr const char* kFeaturesHelp =
      "Features that every kernel has: tensors, casts, tma, branches, cooperation, calls; no-tma "
      "and the "
      "like rule one out, and faults allows what is known to fault a GPU";

  CLI::App app_{"Warpsmith: a fuzzer for GPU code generation and number conversion", "warpsmith"};
  Command chosen_;
  LabOptions lab_;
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

}  // namespace
}  // namespace warpsmith

int main(int argc, char** argv) {
  try {
    if (const std::optional<int> code = warpsmith::RunWorker(argc, argv)) return *code;
    if (argc > 1 && std::string_view(argv[1]) == "guide-worker")
      return warpsmith::RunGuideWorker({argv + 2, argv + argc});
    return warpsmith::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "warpsmith: " << error.what() << '\n';
    return warpsmith::kExitBadUsage;
  }
}
