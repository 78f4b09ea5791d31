#include "triage/export/harness.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr std::string_view kCommon = R"(#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// The kernel is looked up by name in the module that holds this one.
__global__ void repro_anchor() {}

namespace repro {

using Bytes = std::vector<unsigned char>;

void check(int error, const char* what) {
  if (error == 0) return;
  std::printf("cannot run the test: %s gave error %d\n", what, error);
  std::exit(2);
}

// Calls the driver with no need for -lcuda.
#define REPRO_NAME(name) #name
#define DRIVER(name, ...)                                                                    \
  check(reinterpret_cast<decltype(&name)>(                                                   \
            dlsym(dlopen("libcuda.so.1", RTLD_NOW), REPRO_NAME(name)))(__VA_ARGS__), #name)

Bytes from_hex(const std::string& digits) {
  Bytes bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes.push_back(std::strtoul(digits.substr(i, 2).c_str(), nullptr, 16));
  return bytes;
}

void* upload(const void* bytes, size_t size) {
  void* device = nullptr;
  check(cudaMalloc(&device, size + 1), "cudaMalloc");
  check(cudaMemcpy(device, bytes, size, cudaMemcpyHostToDevice), "cudaMemcpy");
  return device;
}
void* upload(const Bytes& bytes) { return upload(bytes.data(), bytes.size()); }

// Bits that are set in `open` may be anything, by the PTX ISA. Gives the number of wrong bytes.
int compare(const char* name, const void* device, const Bytes& expected, Bytes open = Bytes()) {
  Bytes actual(expected.size());
  open.resize(expected.size());
  check(cudaMemcpy(actual.data(), device, actual.size(), cudaMemcpyDeviceToHost), "cudaMemcpy");
  int wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (((actual[i] ^ expected[i]) & ~open[i] & 0xff) != 0 && ++wrong <= 16)
      std::printf("%s, byte %zu: expected %02x, got %02x\n", name, i, expected[i], actual[i]);
  }
  return wrong;
}
)";

constexpr std::string_view kNanCheck = R"(
// Any NaN will do.
int expect_nan(const char* name, const void* device, size_t byte, int size, unsigned long long infinity) {
  unsigned long long bits = 0;
  check(cudaMemcpy(&bits, static_cast<const char*>(device) + byte, size, cudaMemcpyDeviceToHost), "cudaMemcpy");
  if ((bits & ~(1ull << (8 * size - 1))) > infinity) return 0;
  std::printf("%s, byte %zu: expected a NaN, got %llx\n", name, byte, bits);
  return 1;
}
)";

constexpr std::string_view kPrintCheck = R"(
// Until finish(), what the kernel prints goes to a file.
struct Capture {
  Capture() { std::fflush(stdout); dup2(fileno(file), 1); }
  void stop() { std::fflush(stdout); dup2(terminal, 1); }
  // Threads print in any order, so the text may have to be sorted by its lines or its letters.
  Bytes finish(size_t size, bool sort_lines, bool sort_letters) {
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    stop();
    std::rewind(file);
    std::vector<std::string> lines(1);
    for (int c; (c = std::fgetc(file)) != EOF;) c == '\n' ? lines.push_back("") : lines.back().push_back(c);
    if (sort_lines) std::sort(lines.begin(), lines.end() - 1);
    std::string text = lines[0];
    for (size_t i = 1; i < lines.size(); ++i) text += "\n" + lines[i];
    if (sort_letters) std::sort(text.begin(), text.end());
    text.resize(size);
    return Bytes(text.begin(), text.end());
  }
  std::FILE* file = std::tmpfile();
  int terminal = dup(1);
};
)";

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

