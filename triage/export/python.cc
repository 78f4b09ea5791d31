#include "triage/export/python.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "oracles/judge/compare.h"
#include "routes/print/helpers.h"
#include "runtime/compile/flags.h"
#include "support/text.h"

namespace warpsmith {
namespace {

constexpr auto kHelpers = std::to_array<Helper>({
    {"checked(", R"py(

def checked(result):
    if result[0] != cuda.CUresult.CUDA_SUCCESS:
        sys.exit(f"FAIL: {result[0]}")
    return result[-1]
)py"},
    {"upload(", R"py(

def upload(digits):
    data = bytes.fromhex(digits)
    address = checked(cuda.cuMemAlloc(len(data)))
    checked(cuda.cuMemcpyHtoD(address, data, len(data)))
    return int(address)
)py"},
    {"descriptor(", R"py(

def descriptor(address, element, extents, pitches, box, swizzle):
    made = checked(cuda.cuTensorMapEncodeTiled(
        cuda.CUtensorMapDataType(element), len(box), address,
        [cuda.cuuint64_t(x) for x in extents], [cuda.cuuint64_t(x) for x in pitches or [0]],
        [cuda.cuuint32_t(x) for x in box], [cuda.cuuint32_t(1) for _ in box],
        cuda.CUtensorMapInterleave(0), cuda.CUtensorMapSwizzle(swizzle),
        cuda.CUtensorMapL2promotion(0), cuda.CUtensorMapFloatOOBfill(0)))
    return upload(ctypes.string_at(made.getPtr(), 128).hex())
)py"},
    {"expect(", R"py(

def expect(address, digits):
    """A byte that the PTX ISA leaves open is ??."""
    data = bytearray(len(digits) // 2)
    checked(cuda.cuMemcpyDtoH(data, address, len(data)))
    for i, byte in enumerate(data):
        if digits[2 * i : 2 * i + 2] not in ("??", f"{byte:02x}"):
            sys.exit(f"FAIL: byte {i} is {byte:02x}, not {digits[2 * i : 2 * i + 2]}")
)py"},
    {"start_gpu(", R"py(

def start_gpu():
    try:
        started = cuda.cuInit(0)[0] == cuda.CUresult.CUDA_SUCCESS
    except Exception:  # There is no driver.
        started = False
    if not started:
        print("it compiles, and running it needs a GPU")
        sys.exit(2)
    checked(cuda.cuCtxSetCurrent(checked(cuda.cuDevicePrimaryCtxRetain(checked(cuda.cuDeviceGet(0))))))
)py"},
});

std::string List(const std::vector<int64_t>& numbers) {
  return Cat("[", absl::StrJoin(numbers, ", "), "]");
}

std::string DescriptorOf(const TensorShape& shape, const std::string& address) {
  std::vector<int64_t> pitches;
  for (int i = 1; i < shape.rank(); ++i) pitches.push_back(shape.pitch(i));
  const DriverCodes codes = DriverCodesOf(shape);
  return Cat("descriptor(", address, ", ", codes.type, ", ",
             List({shape.extents.begin(), shape.extents.end()}), ", ", List(pitches), ", ",
             List({shape.box.begin(), shape.box.end()}), ", ", codes.swizzle, ")");
}

// The body of main from the launch on. For a map by value, the DSL makes its own descriptor.
std::string RunOf(const Launch& launch, const Buffers& expected) {
  std::string text;
  std::string checks;
  std::vector<std::string> passed;
  size_t buffers = 0;
  for (const Argument& argument : launch.arguments) {
    if (!argument.has_buffer()) {
      passed.push_back(Cat("Uint", 8 * argument.bytes.size(), "(0x",
                           absl::Hex(ReadLittleEndian(argument.bytes)), ")"));
      continue;
    }
    const Cells& cells = expected[buffers];
    const std::string name = Cat("buffer", buffers++);
    Append(text, "    ", name, " = upload(\"", ToHex(argument.bytes), "\")\n");
    passed.push_back(Cat(
        "pointer(",
        argument.kind == Argument::kGlobalMap ? DescriptorOf(argument.tensor, name) : name, ")"));
    if (buffers == 1 ||
        std::ranges::any_of(cells, [](const Cell& cell) -> bool { return cell.stored; }))
      Append(checks, "    expect(", name, ", \"", MaskedHex(cells, BitsOf(cells)), "\")\n");
  }
  return Cat(text, "    compiled(", absl::StrJoin(passed, ", "),
             ")\n    checked(cuda.cuCtxSynchronize())\n", checks);
}

std::string FileOf(const Reproduction& failure, const std::string& about, const std::string& source,
                   const Build& build) {
  const Verdict& verdict = failure.verdict;
  std::string main =
      Cat("\n\ndef main():\n    compiled = cute.compile(launch, *EXAMPLE_ARGUMENTS, options=\"",
          CuteOptions(build), "\")\n");
  if (verdict.built)
    Append(
        main, "    start_gpu()\n",
        RunOf(failure.subject.launches[verdict.launch], failure.subject.expected[verdict.launch]));
  main += "    print(\"PASS\")\n\n\nif __name__ == \"__main__\":\n    main()\n";
  const std::string helpers = HelpersOf(main, kHelpers);
  return Cat(
      "# ", absl::StrReplaceAll(failure.title, {{"\n", " "}, {"\r", " "}}), "\n#\n# ", about,
      "\n\n", helpers.find("ctypes") != std::string::npos ? "import ctypes\n" : "", "import os\n",
      verdict.built ? "import sys\n" : "", "\nos.environ[\"CUTE_DSL_ARCH\"] = \"",
      build.arch.name(), "\"\nos.environ[\"CUTE_DSL_NO_CACHE\"] = \"1\"\n\n",
      verdict.built ? "from cuda.bindings import driver as cuda\n" : "", source, helpers, main);
}

}  // namespace

Reproducer MakePythonReproducer(const Reproduction& failure) {
  const std::string& source = failure.subject.cute;
  Reproducer reproducer{
      .source = FileOf(failure,
                       failure.verdict.built ? "Prints FAIL and exits 1." : "cute.compile fails.",
                       source, failure.bad),
      .bad_command = Cat("python3 ", kPythonReproducerName),
      .is_python = true};
  if (const std::optional<GoodBuild>& good = failure.good;
      good && good->build.route == Route::kCute) {
    reproducer.good_command = Cat("python3 ", kGoodPythonName);
    reproducer.good_source =
        FileOf(failure,
               Cat("Prints PASS. It differs in ",
                   good->change.empty() ? "its options" : "this: " + good->change, "."),
               good->source.empty() ? source : good->source, good->build);
  }
  return reproducer;
}

}  // namespace warpsmith
