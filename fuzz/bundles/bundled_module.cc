#include "fuzz/bundles/bundled_module.h"

#include <set>

#include "oracles/judge/screen.h"
#include "routes/print/launches.h"
#include "support/status_macros.h"

namespace warpsmith {
namespace {

Level BaselineOf(const Build& build) { return build.level == Level::kO0 ? Level::kO3 : Level::kO0; }

// Answers from the bundle, and declines what is not in it.
class RecordedCompiler : public Compiler {
 public:
  RecordedCompiler(const BuiltModule& module, std::string source, const Compiler* local)
      : module_(module), source_(std::move(source)), own_(module.cases[0].build), local_(local) {}

  absl::StatusOr<Compiled> CompileSource(const std::string& source,
                                         const Build& build) const override {
    if (source != source_) return Compiled{Compiled::kUnsupported};
    const std::string cubin = CubinOf(build);
    if (RouteOf(build).traits.has_own_ptxas && !cubin.empty())
      return Compiled{.output = module_.ptx, .cubin = cubin};
    return build == own_ ? Compiled{.output = module_.ptx} : Compiled{Compiled::kUnsupported};
  }

  absl::StatusOr<Compiled> Assemble(const std::string& ptx, const Build& build) const override {
    if (const std::string cubin = CubinOf(build); ptx == module_.ptx && !cubin.empty())
      return Compiled{.output = cubin};
    const Compiled declined{Compiled::kUnsupported};
    return local_ == nullptr ? declined : local_->Assemble(ptx, build).value_or(declined);
  }

 private:
  std::string CubinOf(const Build& build) const {
    if (build == own_) return module_.cubin;
    return build == own_.At(BaselineOf(own_), *build.language) ? module_.baseline_cubin : "";
  }

  const BuiltModule& module_;
  std::string source_;  // As this release prints it.
  const Build& own_;
  const Compiler* local_;
};

// The case where it lies in the module.
absl::StatusOr<Subject> SubjectOf(const BuiltModule& module, size_t position) {
  Case test = module.cases[position];
  for (size_t i = 0; i < module.cases.size(); ++i) {
    if (i != position) test.neighbours.push_back(module.cases[i].program);
  }
  test.position = static_cast<int>(position);
  ASSIGN_OR_RETURN(Subject subject, MakeSubject(test));
  if (!test.build.has_front_end()) subject.ptx = module.ptx;
  return subject;
}

}  // namespace

absl::Status AddBaseline(const Compiler& compiler, BuiltModule& module) {
  const Case& first = module.cases[0];
  const Level level = BaselineOf(first.build);
  ASSIGN_OR_RETURN(Compiled baseline,
                   compiler.Assemble(module.ptx, first.build.At(level, kPtxLanguage)));
  if (!baseline.ok() && RouteOf(first.build).traits.has_own_ptxas) {
    // Its PTX is too new for the toolkit's ptxas, which is the quicker way.
    const Build other = first.build.At(level);
    ASSIGN_OR_RETURN(baseline,
                     compiler.CompileSource(EmitModule(std::array{&first.program}, other), other));
    baseline.output = std::move(baseline.cubin);
  }
  if (baseline.ok()) module.baseline_cubin = std::move(baseline.output);
  return absl::OkStatus();
}

absl::Status RunModule(const Testbed& testbed, const BuiltModule& module, BatchResult& result) {
  const Build& build = module.cases[0].build;
  std::vector<const Program*> programs;
  std::vector<Trial> trials;
  for (size_t i = 0; i < module.cases.size(); ++i) {
    programs.push_back(&module.cases[i].program);
    Trial& trial = trials.emplace_back(Trial{module.cases[i], {}});
    if (module.has_failed[i]) {
      trial.test.inputs.clear();
    } else {
      ASSIGN_OR_RETURN(trial.expected, ExpectedResults(trial.test));
    }
  }
  const std::string source = build.has_front_end() ? EmitModule(programs, build) : module.ptx;
  const RecordedCompiler compiler(module, source, testbed.compiler);
  const Testbed recorded{&compiler, testbed.executors};
  ASSIGN_OR_RETURN(Observation built, Compile(compiler, source, build));
  ASSIGN_OR_RETURN(const auto run,
                   RunTrials(recorded, trials, build, {{0, trials.size(), std::move(built)}}));
  const std::vector<Screened> screened = CompareTrials(trials, run);
  result.totals["bundled_cases_run"] += std::ranges::count_if(screened, &Screened::was_run);
  for (size_t suspect = 0; suspect < trials.size(); ++suspect) {
    if (!screened[suspect].suspect()) continue;
    ASSIGN_OR_RETURN(const Subject subject, SubjectOf(module, suspect));
    ASSIGN_OR_RETURN(Verdict verdict, Examine(recorded, subject, build));
    if (verdict.kind == Verdict::kDisputed && testbed.compiler != nullptr) {
      // This machine's own compilers may settle it, with the case alone and every build at hand.
      const absl::StatusOr<Verdict> alone = ExamineCase(testbed, module.cases[suspect]);
      if (absl::IsAborted(alone.status())) return alone.status();
      if (alone.ok() && alone->is_bug()) verdict = *alone;
    }
    if (!verdict.is_failure())
      verdict = {.kind = Verdict::kFlaky, .detail = "it failed once in its batch, and never again"};
    result.Add({module.cases[suspect], std::move(verdict)});
  }
  return absl::OkStatus();
}

}  // namespace warpsmith