std::string MapCode(const TensorShape& shape, const std::string& map, const std::string& buffer) {
  std::vector<int64_t> pitches;
  for (int i = 1; i < shape.rank(); ++i) pitches.push_back(shape.pitch(i));
  pitches.push_back(0);
  const auto array = [](const char* type, const char* name, const auto& values) {
    return Cat("    const ", type, " ", name, "[] = {", absl::StrJoin(values, ", "), "};\n");
  };
  const DriverCodes codes = DriverCodesOf(shape);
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
std::string ArgumentCode(const Argument& argument, size_t number, const std::string& buffer) {
  const std::string name = Cat("argument", number);
  if (!argument.has_buffer()) return Cat("  Bytes ", name, " = ", BytesCode(argument.bytes), ";\n");
  std::string code = Cat("  void* ", buffer, " = upload(", BytesCode(argument.bytes), ");\n");
  const std::string map = Cat("map", number);
  if (argument.has_map()) code += MapCode(argument.tensor, map, buffer);
  if (argument.kind == Argument::kGlobalMap)
    Append(code, "  void* ", name, " = upload(&", map, ", sizeof ", map, ");\n");
  if (argument.kind == Argument::kModuleMap) {
    Append(code, "  CUdeviceptr ", name, ";\n  DRIVER(cuModuleGetGlobal, &", name,
           ", nullptr, module, \"", argument.symbol, "\");\n  DRIVER(cuMemcpyHtoD, ", name, ", &",
           map, ", sizeof ", map, ");\n");
  }
  return code;
}

std::string LaunchCode(const Launch& launch) {
  std::string code = Cat(
      "  cudaFunction_t anchor;\n"
      "  check(cudaGetFuncBySymbol(&anchor, (const void*)repro_anchor), \"cudaGetFuncBySymbol\");\n"
      "  CUmodule module;\n  CUfunction kernel;\n"
      "  DRIVER(cuFuncGetModule, &module, anchor);\n"
      "  DRIVER(cuModuleGetFunction, &kernel, module, \"",
      launch.kernel, "\");\n\n");
  std::vector<std::string> addresses;
  for (size_t i = 0, buffers = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    const std::string buffer = Cat("buffer", argument.has_buffer() ? buffers++ : 0);
    code += ArgumentCode(argument, i, buffer);
    if (argument.kind == Argument::kValue) addresses.push_back(Cat("argument", i, ".data()"));
    if (argument.kind == Argument::kBuffer) addresses.push_back("&" + buffer);
    if (argument.kind == Argument::kTensorMap) addresses.push_back(Cat("&map", i));
    if (argument.kind >= Argument::kGlobalMap) addresses.push_back(Cat("&argument", i));
  }
  std::vector<std::string> parameters;
  const std::vector<Field> fields = FieldsOf(launch);
  for (const Field& field : fields) {
    const bool is_struct = std::ranges::count(fields, field.parameter, &Field::parameter) > 1;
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
  if (Volume(launch.cluster) > 1) {
    Append(code, "  CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};\n",
           "  cluster.value.clusterDim = {", absl::StrJoin(launch.cluster, ", "),
           "};\n  config.attrs = &cluster;\n  config.numAttrs = 1;\n");
  }
  const bool prints = launch.printed_bytes > 0;
  return Cat(
      code, prints ? "  Capture capture;\n" : "",
      R"(  DRIVER(cuLaunchKernelEx, &config, kernel, parameters, nullptr);
  // A kernel that is built wrongly may never end. Only the end of the process stops it.
  cudaError_t state = cudaErrorNotReady;
  for (int ms = 0; ms < 3000 && (state = cudaStreamQuery(0)) == cudaErrorNotReady; ++ms) usleep(1000);
  if (state != cudaSuccess) {
)",
      prints ? "    capture.stop();\n" : "",
      R"(    std::printf("FAIL: %s\n", state == cudaErrorNotReady ? "the kernel does not end" : cudaGetErrorString(state));
    std::fflush(stdout);
    _exit(1);
  }

)");
}

// Declares a bufferN for each output that is no argument.
std::string OtherOutputsCode(const Launch& launch) {
  size_t number = launch.buffer_count();
  std::string code;
  for (const ModuleVariable& variable : launch.variables) {
    const std::string buffer = Cat("buffer", number++);
    Append(code, "  void* ", buffer, ";\n  DRIVER(cuModuleGetGlobal, (CUdeviceptr*)&", buffer,
           ", nullptr, module, \"", variable.name, "\");\n");
  }
  const auto is = [&](PrintOrder order) { return launch.print_order == order ? "true" : "false"; };
  if (launch.printed_bytes > 0)
    Append(code, "  void* buffer", number, " = upload(capture.finish(", launch.printed_bytes, ", ",
           is(PrintOrder::kAnyLines), ", ", is(PrintOrder::kAnyLetters), "));\n");
  return code;
}

std::string CheckCode(const std::string& name, const Cells& cells, size_t number) {
  constexpr size_t kMostNans = 256;
  const std::string names = Cat("\"", name, "\", buffer", number);
  Bytes open;
  std::vector<std::string> nans;
  for (const Cell& cell : cells) {
    if (cell.nan_tag != 0 && nans.size() < kMostNans) {
      const Type type = NanTagType(cell.nan_tag);
      nans.push_back(Cat("  wrong += expect_nan(", names, ", ", open.size(), ", ", SizeOf(type),
                         ", 0x", absl::Hex(Format(type).exponent_mask() << Info(type).padding),
                         ");\n"));
    }
    open.push_back(cell.open);
  }
  const bool all_known = std::ranges::count(open, 0) == std::ssize(open);
  return Cat("  wrong += compare(", names, ", ", BytesCode(BitsOf(cells)),
             all_known ? "" : ", " + BytesCode(open), ");\n", absl::StrJoin(nans, ""));
}

}  // namespace

std::string HarnessOf(const Subject& subject, const Verdict& verdict) {
  const size_t launch = verdict.launch;
  if (subject.launches.empty())
    return "#include <cstdio>\n\nint main() { std::puts(\"PASS: it builds\"); }\n";
  std::string checks;
  for (size_t i = 0; i < subject.expected[launch].size(); ++i)
    checks += CheckCode(subject.launches[launch].OutputName(i), subject.expected[launch][i], i);
  return Cat(
      "#include <unistd.h>\n", kCommon,
      checks.find("expect_nan") == std::string::npos ? "" : kNanCheck,
      subject.launches[launch].printed_bytes > 0 ? kPrintCheck : "", "\nint run() {\n",
      LaunchCode(subject.launches[launch]), OtherOutputsCode(subject.launches[launch]),
      "  int wrong = 0;\n", checks, "  return wrong;\n}\n\n}  // namespace repro\n\n",
      R"(int main() {
  cudaFuncAttributes attributes;
  if (const cudaError_t error = cudaFuncGetAttributes(&attributes, repro_anchor)) {
    std::printf(")",
      verdict.built ? "cannot run the test: " : "PASS: it builds. It did not run, as ",
      "it needs a GPU that runs its target (%s)\\n\", cudaGetErrorString(error));\n    return ",
      verdict.built ? 2 : 0, R"(;
  }
  // Some miscompiled kernels are right now and then.
  int wrong = 0;
  for (int attempt = 0; attempt < )",
      subject.launches[launch].fresh_module ? 1 : 20,
      R"( && wrong == 0; ++attempt) wrong = repro::run();
  std::puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong == 0 ? 0 : 1;
}
)");
}

}  // namespace warpsmith
