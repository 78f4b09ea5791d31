#include "triage/store/finding_details.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/launch/launch_text.h"
#include "ir/ws/ws_format.h"
#include "oracles/judge/compare.h"
#include "runtime/compile/flags.h"
#include "support/json.h"
#include "support/status_macros.h"
#include "support/text.h"
#include "triage/reduce/reduced_file.h"

namespace warpsmith::triage {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongValue, place, type, expected, actual)

namespace {

// In the order of RunResult::Outcome.
constexpr auto kLaunchEnds = std::to_array<std::string_view>({"ends", "faults", "never ends"});

Json JsonOfVersions(const std::vector<VersionResult>& versions) {
  Json list = Json::array();
  for (const VersionResult& result : versions) {
    list.push_back({{"toolchain", result.toolchain},
                    {"runs", result.runs},
                    {"failures", result.failures},
                    {"obstacle", result.obstacle},
                    {"shown_by", Name(result.shown_by)}});
  }
  return list;
}

// Release 1.0.0 says only of the whole finding what showed it.
std::vector<VersionResult> VersionsIn(const Json& json, ShownBy of_finding) {
  std::vector<VersionResult> versions;
  for (const Json& one : json.value("versions", Json::array())) {
    versions.push_back({one.at("toolchain"), one.at("runs"), one.at("failures"), one.at("obstacle"),
                        ParseShownBy(one.value("shown_by", "")).value_or(of_finding)});
  }
  return versions;
}

absl::StatusOr<ShownBy> ShownByIn(const Json& json, const Finding& finding) {
  if (json.contains("shown_by")) return ParseShownBy(json["shown_by"].get<std::string>());
  // Only its title tells a disputed refusal from a disputed result.
  if (finding.title.ends_with(" is refused")) return ShownBy::kCompiler;
  const ir::Arch arch =
      routes::ParseBuild(ir::BuildWords(finding.build)).value_or(ir::Build{}).arch;
  return ShownByOfOldRecord(
      finding.verdict,
      json.contains("gpu") &&
          runtime::DeviceInfo{.capability = json["gpu"].value("capability", arch.number)}.Runs(
              arch));
}

std::string GoodFile(const ir::Build& build) { return Cat("good", build.language->extension); }

bool Has16BitArithmetic(const ir::Program& program) {
  return ir::Any<ir::ApplyStmt>(program.body, [](const ir::ApplyStmt& apply) {
    return apply.op->group <= ir::Group::kBit && Bits(apply.op->result) == 16;
  });
}

bool RanOnGpu(const FindingDetails& details) {
  const std::optional<runtime::DeviceInfo>& gpu = details.environment.gpu;
  return gpu && gpu->Runs(details.reduced.test.build.arch) &&
         IsOneOf(details.finding.shown_by, {ShownBy::kHardware, ShownBy::kCompiler});
}

std::string ReplayCommand(const FindingDetails& details) {
  return Cat("warpsmith check ", details.case_file(), " --build ", ShellWord(details.build_words()),
             " --toolchain ", ShellWord(details.environment.toolchain.portable_selector()),
             " --on ", RanOnGpu(details) ? "gpu" : "cpu");
}

Json JsonOf(const FindingDetails& details, const ir::Launch& launch) {
  const auto& [finding, reduced, original, environment, explanation, kernel] = details;
  const ir::Build& build = reduced.test.build;
  Json json = {{"format_version", kFindingVersion},
               {"id", finding.id},
               {"verdict", finding.verdict.name()},
               {"title", finding.title},
               {"operations", finding.operations},
               {"detail", reduced.verdict.detail},
               {"agrees", reduced.verdict.agrees},
               {"build", finding.build},
               {"toolchain", environment.toolchain.name()},
               {"selector", environment.toolchain.portable_selector()},
               {"ptxas_options", runtime::PtxasOptions(build)},
               {"launch", LaunchFlags(launch)},
               {"input_set", reduced.verdict.launch + 1},
               {"replay", ReplayCommand(details)},
               {"pattern", explanation.pattern},
               {"levels", explanation.levels},
               {"values", nlohmann::json(explanation.values)},
               {"workarounds", explanation.workarounds},
               {"right_forms", explanation.right_forms},
               {"versions", JsonOfVersions(explanation.versions)},
               {"cause", reduced.verdict.cause},
               {"kernel", kLaunchEnds.at(reduced.verdict.outcome)},
               {"fails_on", explanation.targets.fails},
               {"passes_on", explanation.targets.passes}};
  json.update(routes::RouteOf(build).DescribeOptions(build));
  if (explanation.good) {
    json["good"] = {{"build", ToString(explanation.good->build)},
                    {"change", explanation.good->change}};
  }
  if (explanation.first_wrong) json["first_wrong"] = nlohmann::json(*explanation.first_wrong);
  PutConfirmation(details, json);
  return json;
}

absl::Status FillFromJson(const Json& json, const Path& folder, FindingDetails& details) {
  if (json.value("format_version", 0) > kFindingVersion)
    return BadInput("a later release wrote it; this one reads up to version ", kFindingVersion);
  oracles::Verdict& verdict = details.reduced.verdict;
  verdict.detail = json.value("detail", "");
  verdict.agrees = json.value("agrees", std::vector<std::string>{});
  verdict.shown_by = ReachOf(details.finding.shown_by);
  verdict.cause = json.value("cause", "");
  // Release 1.0.0 told a fault only by its having no wrong values.
  const bool has_values = Contains(verdict.detail, ": expected ") || !verdict.built;
  if (const auto* end =
          std::ranges::find(kLaunchEnds, json.value("kernel", has_values ? "ends" : "faults"));
      end != kLaunchEnds.end())
    verdict.outcome = static_cast<runtime::RunResult::Outcome>(end - kLaunchEnds.begin());
  verdict.launch =
      std::min(json.value("input_set", size_t{1}) - 1, details.reduced.test.inputs.size() - 1);
  runtime::Toolchain& toolchain = details.environment.toolchain;
  toolchain.version = json.value("toolchain", "");
  toolchain.selector = json.value("selector", toolchain.version);
  toolchain.is_stock = toolchain.selector == toolchain.version;
  if (!runtime::IsVersion(toolchain.version)) toolchain.label = toolchain.version;
  toolchain = WithKindOfItsName(std::move(toolchain));
  if (json.contains("gpu")) {
    const Json& gpu = json["gpu"];
    details.environment.gpu = {gpu.value("name", ""),
                               gpu.value("capability", details.reduced.test.build.arch.number),
                               gpu.value("driver", "")};
  }
  Explanation& explanation = details.explanation;
  explanation.pattern = json.value("pattern", "");
  explanation.levels = json.value("levels", "");
  explanation.right_forms = json.value("right_forms", std::vector<std::string>{});
  // Release 1.0.0 lists those among the workarounds, though they change the result.
  for (const std::string& advice : json.value("workarounds", std::vector<std::string>{})) {
    if (advice.starts_with("use ")) {
      explanation.right_forms.push_back(advice.substr(4));
    } else {
      explanation.workarounds.push_back(advice);
    }
  }
  nlohmann::json(json.value("values", Json::array())).get_to(explanation.values);
  explanation.versions = VersionsIn(json, details.finding.shown_by);
  explanation.targets = {json.value("fails_on", std::vector<std::string>{}),
                         json.value("passes_on", std::vector<std::string>{})};
  if (json.contains("first_wrong"))
    nlohmann::json(json["first_wrong"]).get_to(explanation.first_wrong.emplace());
  if (!json.contains("good")) return absl::OkStatus();
  routes::GoodBuild good{.change = json["good"].value("change", "")};
  ASSIGN_OR_RETURN(good.build, routes::ParseBuild(ir::BuildWords(json["good"].value("build", ""))));
  if (!good.change.empty()) {
    ASSIGN_OR_RETURN(good.source, ReadFile(folder / GoodFile(good.build)));
  }
  explanation.good = std::move(good);
  return absl::OkStatus();
}

}  // namespace

