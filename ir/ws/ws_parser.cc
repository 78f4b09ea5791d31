#include "ir/program/verify.h"
#include "ir/ws/program_parser.h"
#include "ir/ws/ws_format.h"
#include "support/status_macros.h"
#include "support/text.h"

namespace warpsmith::ir {
namespace {

constexpr size_t kMaxNeighbours = 1024;

InputSet ParseInputs(Scanner& in) {
  InputSet inputs;
  in.Expect("{");
  while (in.Until("}")) {
    if (in.TakeIf("param")) {
      inputs.parameters.push_back(in.TakeUnsigned(~uint64_t{0}));
      continue;
    }
    const bool record = in.TakeIf("thread");
    if (!record && !in.TakeIf("tensor")) in.FailExpecting("param, thread or tensor");
    auto bytes = FromHex(in.Peek());
    if (!bytes) in.FailExpecting("pairs of hex digits");
    in.Take();
    (record ? inputs.records : inputs.tensors).push_back(std::move(bytes).value_or(Bytes{}));
  }
  return inputs;
}

Build ParseHeader(Scanner& in, Languages languages) {
  in.Expect("warpsmith");
  const uint64_t version = in.TakeUnsigned(kLargestWsNumber);
  if (version < 1 || version > kWsVersion) {
    in.Fail(Cat("this is format version ", version, ", and this release reads up to version ",
                kWsVersion));
  }
  if (!in.TakeIf("build")) return {};
  const auto build = ParseBuild(BuildWords(in.TakeRestOfLine()), {}, languages);
  in.Fail(build.status());
  return build.value_or(Build{});
}

}  // namespace

absl::StatusOr<Case> ParseKernel(std::string_view text, Languages languages) {
  Scanner in(text, "_.");
  Case test;
  test.build = ParseHeader(in, languages);
  bool has_kernel = false;
  while (!in.AtEnd()) {
    if (in.TakeIf("inputs")) {
      test.inputs.push_back(ParseInputs(in));
    } else if (!has_kernel && in.TakeIf("kernel")) {
      has_kernel = true;
      test.position = static_cast<int>(test.neighbours.size());
      ASSIGN_OR_RETURN(test.program, ParseProgram(in, test.build));
    } else if (test.neighbours.size() < kMaxNeighbours && in.TakeIf("neighbour")) {
      ASSIGN_OR_RETURN(test.neighbours.emplace_back(), ParseProgram(in, test.build));
    } else {
      in.FailExpecting(has_kernel ? "'inputs'" : "'kernel'");
    }
  }
  if (!has_kernel) in.FailExpecting("'kernel'");
  RETURN_IF_ERROR(in.status());
  return test;
}

absl::StatusOr<Case> ParseCase(std::string_view text, Languages languages) {
  ASSIGN_OR_RETURN(Case test, ParseKernel(text, languages));
  RETURN_IF_ERROR(Verify(test));
  return test;
}

}  // namespace warpsmith::ir
