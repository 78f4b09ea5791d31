#include "routes/cute/reproducer.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "routes/cute/harness.py.h"
#include "routes/cute/language.h"
#include "routes/print/helpers.h"
#include "routes/python/scripts.h"
#include "support/text.h"

namespace warpsmith::routes {
namespace {

// As worker.py tells the two kinds of file apart.
bool IsScript(const std::string& source) { return !Contains(source, "EXAMPLE_ARGUMENTS"); }

// The kernel is launched from its cubin, as it was when it failed, and not by the DSL's host code.
std::string LaunchOf(const Reproduction& failure) {
  if (!failure.launch) return "";
  const ir::Launch& launch = *failure.launch;
  const auto tuple = [](const ir::Dim3& sizes) {
    return Cat("(", absl::StrJoin(sizes, ", "), ")");
  };
  return RunAndCheck(failure,
                     Cat("gpu.launch(*kernel_named(\"", launch.kernel, "\", folder), ",
                         tuple(launch.grid), ", ", tuple(launch.block), ", ", launch.shared_bytes),
                     ir::Volume(launch.cluster) > 1 ? ", cluster=" + tuple(launch.cluster) : "");
}

std::string PythonFile(const Reproduction& failure, const std::string& about,
                       const std::string& source, const ir::Build& build) {
  const bool is_script = IsScript(source);
  const std::string calls =
      Cat("folder = build(", is_script ? "function, arguments" : "launch, EXAMPLE_ARGUMENTS",
          ", \"", CuteOptions(build), "\")\n", LaunchOf(failure), "print(\"PASS\")");
  const std::string start =
      Cat(HeadingOf(failure, about), "import os\n\nos.environ.update(CUTE_DSL_ARCH=\"",
          build.arch.name(), "\", CUTE_DSL_NO_CACHE=\"1\")\n\n");
  const std::string helpers =
      Cat("\n\n", GpuClassFor(calls), "\n\n",
          absl::StrReplaceAll(
              HelpersOf(calls, embedded::harness_py),
              {{"COMPILE", is_script ? "real_compile" : "cute.compile"}, {"  # noqa: F821", ""}}),
          "\n\n");
  if (!is_script) return Cat(start, source, helpers, calls, "\n");
  return Cat(start, "import runpy\nimport cutlass.cute as cute\n", helpers,
             "def reproduce(function, *arguments, **_):\n    ",
             absl::StrReplaceAll(calls, {{"\n", "\n    "}}), "\n    raise SystemExit\n\n\n",
             "# The script runs until it first compiles.\n",
             "real_compile, cute.compile = cute.compile, reproduce\n",
             "runpy.run_path(os.path.join(os.path.dirname(__file__), \"kernel.py\"), "
             "run_name=\"__main__\")\n");
}

}  // namespace

Reproducer CuteReproducer(const Reproduction& failure) {
  Reproducer reproducer = PythonReproducer(failure, PythonFile);
  if (IsScript(failure.source)) reproducer.files["kernel.py"] = failure.source;
  return reproducer;
}

}  // namespace warpsmith::routes