void FindingDetails::SumUp() {
  const Bisection versions = Bisect(explanation.versions);
  finding.title = explanation.title;
  finding.toolchain = environment.toolchain.name();
  finding.first_bad = versions.first_bad;
  finding.first_fixed = versions.first_fixed;
  finding.fails_on = explanation.targets.fails;
}

std::string FindingDetails::case_file() const {
  return Cat("case", kernel ? reduced.test.build.language->extension : ".ws");
}

std::string FindingDetails::build_words() const {
  // A user's file fuses unless it is told not to.
  const bool must_not_fuse = kernel && !reduced.test.build.Allows(ir::BuildOption::kFmad);
  return must_not_fuse ? Cat(finding.build, " ", ir::kNoFmad) : finding.build;
}

std::string FindingDetails::source() const {
  return kernel ? kernel->text : PrintBodies(reduced.test);
}

void PutConfirmation(const FindingDetails& details, Json& json) {
  const Finding& finding = details.finding;
  json.update({{"verdict", finding.verdict.name()},
               {"title", finding.title},
               {"detail", details.reduced.verdict.detail},
               {"replay", ReplayCommand(details)},
               {"shown_by", Name(finding.shown_by)},
               {"confirmation", Name(finding.confirmation)}});
  if (const std::optional<runtime::DeviceInfo>& gpu = details.environment.gpu)
    json["gpu"] = {{"name", gpu->name}, {"driver", gpu->driver}, {"capability", gpu->capability}};
}

