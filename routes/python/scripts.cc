#include "routes/python/scripts.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "routes/print/helpers.h"
#include "routes/python/gpu.py.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

std::string TensorMapOf(const ir::TensorShape& shape, const std::string& address) {
  std::vector<int64_t> pitches;
  std::vector<int> steps;
  for (int i = 0; i < shape.rank(); ++i) {
    if (i > 0) pitches.push_back(shape.pitch(i));
    steps.push_back(shape.step(i));
  }
  const ir::DriverCodes codes = DriverCodesOf(shape);
  return Cat("gpu.tensor_map(", address, ", ", codes.type, ", [",
             absl::StrJoin(shape.extents, ", "), "], [", absl::StrJoin(pitches, ", "), "], [",
             absl::StrJoin(shape.box, ", "), "], [", absl::StrJoin(steps, ", "), "], ",
             codes.interleave, ", ", codes.swizzle, ", ", codes.promotion, ", ", shape.nan_fill,
             ")");
}

// An expression that Python's bytes() takes.
std::string ValueOf(const ir::Argument& argument, const std::string& buffer) {
  if (!argument.has_buffer()) return Cat("bytes.fromhex(\"", ToHex(argument.bytes), "\")");
  if (!argument.has_map()) return buffer;
  const std::string map = TensorMapOf(argument.tensor, buffer);
  return argument.kind == ir::Argument::kGlobalMap ? Cat("gpu.upload(", map, ".hex())") : map;
}

std::string UploadOf(const ir::Argument& argument, const std::string& buffer) {
  std::string text = Cat(buffer, " = gpu.upload(\"", ToHex(argument.bytes), "\")\n");
  if (argument.rows == 0) return text;
  Append(text, "gpu.point_to_rows(", buffer);
  const Bytes table = argument.Table(0);
  for (size_t at = 0; at < table.size(); at += 8)
    Append(text, ", ", ReadLittleEndian(std::span(table).subspan(at, 8)));
  return text + ")\n";
}

}  // namespace

std::string RunAndCheck(const Reproduction& failure, const std::string& call,
                        const std::string& ending) {
  if (!failure.builds || !failure.launch) return "";
  const std::vector<ir::Argument>& arguments = failure.launch->arguments;
  std::string text = "gpu = Gpu()\n";
  std::string checks;
  std::vector<std::string> buffers(arguments.size());
  for (size_t i = 0, count = 0; i < arguments.size(); ++i) {
    if (!arguments[i].has_buffer()) continue;
    const ExpectedOutput& output = failure.expected[count];
    buffers[i] = Cat("buffer", count++);
    text += UploadOf(arguments[i], buffers[i]);
    if (count == 1 || output.is_written)
      Append(checks, "gpu.expect(", buffers[i], ", \"", output.Digits(), "\")\n");
  }
  std::vector<std::string> passed;
  for (const ir::Field& field : FieldsOf(*failure.launch)) {
    const std::string value = ValueOf(arguments[field.argument], buffers[field.argument]);
    if (field.parameter == passed.size()) {
      passed.push_back(value);
    } else {
      passed.back() =
          Cat("bytes(", passed.back(), ").ljust(", field.offset, ") + bytes(", value, ")");
    }
  }
  return Cat(text, call, passed.empty() ? "" : ", ", absl::StrJoin(passed, ", "), ending, ")\n",
             checks);
}

std::string GpuClassFor(const std::string& lines) { return HelpersOf(lines, embedded::gpu_py); }

std::string HeadingOf(const Reproduction& failure, const std::string& outcome) {
  return Cat("# ", absl::StrReplaceAll(failure.title, {{"\n", " "}, {"\r", " "}}), "\n#\n# ",
             outcome, "\n\n");
}

Reproducer PythonReproducer(const Reproduction& failure, const ScriptWriter& script) {
  const ir::Language* language = failure.bad.language;
  Reproducer reproducer{.language = std::string(language->title),
                        .main_file = "repro.py",
                        .bad = {"python3 repro.py"}};
  reproducer.files["repro.py"] =
      script(failure, failure.builds ? "Prints FAIL and exits 1." : "The compile fails.",
             failure.source, failure.bad);
  if (const std::optional<GoodBuild>& good = failure.good;
      good && good->build.language == language) {
    reproducer.good = Reproducer::Commands{"python3 good.py"};
    reproducer.files["good.py"] =
        script(failure,
               Cat("Prints PASS. It differs in ",
                   good->change.empty() ? "its options" : "this: " + good->change, "."),
               good->source.empty() ? failure.source : good->source, good->build);
  }
  return reproducer;
}

}  // namespace warpsmith::routes
