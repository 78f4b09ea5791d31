#include "routes/triton/reproducer.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "routes/print/helpers.h"
#include "routes/python/scripts.h"
#include "routes/triton/language.h"
#include "routes/triton/specialise.py.h"
#include "routes/triton/tile_harness.py.h"
#include "runtime/compile/flags.h"
#include "support/text.h"

namespace warpsmith::routes::triton {
namespace {

// The arguments of specialise() that say which kernel it is, and what its parameters are.
std::string KernelArguments(const Reproduction& failure) {
  constexpr std::string_view kMark = "// specialised: ('";
  if (failure.ptx.starts_with(kMark)) {
    std::string line = failure.ptx.substr(kMark.size(), failure.ptx.find(")\n") - kMark.size());
    return line.erase(line.find('\''), 1);
  }
  // It did not compile, so the comment before the last kernel has to tell.
  const std::string& source = failure.source;
  const size_t name = source.rfind("\ndef ") + 5;
  const std::string kernel = source.substr(name, source.find('(', name) - name);
  const size_t comment = source.rfind("# signature: ");
  const std::string types =
      comment == std::string::npos
          ? ""
          : source.substr(comment + 13, source.find('\n', comment) - comment - 13);
  return Cat(kernel, ", dict(zip(", kernel, ".arg_names, \"", types, "\".split(\", \"))), {}");
}

std::string FileOf(const Reproduction& failure, const std::string& about, const std::string& source,
                   const ir::Build& build) {
  std::string calls =
      Cat(build.level == ir::Level::kDebug
              ? "importlib.import_module(\"os\").environ[\"DISABLE_LLVM_OPT\"] = \"1\"\n"
              : "",
          "options = {\"num_warps\": ", WarpsOf(build), ", \"num_stages\": ", StagesOf(build),
          ", \"enable_fp_fusion\": ", build.Has(ir::BuildOption::kFmad) ? "True" : "False",
          "}\ncompiled = specialise(", KernelArguments(failure), ", ", build.arch.number,
          ", options)\n");
  if (failure.blames_front_end) {
    calls += "cubin = compiled.asm[\"cubin\"]\n";
  } else {
    Append(calls, "cubin = assemble(compiled, \"",
           absl::StrJoin(runtime::PtxasOptions(build), "\", \""), "\")\n");
  }
  if (failure.launch)
    calls += RunAndCheck(failure, Cat("launch_tiles(gpu, compiled, cubin, (",
                                      absl::StrJoin(failure.launch->grid, ", "), ")"));
  // A user's own host code must not run.
  return Cat(HeadingOf(failure, about),
             absl::StrReplaceAll(source, {{"if __name__ == ", "if False and __name__ == "}}),
             "\n\n", HelpersOf("", embedded::specialise_py), "\n\n", GpuClassFor(calls),
             HelpersOf(calls, embedded::tile_harness_py), "\n\n", calls, "print(\"PASS\")\n");
}

}  // namespace

Reproducer ReproducerOf(const Reproduction& failure) { return PythonReproducer(failure, FileOf); }

}  // namespace warpsmith::routes::triton
