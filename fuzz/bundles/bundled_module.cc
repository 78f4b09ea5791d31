#include "fuzz/bundles/bundled_module.h"

#include "fuzz/campaign/judged.h"
#include "oracles/judge/screen.h"
#include "support/status_macros.h"

namespace warpsmith::fuzz {
namespace {

ir::Level BaselineOf(const ir::Build& build) {
  return build.level == ir::Level::kO0 ? ir::Level::kO3 : ir::Level::kO0;
}

// Answers from the bundle, and declines what is not in it.
class RecordedCompiler : public runtime::Compiler {
 public:
  RecordedCompiler(const BuiltModule& module, std::string source, const runtime::Compiler* local)
      : module_(module), source_(std::move(source)), own_(module.cases[0].build), local_(local) {}

  absl::StatusOr<runtime::Compiled> CompileSource(const std::string& source,
                                                  const ir::Build& build) const override {
    if (source != source_) return runtime::Compiled{runtime::Compiled::kUnsupported};
    const std::string cubin = CubinOf(build);
    if (routes::RouteOf(build).traits.has_own_ptxas && !cubin.empty())
      return runtime::Compiled{.output = module_.ptx, .cubin = cubin};
    return build == own_ ? runtime::Compiled{.output = module_.ptx}
                         : runtime::Compiled{runtime::Compiled::kUnsupported};
  }

  absl::StatusOr<runtime::Compiled> Assemble(const std::string& ptx,
                                             const ir::Build& build) const override {
    if (const std::string cubin = CubinOf(build); ptx == module_.ptx && !cubin.empty())
      return runtime::Compiled{.output = cubin};
    const runtime::Compiled declined{runtime::Compiled::kUnsupported};
    return local_ == nullptr ? declined : local_->Assemble(ptx, build).value_or(declined);
  }

 private:
  std::string CubinOf(const ir::Build& build) const {
    if (build == own_) return module_.cubin;
    return build == own_.At(BaselineOf(own_), *build.language) ? module_.baseline_cubin : "";
  }

  const BuiltModule& module_;
  std::string source_;  // As this release prints it.
  const ir::Build& own_;
  const runtime::Compiler* local_;
};

// The case where it lies in the module.
absl::StatusOr<oracles::Subject> SubjectOf(const BuiltModule& module, size_t position) {
  ir::Case test = module.cases[position];
  for (size_t i = 0; i < module.cases.size(); ++i) {
    if (i != position) test.neighbours.push_back(module.cases[i].program);
  }
  test.position = static_cast<int>(position);
  ASSIGN_OR_RETURN(oracles::Subject subject, oracles::MakeSubject(test));
  if (!test.build.has_front_end()) subject.ptx = module.ptx;
  return subject;
}

}  // namespace

absl::Status AddBaseline(const runtime::Compiler& compiler, BuiltModule& module) {
  const ir::Case& first = module.cases[0];
  const ir::Level level = BaselineOf(first.build);
  ASSIGN_OR_RETURN(runtime::Compiled baseline,
                   compiler.Assemble(module.ptx, first.build.At(level, ir::kPtxLanguage)));
  if (!baseline.ok() && routes::RouteOf(first.build).traits.has_own_ptxas) {
    // Its PTX is too new for the toolkit's ptxas, which is the quicker way.
    const ir::Build other = first.build.At(level);
    ASSIGN_OR_RETURN(baseline, compiler.CompileSource(
                                   routes::EmitModule(std::array{&first.program}, other), other));
    baseline.output = std::move(baseline.cubin);
  }
  if (baseline.ok()) module.baseline_cubin = std::move(baseline.output);
  return absl::OkStatus();
}

absl::Status RunModule(const oracles::Testbed& testbed, const BuiltModule& module,
                       BatchResult& result) {
  const ir::Build& build = module.cases[0].build;
  std::vector<const ir::Program*> programs;
  std::vector<oracles::Trial> trials;
  for (size_t i = 0; i < module.cases.size(); ++i) {
    programs.push_back(&module.cases[i].program);
    oracles::Trial& trial = trials.emplace_back(oracles::Trial{module.cases[i], {}});
    if (module.has_failed[i]) {
      trial.test.inputs.clear();
    } else {
      ASSIGN_OR_RETURN(trial.expected, oracles::ExpectedResults(trial.test));
    }
  }
  const std::string source =
      build.has_front_end() ? routes::EmitModule(programs, build) : module.ptx;
  const RecordedCompiler compiler(module, source, testbed.compiler);
  const oracles::Testbed recorded{&compiler, testbed.executors};
  ASSIGN_OR_RETURN(oracles::Observation built, oracles::Compile(compiler, source, build));
  ASSIGN_OR_RETURN(const auto run,
                   RunTrials(recorded, trials, build, {{0, trials.size(), std::move(built)}}));
  const std::vector<oracles::Screened> screened = oracles::CompareTrials(trials, run);
  CountJudged(trials, build, run, screened, result.totals);
  result.totals["bundled_cases_run"] +=
      std::ranges::count_if(screened, &oracles::Screened::was_run);
  for (size_t suspect = 0; suspect < trials.size(); ++suspect) {
    if (!screened[suspect].suspect()) continue;
    ASSIGN_OR_RETURN(const oracles::Subject subject, SubjectOf(module, suspect));
    ASSIGN_OR_RETURN(oracles::Verdict verdict, Examine(recorded, subject, build));
    if (verdict.kind == oracles::Verdict::kDisputed && testbed.compiler != nullptr) {
      // This machine's own compilers may settle it, with the case alone and every build at hand.
      const absl::StatusOr<oracles::Verdict> alone =
          triage::ExamineCase(testbed, module.cases[suspect]);
      if (absl::IsAborted(alone.status())) return alone.status();
      if (alone.ok() && alone->is_bug()) verdict = *alone;
    }
    result.Add({module.cases[suspect], std::move(verdict)});
  }
  return absl::OkStatus();
}

}  // namespace warpsmith::fuzz
