#include "oracles/judge/subject.h"

#include "ir/ws/ws_format.h"
#include "routes/cuda/header_bugs.h"
#include "routes/cuda/print.h"
#include "routes/cute/print.h"
#include "routes/print/launches.h"
#include "routes/ptx/print.h"
#include "support/status_macros.h"

namespace warpsmith {

absl::StatusOr<std::vector<Buffers>> ExpectedResults(const std::string& ptx,
                                                     std::span<const Launch> launches,
                                                     const DecodeOptions& options) {
  ASSIGN_OR_RETURN(const ptx::Module module, ptx::ReadModule(ptx));
  ASSIGN_OR_RETURN(const Kernel kernel, DecodeKernel(module, launches[0].kernel, options));
  std::vector<Buffers> expected;
  for (const Launch& launch : launches) {
    ASSIGN_OR_RETURN(expected.emplace_back(), Emulate(kernel, launch, Strictness::kReference));
  }
  return expected;
}

absl::StatusOr<std::vector<Buffers>> ExpectedResults(const Case& test) {
  return ExpectedResults(EmitReferencePtx(test.program, test.build, 0), LaunchesOf(test, 0),
                         {.has_records = true});
}

absl::StatusOr<Subject> MakeSubject(const Case& test) {
  std::vector<const Program*> programs;
  programs.reserve(test.neighbours.size() + 1);
  for (const Program& neighbour : test.neighbours) programs.push_back(&neighbour);
  programs.insert(programs.begin() + test.position, &test.program);
  Subject subject{EmitCuda(programs, test.build),
                  EmitPtx(programs, test.build.At(test.build.level, Route::kPtx)),
                  LaunchesOf(test, test.position),
                  {}};
  ASSIGN_OR_RETURN(subject.expected, ExpectedResults(test));
  if (test.build.route == Route::kCute) {
    subject.cute = EmitCute(test.program, test.build);
    subject.worked_around = EmitCute(PlainlyForCute(test.program), test.build);
    return subject;
  }
  Program changed = test.program;
  ForEachStatement(changed.body, [&](Statement& statement) {
    if (const HeaderBug* bug =
            statement.op() != nullptr ? FindHeaderBug(*statement.op()) : nullptr) {
      statement.style = kWorkaroundStyle;
      subject.citation = bug->citation;
    }
  });
  programs[test.position] = &changed;
  if (!subject.citation.empty()) subject.worked_around = EmitCuda(programs, test.build);
  return subject;
}

absl::StatusOr<Case> TrivialCase() {
  return ParseCase(R"(warpsmith 1
      kernel threads 1 in 16 out 16 {
        var x: f16x2
        load x, in[0]
        store out[0], x
      }
      inputs { thread 0123456789abcdef0123456789abcdef })");
}

std::string EmitModule(std::span<const Program* const> programs, const Build& build) {
  if (build.route == Route::kCute) return EmitCute(*programs[0], build);
  return build.route == Route::kCuda ? EmitCuda(programs, build) : EmitPtx(programs, build);
}

}  // namespace warpsmith
