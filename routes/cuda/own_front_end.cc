// The reproducer of a kernel that clang or a command of the user's compiled.

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "routes/cuda/compile.h"
#include "routes/cuda/print.h"
#include "routes/cuda/reproducer.h"
#include "runtime/compile/flags.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

constexpr const char* kHostFile = "repro.cu";

std::string ShellText(const std::vector<std::string>& words) {
  return absl::StrJoin(
      words, " ", [](std::string* text, const std::string& word) { *text += ShellWord(word); });
}

std::string FrontEndText(const Reproduction& failure, const ir::Build& build,
                         const std::string& source, const std::string& ptx) {
  std::vector<std::string> command = OwnFrontEndCommand(failure.toolchain, build, source, ptx);
  Extend(command, failure.user_options);
  // The toolkit is the one whose ptxas is on the reader's path.
  return ShellText(command) +
         (failure.toolchain.kind == runtime::Toolchain::kClang
              ? R"( -w --cuda-path="$CUDA" -I"$CUDA/include" -I"$CUDA/include/cccl")"
              : "");
}

// The front end makes PTX, ptxas a cubin, and nvcc only the program that loads that.
Reproducer::Commands CommandsOf(const Reproduction& failure, const ir::Build& build,
                                const std::string& file, const std::string& source,
                                const std::string& program) {
  std::vector<std::string> steps;
  if (failure.toolchain.kind == runtime::Toolchain::kClang)
    steps.emplace_back(R"sh(CUDA="$(dirname "$(command -v ptxas)")/..")sh");
  const bool two_units = build.keeps_units_apart() && Contains(source, kUnitMacro);
  std::string objects;
  for (int unit = 1; unit <= (two_units ? 2 : 1); ++unit) {
    const std::string stem = two_units ? Cat(program, unit) : program;
    const std::string object = stem + (build.links() ? ".o" : ".cubin");
    steps.push_back(FrontEndText(failure, build, file, stem + ".ptx") +
                    (two_units ? Cat(" -D", kUnitMacro, "=", unit) : ""));
    steps.push_back(
        Cat("ptxas ", ShellText(runtime::PtxasOptions(build)), " ", stem, ".ptx -o ", object));
    Append(objects, " ", object);
  }
  if (build.links())
    steps.push_back(Cat("nvlink -arch=", build.arch.name(), objects, " -o ", program, ".cubin"));
  steps.push_back(Cat("nvcc -w -arch=", build.arch.name(), " -DCUBIN=",
                      ShellWord(Cat("\"", program, ".cubin\"")), " ", kHostFile, " -o ", program));
  return {absl::StrJoin(steps, " && "), "./" + program};
}

}  // namespace

Reproducer OwnFrontEndReproducer(const Reproduction& failure) {
  Reproducer reproducer{
      .language = "CUDA C++",
      .main_file = "kernel.cu",
      .files = {{"kernel.cu", failure.source}},
      .bad = CommandsOf(failure, failure.bad, "kernel.cu", failure.source, "bad")};
  if (const std::optional<GoodBuild>& good = failure.good; good && good->build.has_front_end()) {
    const bool differs = !good->source.empty();
    if (differs) reproducer.files["good.cu"] = good->source;
    reproducer.good = CommandsOf(failure, good->build, differs ? "good.cu" : "kernel.cu",
                                 differs ? good->source : failure.source, "good");
  }
  for (const char* header : kHeadersThatClangWants) {
    if (failure.toolchain.kind == runtime::Toolchain::kClang)
      reproducer.files[header] =
          "// clang includes this for every file, and some toolkits lack it.\n";
  }
  reproducer.files[kHostFile] =
      HeadingOf(failure, reproducer) + "\n" + HarnessOf(failure, /*loads_cubin=*/true);
  return reproducer;
}

}  // namespace warpsmith::routes
