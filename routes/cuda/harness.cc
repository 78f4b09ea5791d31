// The host code of a reproducer.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "ir/numeric/value.h"
#include "routes/cuda/harness.cu.h"
#include "routes/cuda/reproducer.h"
#include "routes/print/helpers.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

std::string BytesCode(const Bytes& bytes) {
  constexpr size_t kDigitsInLine = 96;
  if (bytes.size() > 16 && std::ranges::count(bytes, bytes[0]) == std::ssize(bytes))
    return Cat("Bytes(", bytes.size(), ", 0x", absl::Hex(bytes[0]), ")");
  const std::string digits = ToHex(bytes);
  if (digits.size() <= kDigitsInLine / 2) return Cat("from_hex(\"", digits, "\")");
  std::string code = "from_hex(";
  for (size_t at = 0; at < digits.size(); at += kDigitsInLine)
    Append(code, "\n      \"", digits.substr(at, kDigitsInLine), "\"");
  return code + ")";
}

std::string MapCode(const ir::TensorShape& shape, const std::string& map,
                    const std::string& buffer) {
  std::vector<int64_t> pitches;
  for (int i = 1; i < shape.rank(); ++i) pitches.push_back(shape.pitch(i));
  pitches.push_back(0);
  const auto array = [](const char* type, const char* name, const auto& values) {
    return Cat("    const ", type, " ", name, "[] = {", absl::StrJoin(values, ", "), "};\n");
  };
  const ir::DriverCodes codes = DriverCodesOf(shape);
  return Cat(
      "  alignas(64) CUtensorMap ", map, ";\n  {\n", array("cuuint64_t", "extents", shape.extents),
      array("cuuint64_t", "strides", pitches), array("cuuint32_t", "box", shape.box),
      array("cuuint32_t", "steps",
            shape.steps.empty() ? std::vector(shape.rank(), 1) : shape.steps),
      shape.im2col() ? array("int", "lower", shape.lower) + array("int", "upper", shape.upper) : "",
      "    DRIVER(cuTensorMapEncode", shape.im2col() ? "Im2col" : "Tiled", ", &", map,
      ", CUtensorMapDataType(", codes.type, "), ", shape.rank(), ", ", buffer,
      ", extents, strides,\n           ", shape.im2col() ? "lower, upper, box[0], box[1]" : "box",
      ", steps, CUtensorMapInterleave(", codes.interleave, "), CUtensorMapSwizzle(", codes.swizzle,
      "),\n           CUtensorMapL2promotion(", codes.promotion, "), CUtensorMapFloatOOBfill(",
      shape.nan_fill, "));\n  }\n");
}

// Declares argumentN, which is what the kernel is passed.
std::string ArgumentCode(const ir::Argument& argument, size_t number, const std::string& buffer) {
  const std::string name = Cat("argument", number);
  const auto in_module = [&](const std::string& bytes) {
    return Cat("  CUdeviceptr ", name, ";\n  DRIVER(cuModuleGetGlobal, &", name,
               ", nullptr, module, \"", argument.symbol, "\");\n  DRIVER(cuMemcpyHtoD, ", name,
               ", ", bytes, ");\n");
  };
  if (argument.kind == ir::Argument::kModuleData)
    return in_module(Cat(BytesCode(argument.bytes), ".data(), ", argument.bytes.size()));
  if (!argument.has_buffer()) return Cat("  Bytes ", name, " = ", BytesCode(argument.bytes), ";\n");
  std::string code = Cat("  void* ", buffer, " = upload(", BytesCode(argument.bytes), ");\n");
  const std::string map = Cat("map", number);
  if (argument.has_map()) code += MapCode(argument.tensor, map, buffer);
  if (argument.kind == ir::Argument::kGlobalMap)
    Append(code, "  void* ", name, " = upload(&", map, ", sizeof ", map, ");\n");
  if (argument.kind == ir::Argument::kModuleMap) code += in_module(Cat("&", map, ", sizeof ", map));
  if (argument.rows > 0)
    Append(code, "  make_table(", buffer, ", ", BytesCode(argument.Table(0)), ");\n");
  return code;
}

