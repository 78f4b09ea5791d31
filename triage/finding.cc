#include "triage/finding.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/status_macros.h"
#include "ir/text.h"
#include "ir/ws_format.h"
#include "oracles/compare.h"
#include "runtime/launch_text.h"

namespace warpsmith {
namespace {

std::vector<std::string> Words(const Program& program) {
  std::vector<std::string> words;
  std::vector<std::string> accesses;
  ForEachStatement(program.body, [&](const Statement& statement) {
    if (statement.is_access()) {
      accesses.push_back(Cat(kStatementWords[statement.kind], ".b", 8 * statement.width));
    } else if (statement.kind == Statement::kRecast) {
      words.push_back(Cat("recast.b", Bits(program.Of(statement.target).type), ".b",
                          Bits(program.Of(statement.sources[0]).type)));
    } else if (statement.collective != nullptr) {
      words.push_back(statement.collective->name);
    } else if (statement.reduction != Reduction::kNone) {
      words.push_back(Cat(kStatementWords[statement.kind], ".", Name(statement.reduction)));
    } else if (statement.kind != Statement::kApply) {
      words.emplace_back(kStatementWords[statement.kind]);
    } else if (statement.op->mnemonic != "mov") {
      words.push_back(statement.op->name);
    }
  });
  return words.empty() ? accesses : words;
}

// The ISA lets 16-bit arithmetic keep extra bits, so only C++ or a later fix proves such a bug.
bool RestsOnSixteenBitWrapping(const Failure& reduced) {
  bool found = false;
  ForEachStatement(reduced.test.program.body, [&](const Statement& statement) {
    found = found || (statement.op != nullptr && statement.op->group <= Group::kBit &&
                      Bits(statement.op->result) == 16);
  });
  return found && reduced.test.build.route == Route::kPtx &&
         reduced.verdict.kind == Verdict::kWrongCode;
}

std::string ReplayCommand(const Failure& reduced, const Environment& environment) {
  const Toolchain& toolchain = environment.toolchain;
  return Cat(
      "warpsmith check case.ws --build ", ShellWord(ToString(reduced.test.build)), " --toolchain ",
      ShellWord(toolchain.kind == Toolchain::kNvidia ? toolchain.version : toolchain.selector),
      " --on ", environment.gpu && environment.gpu->Runs(reduced.test.build.arch) ? "gpu" : "cpu");
}

std::string Summary(const Finding& finding, const Failure& reduced,
                    const Environment& environment) {
  const Verdict& verdict = reduced.verdict;
  std::string text =
      Cat(finding.title, "\n\n", PrintBody(reduced.test.program), "\n", verdict.detail,
          "\n\nbuild:     ", finding.build, "\ntoolchain: ", environment.toolchain.title(),
          "\nran on:    ",
          environment.gpu && environment.gpu->Runs(reduced.test.build.arch) ? environment.gpu->name
                                                                            : "the emulator",
          "\n");
  if (!verdict.agrees.empty())
    Append(text, "right in:  ", absl::StrJoin(verdict.agrees, "; "), "\n");
  Append(text, "replay:    ", ReplayCommand(reduced, environment), "\n");
  if (RestsOnSixteenBitWrapping(reduced)) {
    text +=
        "\nThis has 16-bit integer arithmetic, which the PTX ISA calls machine-specific. Warpsmith "
        "takes it to\n"
        "wrap, as NVVM does. Before reporting it, see whether the cuda route fails too, or a later "
        "ptxas passes.\n";
  }
  return text;
}

std::string Json(const Finding& finding, const Failure& reduced, const Launch& launch,
                 const Environment& environment) {
  const Build& build = reduced.test.build;
  nlohmann::ordered_json json = {{"format_version", kFindingVersion},
                                 {"id", finding.id},
                                 {"verdict", finding.verdict},
                                 {"title", finding.title},
                                 {"operations", finding.operations},
                                 {"detail", reduced.verdict.detail},
                                 {"agrees", reduced.verdict.agrees},
                                 {"build", finding.build},
                                 {"toolchain", environment.toolchain.name()},
                                 {"ptxas_options", PtxasOptions(build)},
                                 {"launch", LaunchFlags(launch)},
                                 {"replay", ReplayCommand(reduced, environment)}};
  if (build.route == Route::kCuda) json["nvrtc_options"] = NvrtcOptions(build);
  if (environment.gpu)
    json["gpu"] = {{"name", environment.gpu->name}, {"driver", environment.gpu->driver}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

std::vector<std::string> FormOf(const Program& program) {
  std::vector<std::string> words = Words(program);
  std::ranges::sort(words);
  return words;
}

Finding Summarize(const Failure& reduced) {
  constexpr size_t kWordsInTitle = 6;
  const Verdict::Kind kind = reduced.verdict.kind;
  Finding finding{.verdict = reduced.verdict.name(),
                  .form = absl::StrJoin(FormOf(reduced.test.program), " "),
                  .build = ToString(reduced.test.build),
                  .operations = CountOperations(reduced.test.program),
                  .is_finding = kind != Verdict::kDisputed && kind != Verdict::kFlaky};
  finding.id = absl::StrFormat("%010x", StableHash(Cat(finding.verdict, ":", finding.form)) >> 24);
  std::vector<std::string> words = Words(reduced.test.program);
  if (words.size() > kWordsInTitle) {
    words.resize(kWordsInTitle);
    words.emplace_back("...");
  }
  finding.title = Cat(finding.verdict, ": ", absl::StrJoin(words, ", "));
  finding.folder = Cat(finding.is_finding ? "findings" : finding.verdict, "/", finding.id);
  return finding;
}

absl::Status WriteFindingFolder(const Path& campaign, const Failure& reduced, const Case& original,
                                const Environment& environment) {
  const Finding finding = Summarize(reduced);
  const Verdict& verdict = reduced.verdict;
  ASSIGN_OR_RETURN(const Subject subject, MakeSubject(reduced.test));
  std::string expected;
  std::string actual;
  for (const Cells& cells : subject.expected[verdict.launch])
    Append(expected, MaskedHex(cells, BitsOf(cells)), "\n");
  for (const Bytes& bytes : verdict.actual) Append(actual, ToHex(bytes), "\n");
  const Launch& launch = subject.launches[verdict.launch];
  const std::vector<std::pair<const char*, std::string>> files = {
      {"summary.txt", Summary(finding, reduced, environment)},
      {"finding.json", Json(finding, reduced, launch, environment)},
      {"case.ws", PrintCase(reduced.test)},
      {"original.ws", PrintCase(original)},
      {"kernel.cu", subject.cuda},
      {"kernel.ptx", verdict.ptx.empty() ? subject.ptx : verdict.ptx},
      {"inputs.txt", absl::StrJoin(LaunchFlags(launch), " ") + "\n"},
      {"expected.txt", expected},
      {"actual.txt", actual.empty() ? verdict.detail + "\n" : actual}};

  const Path draft = campaign / "draft";
  const Path folder = campaign / finding.folder;
  RETURN_IF_ERROR(MakeFolders(draft));
  RETURN_IF_ERROR(MakeFolders(folder.parent_path()));
  for (const auto& [name, content] : files) RETURN_IF_ERROR(WriteFile(draft / name, content));
  std::error_code error;
  std::filesystem::remove_all(folder,
                              error);  // Left by a run that died before it recorded the finding.
  std::filesystem::rename(draft, folder, error);
  return error
             ? absl::UnavailableError(Cat("cannot write ", folder.string(), ": ", error.message()))
             : absl::OkStatus();
}

}  // namespace warpsmith
