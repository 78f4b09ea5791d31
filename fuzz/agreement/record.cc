#include "fuzz/agreement/record.h"

#include "absl/strings/str_format.h"
#include "ir/ws/ws_format.h"
#include "routes/print/launches.h"
#include "runtime/cubin/image.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::fuzz {
namespace {

// The rest of a cubin may hold the names of temporary files.
std::string HashOfCode(const std::string& cubin) {
  const absl::StatusOr<runtime::CubinImage> image = runtime::ReadImage(cubin);
  if (!image.ok()) return "";
  std::string code;
  for (const runtime::CubinImage::Section& section : image->sections) {
    if (section.kind == runtime::CubinImage::Section::kCode) code += section.bytes;
  }
  return absl::StrFormat("%016x", StableHash(code));
}

std::vector<Bytes> BuffersBefore(const ir::Launch& launch) {
  std::vector<Bytes> buffers;
  for (const ir::Argument& argument : launch.arguments) {
    if (argument.has_buffer()) buffers.push_back(argument.bytes);
  }
  return buffers;
}

absl::StatusOr<runtime::RunResult> RecordedResult(const Json& json, const ir::Launch& launch,
                                                  size_t outputs) {
  if (json.is_string()) return runtime::RunResult{runtime::RunResult::kFault, json};
  RETURN_IF_ERROR(Require(json.is_array() && json.size() == outputs,
                          "a record has not one entry for each buffer"));
  runtime::RunResult result{.buffers = BuffersBefore(launch)};
  result.buffers.resize(outputs);
  for (size_t i = 0; i < outputs; ++i) {
    if (json[i].is_null()) continue;
    std::optional<Bytes> bytes =
        json[i].is_string() ? FromHex(json[i].get<std::string>()) : std::nullopt;
    if (!bytes) return BadInput("a record has a buffer that is not hex");
    result.buffers[i] = *std::move(bytes);
  }
  return result;
}

bool IsRecord(const Json& json) {
  const auto has_text = [&](const char* key) {
    return json.contains(key) && json[key].is_string();
  };
  return json.is_object() && has_text("toolchain") && has_text("ws") && has_text("code") &&
         json.contains("gpu") && json["gpu"].is_array();
}

}  // namespace

absl::StatusOr<BuiltCase> BuiltCase::Make(const runtime::Compiler& compiler, ir::Case wanted) {
  BuiltCase one{std::move(wanted)};
  one.launches = routes::LaunchesOf(one.test, one.test.position);
  ASSIGN_OR_RETURN(one.expected, oracles::ExpectedResults(one.test));
  const std::string source = routes::EmitModule(oracles::ProgramsOf(one.test), one.test.build);
  ASSIGN_OR_RETURN(one.built, oracles::Compile(compiler, source, one.test.build));
  return one;
}

absl::StatusOr<Comparison> BuiltCase::Compare(runtime::Executor& interpreter,
                                              runtime::Executor& gpu) const {
  if (!built.compiled.ok()) return Comparison{Comparison::kNotBuilt, "it does not compile"};
  const BuiltKernel kernel{launches, expected};
  ASSIGN_OR_RETURN(std::vector<Comparison> all,
                   CompareModule(interpreter, gpu, built, {&kernel, 1}));
  return std::move(all[0]);
}

Json ResultsJson(std::span<const ir::Launch> launches,
                 std::span<const runtime::RunResult> results) {
  Json all = Json::array();
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].outcome != runtime::RunResult::kOk) {
      all.push_back(results[i].message);
      continue;
    }
    const std::vector<Bytes> before = BuffersBefore(launches[i]);
    Json& buffers = all.emplace_back(Json::array());
    for (const Bytes& bytes : results[i].buffers) {
      const bool is_unchanged = buffers.size() < before.size() && bytes == before[buffers.size()];
      buffers.push_back(is_unchanged ? Json() : Json(ToHex(bytes)));
    }
  }
  return all;
}

Json MakeRecord(const BuiltCase& one, const std::string& toolchain, const Comparison& comparison) {
  return {{"toolchain", toolchain},
          {"build", ToString(one.test.build)},
          {"agrees", comparison.kind < Comparison::kDisagrees},
          {"miscompiled", comparison.miscompiled},
          {"code", HashOfCode(one.built.compiled.output)},
          {"ws", ir::PrintCase(one.test)},
          {"gpu", ResultsJson(one.launches, comparison.gpu)}};
}

absl::StatusOr<Comparison> Replay(const Json& record, const runtime::Compiler& compiler,
                                  runtime::Executor& interpreter) {
  RETURN_IF_ERROR(Require(IsRecord(record), "it is no record of `doctor --sass`"));
  ASSIGN_OR_RETURN(ir::Case test, routes::ParseCase(record["ws"].get<std::string>()));
  ASSIGN_OR_RETURN(const BuiltCase one, BuiltCase::Make(compiler, std::move(test)));
  const std::string& cubin = one.built.compiled.output;
  if (!one.built.compiled.ok() || HashOfCode(cubin) != record["code"].get<std::string>())
    return Comparison{Comparison::kNotBuilt, "the machine code is not the one that the GPU ran"};
  RETURN_IF_ERROR(Require(record["gpu"].size() == one.launches.size(),
                          "a record has not one result for each input set"));
  std::vector<runtime::RunResult> gpu;
  for (size_t i = 0; i < one.launches.size(); ++i) {
    ASSIGN_OR_RETURN(gpu.emplace_back(),
                     RecordedResult(record["gpu"][i], one.launches[i], one.expected[i].size()));
  }
  ASSIGN_OR_RETURN(const std::vector<runtime::RunResult> interpreted,
                   interpreter.Run({one.built.ptx, cubin, one.launches}));
  if (std::optional<Comparison> unfit = Unfit(interpreted)) return *std::move(unfit);
  return CompareResults(one.launches, one.expected, interpreted, gpu);
}

absl::StatusOr<std::vector<Json>> ReadRecords(const Path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  std::vector<Json> records;
  int number = 0;
  for (const std::string& line : Split(text, '\n')) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (!IsRecord(records.emplace_back(Json::parse(line, nullptr, false))))
      return BadInput(file.string(), ", line ", number, ": it is no record of `doctor --sass`");
  }
  return records;
}

}  // namespace warpsmith::fuzz
