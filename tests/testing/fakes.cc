#include "tests/testing/fakes.h"

#include <regex>

#include "tests/testing/support.h"

namespace warpsmith {

PtxEdit Replacing(const std::string& pattern, const std::string& replacement) {
  return [expression = std::regex(pattern), replacement](const std::string& ptx) {
    return std::regex_replace(ptx, expression, replacement);
  };
}

PtxEdit StoringAConstant() {
  return Replacing(R"((st\.global\.b\d+ \[%out[^\]]*\]), %\w+;)", "$1, 90;");
}

FaultyFrontEnd::FaultyFrontEnd(PtxEdit fault) : real_(RealCompiler()), fault_(std::move(fault)) {}

absl::StatusOr<runtime::Compiled> FaultyFrontEnd::CompileSource(const std::string& source,
                                                                const ir::Build& build) const {
  absl::StatusOr<runtime::Compiled> compiled = real_.CompileSource(source, build);
  if (compiled.ok() && build.level != ir::Level::kDebug)
    compiled->output = fault_(compiled->output);
  return compiled;
}

FakePtxas::FakePtxas(Behaviour behaviour)
    : real_(RealCompiler()), behaviour_(std::move(behaviour)) {}

FakePtxas FakePtxas::Miscompiling(const PtxEdit& fault) {
  return FakePtxas([fault](const std::string& ptx, const ir::Build& build) {
    return runtime::Compiled{
        .output =
            build.level == ir::Level::kO0 || build.level == ir::Level::kDebug ? ptx : fault(ptx)};
  });
}

}  // namespace warpsmith
