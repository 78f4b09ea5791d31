#include "fuzz/check/kernel_source.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "ir/launch/launch_text.h"
#include "ir/target/build.h"
#include "support/scanner.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

constexpr std::string_view kLaunchMark = "// launch:";

absl::StatusOr<LaunchOptions> ParseLaunchWords(const std::vector<std::string>& words) {
  LaunchOptions options;
  const std::map<std::string, std::string*> flags = {{"--kernel", &options.kernel},
                                                     {"--grid", &options.grid},
                                                     {"--block", &options.block},
                                                     {"--cluster", &options.cluster},
                                                     {"--shared", &options.shared_bytes}};
  for (size_t i = 0; i < words.size(); i += 2) {
    if (i + 1 == words.size() || (words[i] != "--arg" && !flags.contains(words[i])))
      return BadInput("expected a launch flag and its value, found ", Quoted(words[i]));
    // A file from elsewhere has no business with the user's files.
    if (words[i + 1].find("file:") != std::string::npos)
      return BadInput("file: works only on the command line");
    (words[i] == "--arg" ? options.arguments.emplace_back() : *flags.at(words[i])) = words[i + 1];
  }
  return options;
}

}  // namespace

absl::StatusOr<std::string> ReadSource(const Path& path) {
  ASSIGN_OR_RETURN(const std::string content, ReadFile(path, kMaxSourceBytes));
  // PTX that was dumped from memory often still has its terminator.
  const std::string_view text =
      WithoutByteOrderMark(std::string_view(content).substr(0, content.find_last_not_of('\0') + 1));
  std::string clean;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0')
      return BadInput("line ", std::ranges::count(clean, '\n') + 1,
                      ": this is a binary or UTF-16 file; save it as UTF-8 text");
    if (text.substr(i).starts_with("\xc2\xa0")) {
      clean += ' ';
      ++i;
    } else if (!text.substr(i).starts_with("\r\n")) {
      clean += text[i] == '\r' ? '\n' : text[i];
    }
  }
  if (absl::StripAsciiWhitespace(clean).empty()) return BadInput("line 1: the file is empty");
  return clean;
}

absl::StatusOr<LaunchOptions> WithLaunchComment(LaunchOptions given, const std::string& text) {
  const std::string_view head = std::string_view(text).substr(0, Scanner(text, "").offset());
  const size_t mark = head.find(kLaunchMark);
  if (!given.arguments.empty() || mark == std::string_view::npos) return given;
  const std::string_view rest = head.substr(mark + kLaunchMark.size());
  const std::vector<std::string> words = ir::BuildWords(rest.substr(0, rest.find('\n')));
  if (words.empty() || !words[0].starts_with("--")) return given;  // It is prose.
  absl::StatusOr<LaunchOptions> written = ParseLaunchWords(words);
  RETURN_IF_ERROR(WithContext(written.status(),
                              Cat("line ", std::ranges::count(head.substr(0, mark), '\n') + 1)));
  if (!given.kernel.empty() && !written->kernel.empty() && given.kernel != written->kernel)
    return given;
  for (const auto flag : {&LaunchOptions::kernel, &LaunchOptions::grid, &LaunchOptions::block,
                          &LaunchOptions::cluster, &LaunchOptions::shared_bytes}) {
    if (!(given.*flag).empty()) (*written).*flag = given.*flag;
  }
  return written;
}

std::string LaunchComment(const ir::Launch& launch) {
  return Cat(kLaunchMark, " ", absl::StrJoin(LaunchFlags(launch), " "), "\n");
}

absl::StatusOr<oracles::Geometry> ParseGeometry(const LaunchOptions& options) {
  oracles::Geometry geometry;
  for (const auto& [flag, text, dim] : {std::tuple("--grid", &options.grid, &geometry.grid),
                                        {"--block", &options.block, &geometry.block},
                                        {"--cluster", &options.cluster, &geometry.cluster}}) {
    if (text->empty()) continue;
    const absl::StatusOr<ir::Dim3> parsed = ir::ParseDim3(*text);
    RETURN_IF_ERROR(WithContext(parsed.status(), flag));
    *dim = *parsed;
  }
  if (options.shared_bytes.empty()) return geometry;
  const uint64_t bytes = ParseUnsigned(options.shared_bytes).value_or(UINT64_MAX);
  if (bytes > 1 << 20) return BadInput("--shared is a number of bytes, up to 1048576");
  geometry.shared_bytes = bytes;
  return geometry;
}

absl::StatusOr<ir::Launch> ParseLaunch(const LaunchOptions& options, const ptx::Function& kernel) {
  ASSIGN_OR_RETURN(const oracles::Geometry geometry, ParseGeometry(options));
  const ir::Dim3 cluster = geometry.cluster.value_or(ir::ToDim3(kernel.required_cluster));
  ir::Launch launch{kernel.name, geometry.grid.value_or(cluster),
                    geometry.block.value_or(ir::ToDim3(kernel.required_threads)), cluster,
                    geometry.shared_bytes.value_or(0)};
  for (const std::string& text : options.arguments) {
    absl::StatusOr<ir::Argument> argument = ir::ParseArgument(text, launch.arguments.size());
    RETURN_IF_ERROR(WithContext(argument.status(), "--arg " + Quoted(text)));
    launch.arguments.push_back(*std::move(argument));
  }
  return launch;
}

std::string LaunchText(const ir::Launch& launch) {
  return absl::StrJoin(LaunchFlags(launch), " ", [](std::string* out, const std::string& word) {
    out->append(ShellWord(word));
  });
}

}  // namespace warpsmith::fuzz