std::string ShownByText(const FindingDetails& details) {
  const Finding& finding = details.finding;
  const std::optional<runtime::DeviceInfo>& device = details.environment.gpu;
  const std::string gpu = device ? "the " + device->name : "a GPU";
  if (finding.shown_by == ShownBy::kCompiler) return "the compiler itself";
  if (finding.shown_by == ShownBy::kHardware) {
    return Cat("hardware (", gpu, ")",
               finding.confirmation == Confirmation::kConfirmed ? ", which confirmed it" : "");
  }
  const std::string model = finding.shown_by == ShownBy::kInterpreter ? "only the SASS interpreter"
                                                                      : "only the PTX emulator";
  if (finding.confirmation == Confirmation::kContradicted)
    return Cat(model, "; ", gpu, " gets it right, so the fault is Warpsmith's");
  if (finding.confirmation == Confirmation::kInconclusive)
    return Cat(model, "; ", gpu, " got it right, which may have been luck");
  return Cat(model, "; no GPU has run it");
}

// The ISA lets 16-bit arithmetic keep extra bits, so only C++ or a later fix proves such a bug.
std::string CaveatOf(const FindingDetails& details) {
  const Failure& reduced = details.reduced;
  if (!Has16BitArithmetic(reduced.test.program) || reduced.test.build.has_front_end() ||
      reduced.verdict.kind != oracles::Verdict::kWrongCode || details.finding.from_cpp ||
      !details.finding.first_fixed.empty())
    return "";
  return "This has 16-bit integer arithmetic, which the PTX ISA calls machine-specific. Warpsmith "
         "takes it to\nwrap, as NVVM does. No C++ was found that reaches it, and no later ptxas "
         "that passes.\n";
}

std::string FirstWrongText(const oracles::WrongInstruction& wrong) {
  std::string text = Cat("The first wrong instruction is at ", wrong.place, ". In thread ",
                         wrong.thread, " it ", wrong.fault, ".\n");
  if (wrong.line != 0) Append(text, "  line ", wrong.line, ": ", wrong.ptx, "\n");
  Append(text, "  ", wrong.sass, "\n");
  for (const auto& [value, from] : wrong.operands)
    Append(text, "    reads ", value, from.empty() ? "" : ", from ", from, "\n");
  return text;
}