// Declares `config` and `parameters`.
std::string LaunchCode(const ir::Launch& launch) {
  std::string code;
  std::vector<std::string> addresses;
  for (size_t i = 0, buffers = 0; i < launch.arguments.size(); ++i) {
    const ir::Argument& argument = launch.arguments[i];
    const std::string buffer = Cat("buffer", argument.has_buffer() ? buffers++ : 0);
    code += ArgumentCode(argument, i, buffer);
    if (argument.kind == ir::Argument::kValue) addresses.push_back(Cat("argument", i, ".data()"));
    if (argument.kind == ir::Argument::kBuffer) addresses.push_back("&" + buffer);
    if (argument.kind == ir::Argument::kTensorMap) addresses.push_back(Cat("&map", i));
    if (argument.kind >= ir::Argument::kGlobalMap) addresses.push_back(Cat("&argument", i));
  }
  std::vector<std::string> parameters;
  const std::vector<ir::Field> fields = FieldsOf(launch);
  for (const ir::Field& field : fields) {
    const bool is_struct = std::ranges::count(fields, field.parameter, &ir::Field::parameter) > 1;
    const std::string name = Cat("struct", field.parameter);
    if (parameters.size() == field.parameter) {
      parameters.push_back(is_struct ? name : addresses[field.argument]);
      if (is_struct) Append(code, "  alignas(64) char ", name, "[32768] = {};\n");
    }
    if (is_struct)
      Append(code, "  std::memcpy(", name, " + ", field.offset, ", ", addresses[field.argument],
             ", ", field.size, ");\n");
  }
  parameters.emplace_back("nullptr");
  Append(code, "  void* parameters[] = {", absl::StrJoin(parameters, ", "), "};\n",
         "  CUlaunchConfig config = {", absl::StrJoin(launch.grid, ", "), ", ",
         absl::StrJoin(launch.block, ", "), ", ", launch.shared_bytes,
         "};  // Grid, block, shared bytes.\n");
  if (launch.shared_bytes > 0)
    code +=
        "  DRIVER(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "
        "config.sharedMemBytes);\n";
  if (ir::Volume(launch.cluster) > 1) {
    Append(code, "  CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};\n",
           "  cluster.value.clusterDim = {", absl::StrJoin(launch.cluster, ", "),
           "};\n  config.attrs = &cluster;\n  config.numAttrs = 1;\n");
  }
  if (launch.printed_bytes > 0) code += "  Capture capture;\n";
  return code;
}

// Declares a bufferN for each output that is no argument.
std::string OtherOutputsCode(const ir::Launch& launch) {
  size_t number = launch.buffer_count();
  std::string code;
  for (const ir::ModuleVariable& variable : launch.variables) {
    const std::string buffer = Cat("buffer", number++);
    Append(code, "  void* ", buffer, ";\n  DRIVER(cuModuleGetGlobal, (CUdeviceptr*)&", buffer,
           ", nullptr, module, \"", variable.name, "\");\n");
  }
  const auto is = [&](ir::PrintOrder order) {
    return launch.print_order == order ? "true" : "false";
  };
  if (launch.printed_bytes > 0)
    Append(code, "  void* buffer", number, " = upload(capture.finish(", launch.printed_bytes, ", ",
           is(ir::PrintOrder::kAnyLines), ", ", is(ir::PrintOrder::kAnyLetters), "));\n");
  return code;
}

std::string CheckCode(const std::string& name, const ExpectedOutput& expected, size_t number) {
  constexpr int kMostNans = 256;
  const std::string names = Cat("\"", name, "\", buffer", number);
  const bool all_known = std::ranges::count(expected.open, 0) == std::ssize(expected.open);
  std::string code = Cat("  wrong += compare(", names, ", ", BytesCode(expected.bytes),
                         all_known ? "" : ", " + BytesCode(expected.open), ");\n");
  int nans = 0;
  for (const auto& [byte, type] : expected.nans) {
    if (++nans > kMostNans) break;
    Append(code, "  wrong += expect_nan(", names, ", ", byte, ", ", SizeOf(type), ", 0x",
           absl::Hex(Format(type).exponent_mask() << Info(type).padding), ");\n");
  }
  return code;
}

}  // namespace

std::string HarnessOf(const Reproduction& failure, bool loads_cubin) {
  if (!failure.launch)
    return "#include <cstdio>\n\nint main() { std::puts(\"PASS: it builds\"); }\n";
  const ir::Launch& launch = *failure.launch;
  const std::string set_up = LaunchCode(launch);
  const std::string outputs = OtherOutputsCode(launch);
  std::string checks;
  for (size_t i = 0; i < failure.expected.size(); ++i)
    checks += CheckCode(launch.OutputName(i), failure.expected[i], i);
  const std::string no_gpu =
      Cat(failure.builds ? "cannot run the test: " : "PASS: it builds. It did not run, as ",
          "it needs a GPU that runs its target (%s)\\n");
  return absl::StrReplaceAll(
      HelpersOf(set_up + outputs + checks, embedded::harness_cu),
      {{"KERNEL_NAME", Cat("\"", launch.kernel, "\"")},
       {"FIND_MODULE", loads_cubin ? "DRIVER(cuModuleLoad, &module, CUBIN)"
                                   : "DRIVER(cuFuncGetModule, &module, anchor)"},
       {"  SET_UP_LAUNCH\n", set_up},
       {"    STOP_CAPTURE\n", launch.printed_bytes > 0 ? "    capture.stop();\n" : ""},
       {"  FIND_OTHER_OUTPUTS\n", outputs},
       {"  CHECK_OUTPUTS\n", checks},
       {"NO_GPU_MESSAGE", Cat("\"", no_gpu, "\"")},
       {"NO_GPU_STATUS", failure.builds ? "2" : "0"},
       {"ATTEMPTS", launch.fresh_module ? "1" : "20"}});
}

}  // namespace warpsmith::routes
