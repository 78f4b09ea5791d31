// Shrinks a failing case while its verdict stays the same.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "absl/time/time.h"
#include "ir/program/program.h"
#include "oracles/judge/verdict.h"
#include "triage/reduce/watch.h"

namespace warpsmith::triage {

class TestCase;

struct FailingCase {
  std::shared_ptr<const TestCase> test;
  oracles::Verdict verdict;
};

struct ReducerOptions {
  absl::Time deadline = absl::InfiniteFuture();  // It then gives what it has.
  int jobs = 1;                                  // The result is the same with any number.
  Watch<TestCase> watch = {};
  // A toolchain that gets the case right. So must it each smaller one, or that shows another bug.
  std::optional<oracles::Testbed> right_in = {};
};

// The cheapest that it finds with the same verdict and, if a compiler fails, the same message. On
// an interpreter it also keeps the hazard, and a fault does not become an endless loop.
absl::StatusOr<FailingCase> Reduce(const oracles::Testbed& testbed, FailingCase failure,
                                   const ReducerOptions& options);

// For a first look at cases that are like a failure. After a hang, its compiler gives up sooner.
oracles::Testbed ForVariants(oracles::Testbed testbed, const oracles::Verdict& like);

// The rest is for those who have a .ws case.

struct Failure {
  ir::Case test;
  oracles::Verdict verdict;
  std::string toolchain = {};  // Its name.
  std::string traits = {};     // Words that say what sort of kernel a campaign drew it as.
};

// A failure of any kind of kernel.
struct FailingSubject {
  oracles::Subject subject;
  ir::Build build;
  oracles::Verdict verdict;
};
absl::StatusOr<FailingSubject> SubjectOf(const Failure& failure);

// The verdict on `test` under its own build.
absl::StatusOr<oracles::Verdict> ExamineCase(const oracles::Testbed& testbed, const ir::Case& test);

using ProgramTest = std::function<bool(const ir::Program&)>;

// At `deadline` it gives what it has by then. It takes no step to a program that is `forbidden`.
absl::StatusOr<Failure> Reduce(const oracles::Testbed& testbed, Failure failure,
                               absl::Time deadline, const ProgramTest& forbidden = nullptr,
                               const Watch<ir::Case>& watch = {});

}  // namespace warpsmith::triage
