#include "routes/cuda/reproducer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "routes/cuda/compile.h"
#include "routes/cuda/print.h"
#include "runtime/compile/flags.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

constexpr const char* kNvccFile = "repro.cu";

// With no comments, and each directive that a module starts with on a line of its own.
std::string WithPlainLayout(const std::string& ptx) {
  std::string text;
  bool in_header = false;
  for (size_t at = 0; at < ptx.size();) {
    const std::string_view rest = std::string_view(ptx).substr(at);
    const auto end_of = [&](const char* mark) { return std::min(rest.find(mark, 1), rest.size()); };
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at += rest[1] == '/' ? end_of("\n") : std::min(rest.find("*/", 2), rest.size()) + 2;
      text += ' ';
      continue;
    }
    if (rest[0] == '.' && rest.size() > 1 && absl::ascii_isalpha(rest[1])) {
      const bool was_in_header = in_header;
      in_header = rest.starts_with(".version") || rest.starts_with(".target") ||
                  rest.starts_with(".address_size");
      if (in_header || was_in_header) text += '\n';
    }
    const size_t length = rest[0] == '"' ? end_of("\"") + 1 : 1;
    if (!in_header || rest[0] != '\n') text += rest.substr(0, length);
    at += length;
  }
  return text;
}

// nvcc passes asm to ptxas only from within a function, so the text closes that one first.
std::string AsmOf(const std::string& ptx) {
  std::vector<std::string> units;
  for (const std::string& line : Split(WithPlainLayout(ptx), '\n')) {
    const std::string code(absl::StripAsciiWhitespace(line));
    if (code.starts_with(".version") || units.empty()) units.emplace_back();
    // Debug sections come last, and they and the .loc lines would clash with nvcc's own.
    if (code.starts_with(".section")) break;
    const auto starts = [&](const char* word) { return code.starts_with(word); };
    if (std::ranges::any_of(
            std::array{".version", ".target", ".address_size", ".file", ".loc ", ".loc\t"},
            starts) ||
        (code.empty() && (units.back().empty() || units.back().ends_with("\n\n"))))
      continue;
    Append(units.back(), absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  std::erase(units, "");
  std::string text =
      "// The braces end the holder, so that ptxas gets the PTX between them as it is.\n";
  for (size_t i = 0; i < units.size(); ++i) {
    const bool alone = units.size() == 1;
    Append(text, alone ? "" : Cat("#if ", kUnitMacro, " == ", i + 1, "\n"),
           "__global__ void repro_holder", i + 1, "() { asm volatile(R\"ptx(ret; }\n\n",
           absl::StrReplaceAll(units[i], {{")ptx\"", ")ptx \""}}), ".entry repro_end", i + 1,
           "() {)ptx\"); }\n", alone ? "" : "#endif\n");
  }
  return text;
}

std::string DeviceCode(const std::string& source, const ir::Build& build) {
  return build.has_front_end() ? source : AsmOf(source);
}

// nvcc takes NVRTC's options, but for the target and the levels of ptxas.
std::vector<std::string> NvccOptions(const ir::Build& build) {
  std::vector<std::string> options = NvrtcOptions(build);
  const std::string target = Cat(build.arch.number, build.arch.suffix);
  options[0] =
      Cat("-gencode=arch=compute_", build.front_end_arch != 0 ? Cat(build.front_end_arch) : target,
          ",code=", build.Has(ir::BuildOption::kLto) ? "lto_" : "sm_", target);
  std::erase(options, "-dlto");
  // For PTX they go to ptxas alone, as the front end has only the holder to compile.
  if (!build.has_front_end()) options.resize(build.Allows(ir::BuildOption::kFmad) ? 1 : 2);
  for (const std::string& option : runtime::PtxasOptions(build)) {
    if (option.starts_with("-maxrregcount")) {
      options.push_back(option);
    } else if (option == "--compile-only") {
      if (!build.has_front_end()) options.emplace_back("-rdc=true");
    } else if (!option.starts_with("-arch") && !option.starts_with("--fmad") && option != "-O3" &&
               (!build.has_front_end() || build.level < ir::Level::kO3)) {
      options.push_back("-Xptxas=" + option);
    }
  }
  return options;
}

std::string CommandOf(const Reproduction& failure, const ir::Build& build, const std::string& code,
                      std::vector<std::string> more, const std::string& program) {
  std::vector<std::string> options = NvccOptions(build);
  // A fault of the front end is in the PTX, which any later GPU can then run too.
  if (failure.blames_front_end && build.arch.suffix.empty() && !build.links() &&
      build.front_end_arch == 0)
    options[0] = "-arch=" + build.arch.name();
  // With only PTX in the program, the driver's JIT makes the machine code.
  if (failure.toolchain.kind == runtime::Toolchain::kDriver && !build.links())
    options[0] = absl::StrReplaceAll(options[0], {{"code=sm_", "code=compute_"}});
  std::ranges::transform(more, std::back_inserter(options), ShellWord);
  const std::string nvcc = Cat("nvcc -w ", absl::StrJoin(options, " "), " ", kNvccFile);
  if (!build.links()) return Cat(nvcc, " -o ", program);
  const bool two_units = build.keeps_units_apart() && code.find(kUnitMacro) != std::string::npos;
  std::string command;
  std::string objects;
  for (int unit = 1; unit <= (two_units ? 2 : 1); ++unit) {
    Append(objects, " ", program, unit, ".o");
    Append(command, nvcc, two_units ? Cat(" -D", kUnitMacro, "=", unit) : "", " -c -o ", program,
           unit, ".o && ");
  }
  // With LTO the linker makes the code, and so takes the options too.
  std::string link = absl::StrReplaceAll(options[0], {{"lto_", "sm_"}});
  if (build.Has(ir::BuildOption::kLto))
    Append(link, " -dlto ", absl::StrJoin(std::span(options).subspan(1), " "));
  // It would drop a kernel that the host code does not name.
  return Cat(command, "nvcc ", link, " -Xnvlink=-ignore-host-info", objects, " -o ", program);
}

}  // namespace

std::string HeadingOf(const Reproduction& failure, const Reproducer& reproducer) {
  const auto line = [](const std::string& text) {
    return Cat("//", absl::StrReplaceAll(text, {{"\n", " "}, {"\r", " "}}),
               text.ends_with('\\') ? " ." : "", "\n");
  };
  return Cat(line(" " + failure.title), "//\n",
             line(failure.builds ? " Prints FAIL and exits 1:" : " The compiler fails:"),
             line("   " + reproducer.bad.both()),
             reproducer.good ? "// Prints PASS:\n" + line("   " + reproducer.good->both()) : "");
}

Reproducer NvccReproducer(const Reproduction& failure) {
  const ir::Build& bad = failure.bad;
  const std::string bad_code = DeviceCode(failure.source, bad);
  Reproducer reproducer{
      .language = "CUDA C++",
      .main_file = kNvccFile,
      .bad = {CommandOf(failure, bad, bad_code, failure.user_options, "bad"), "./bad"}};
  std::string code = bad_code;
  if (const std::optional<GoodBuild>& good = failure.good) {
    std::vector<std::string> options = failure.user_options;
    const std::string good_code =
        good->source.empty() ? bad_code : DeviceCode(good->source, good->build);
    if (!good->source.empty()) {
      options.emplace_back("-DWORKAROUND");
      code = Cat("#ifndef WORKAROUND\n", bad_code, "#else  // The same, but: ", good->change, "\n",
                 good_code, "#endif\n");
    }
    reproducer.good = {CommandOf(failure, good->build, good_code, options, "good"), "./good"};
  }
  std::string harness = HarnessOf(failure);
  if (code.find(kUnitMacro) != std::string::npos)
    harness = Cat("#if ", kUnitMacro, " != 2\n", harness, "#endif\n");
  reproducer.files[kNvccFile] =
      Cat(HeadingOf(failure, reproducer),
          // NVRTC knows these with no header.
          code.find("printf") != std::string::npos ? "\n#include <cstdio>" : "",
          code.find("assert(") != std::string::npos ? "\n#include <cassert>" : "", "\n", code, "\n",
          harness);
  return reproducer;
}

}  // namespace warpsmith::routes