std::string SummaryOf(const FindingDetails& details) {
  const auto& [finding, reduced, original, environment, explanation, kernel] = details;
  const oracles::Verdict& verdict = reduced.verdict;
  std::string text = Cat(finding.title, "\n\n", details.source(), "\n", verdict.detail, "\n");
  for (const WrongValue& value : explanation.values)
    Append(text, "  ", value.place, ", ", value.type, ": expected ", value.expected, ", got ",
           value.actual, "\n");
  text += "\n";
  if (explanation.first_wrong) Append(text, FirstWrongText(*explanation.first_wrong), "\n");
  const auto line = [&](const char* name, const std::string& value) {
    if (!value.empty()) absl::StrAppendFormat(&text, "%-12s%s\n", name, value);
  };
  line("verdict:", finding.verdict.name());
  line("known as:", finding.known_as);
  line("build:", finding.build);
  line("levels:", explanation.levels);
  line("toolchain:", environment.toolchain.title());
  const char* model =
      finding.shown_by == ShownBy::kInterpreter ? "the SASS interpreter" : "the emulator";
  line("ran on:", RanOnGpu(details) && environment.gpu ? environment.gpu->name : model);
  if (finding.shown_by != ShownBy::kCompiler) line("shown by:", ShownByText(details));
  line("targets:", explanation.targets.text());
  line("right in:", absl::StrJoin(verdict.agrees, "; "));
  line("needs:", explanation.pattern);
  if (!explanation.versions.empty()) {
    if (!routes::RouteOf(reduced.test.build).traits.has_packages &&
        (finding.from_cpp || !details.kernel))
      line("plain C++:",
           finding.from_cpp ? "reaches it (from_cpp.cu)" : "none found that reaches it");
    line("versions:", Bisect(explanation.versions).text());
  }
  for (const VersionResult& result : explanation.versions)
    line("", Cat(result.toolchain, ": ", result.text()));
  for (const std::string& workaround : explanation.workarounds)
    line(&workaround == explanation.workarounds.data() ? "passes if:" : "", "you " + workaround);
  line("right with:", absl::StrJoin(explanation.right_forms, "; "));
  line("replay:", ReplayCommand(details));
  const std::string caveat = CaveatOf(details);
  return caveat.empty() ? text : Cat(text, "\n", caveat);
}

std::vector<std::string> ExampleFiles() {
  std::vector<std::string> names = {"summary.txt", "finding.json", "case.ws",    "original.ws",
                                    "inputs.txt",  "expected.txt", "actual.txt", "bad.sass",
                                    "good.sass",   "case.ptx",     "case.cu",    "original.ptx",
                                    "original.cu"};
  for (const routes::Route* route : routes::AllRoutes()) {
    for (const char* stem : {"kernel", "good"})
      names.push_back(Cat(stem, route->traits.language.extension));
  }
  return names;
}

absl::StatusOr<Files> FilesOf(const FindingDetails& details) {
  const oracles::Verdict& verdict = details.reduced.verdict;
  const Explanation& explanation = details.explanation;
  ASSIGN_OR_RETURN(
      const oracles::Subject subject,
      details.kernel ? details.kernel->subject : oracles::MakeSubject(details.reduced.test));
  // A kernel that breaks the compiler may have no launch.
  const bool is_launched = !subject.launches.empty();
  std::string expected;
  std::string actual;
  for (const oracles::Cells& cells :
       is_launched ? subject.expected[verdict.launch] : oracles::Buffers{})
    Append(expected, oracles::MaskedHex(cells, oracles::BitsOf(cells)), "\n");
  for (const Bytes& bytes : verdict.actual) Append(actual, ToHex(bytes), "\n");
  const ir::Launch launch = is_launched ? subject.launches[verdict.launch] : ir::Launch{};
  const ir::Build& build = details.reduced.test.build;
  Files files = {{"summary.txt", SummaryOf(details)},
                 {"finding.json", Dump(JsonOf(details, launch)) + "\n"},

                 {"kernel.ptx", verdict.ptx.empty() ? subject.ptx : verdict.ptx},
                 {"inputs.txt", absl::StrJoin(LaunchFlags(launch), " ") + "\n"},
                 {"expected.txt", expected},
                 {"actual.txt", actual.empty() ? verdict.detail + "\n" : actual},
                 {"bad.sass", explanation.bad_sass},
                 {"good.sass", explanation.good_sass}};
  if (const std::optional<UsersKernel>& kernel = details.kernel) {
    files[details.case_file()] = kernel->text;
    files["original" + kernel->original_extension] = kernel->original;
  } else {
    ir::Build in_cpp = build;
    in_cpp.language = &ir::kCudaLanguage;
    files["case.ws"] = Sealed(PrintCase(details.reduced.test), kReducedFile);
    files["original.ws"] = PrintCase(details.original);
    files["kernel.cu"] = routes::EmitModule(oracles::ProgramsOf(details.reduced.test), in_cpp);
  }
  if (build.has_front_end()) files[Cat("kernel", build.language->extension)] = subject.source;
  if (explanation.good) files[GoodFile(explanation.good->build)] = explanation.good->source;
  for (const std::string& name : ExampleFiles()) files.try_emplace(name);
  return files;
}

Files FilesOfCppCase(const ir::Case& test) {
  return {{kCppFiles[0], PrintCase(test)},
          {kCppFiles[1], routes::EmitModule(std::array{&test.program}, test.build)}};
}

absl::Status WriteVersions(const Path& folder, const std::vector<VersionResult>& versions) {
  ASSIGN_OR_RETURN(Json json, ReadFindingJson(folder));
  json["versions"] = JsonOfVersions(versions);
  return ReplaceFile(folder / "finding.json", Dump(json) + "\n");
}

absl::StatusOr<Json> ReadFindingJson(const Path& folder) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / "finding.json"));
  Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) return BadInput((folder / "finding.json").string(), " is no JSON object");
  return json;
}

absl::StatusOr<Finding> ReadFinding(const Path& campaign, const Path& folder) {
  ASSIGN_OR_RETURN(const Json json, ReadFindingJson(campaign / folder));
  Finding finding{.folder = folder, .from_cpp = IsFile(campaign / folder / kCppFiles[1])};
  try {
    finding.id = json.at("id");
    ASSIGN_OR_RETURN(finding.verdict,
                     oracles::VerdictClass::Parse(json.at("verdict").get<std::string>()));
    finding.title = json.value("title", finding.verdict.name());
    finding.build = json.value("build", "");
    finding.operations = json.value("operations", 0);
    finding.toolchain = json.value("toolchain", "");
    ASSIGN_OR_RETURN(finding.shown_by, ShownByIn(json, finding));
    ASSIGN_OR_RETURN(finding.confirmation,
                     ParseConfirmation(json.value("confirmation", "untried")));
    finding.fails_on = json.value("fails_on", std::vector<std::string>{});
    const Bisection found = Bisect(VersionsIn(json, finding.shown_by));
    finding.first_bad = found.first_bad;
    finding.first_fixed = found.first_fixed;
  } catch (const Json::exception& error) {
    return BadInput((campaign / folder / "finding.json").string(), " is damaged: ", error.what());
  }
  if (folder.stem() != finding.id)
    return BadInput((campaign / folder).string(), " is a copy of the finding ", finding.id);
  if (const auto test = routes::ParseCase(ReadFile(campaign / folder / "case.ws").value_or(""));
      test.ok())
    finding.form = absl::StrJoin(FormOf(test->program), " ");
  return finding;
}

absl::StatusOr<FindingDetails> ReadDetails(const Path& campaign, const Finding& finding) {
  const Path folder = campaign / finding.folder;
  FindingDetails details{finding};
  details.reduced = {{}, finding.verdict.verdict(), finding.toolchain};
  if (IsFile(folder / "case.ptx") || IsFile(folder / "case.cu")) {
    ASSIGN_OR_RETURN(details.reduced.test.build, routes::ParseBuild(ir::BuildWords(finding.build)));
    details.kernel.emplace();
    ASSIGN_OR_RETURN(details.kernel->text, ReadFile(folder / details.case_file()));
    // C++ that its front end fails on has none.
    details.reduced.verdict.ptx = ReadFile(folder / "kernel.ptx").value_or("");
  } else {
    ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / "case.ws"));
    absl::StatusOr<ir::Case> test = routes::ParseCase(text);
    RETURN_IF_ERROR(WithContext(test.status(), (folder / "case.ws").string()));
    details.reduced.test = *std::move(test);
    ASSIGN_OR_RETURN(details.reduced.verdict.ptx, ReadFile(folder / "kernel.ptx"));
  }
  ASSIGN_OR_RETURN(const Json json, ReadFindingJson(folder));
  try {
    RETURN_IF_ERROR(WithContext(FillFromJson(json, folder, details), folder.string()));
  } catch (const Json::exception& error) {
    return BadInput((folder / "finding.json").string(), " is damaged: ", error.what());
  }
  details.explanation.title = finding.title;
  details.explanation.bad_sass = ReadFile(folder / "bad.sass").value_or("");
  details.explanation.good_sass = ReadFile(folder / "good.sass").value_or("");
  return details;
}

}  // namespace warpsmith::triage
