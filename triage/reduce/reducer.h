// Shrinks a failing case while its verdict stays the same.
#pragma once

#include <functional>
#include <memory>

#include "absl/time/time.h"
#include "ir/program/program.h"
#include "oracles/judge/verdict.h"
#include "triage/reduce/watch.h"

namespace warpsmith {

class TestCase;

struct FailingCase {
  std::shared_ptr<const TestCase> test;
  Verdict verdict;
};

struct ReducerOptions {
  absl::Time deadline = absl::InfiniteFuture();  // It then gives what it has.
  int jobs = 1;                                  // The result is the same with any number.
  Watch<TestCase> watch = {};
};

// The cheapest that it finds with the same verdict and, if a compiler fails, the same message.
absl::StatusOr<FailingCase> Reduce(const Testbed& testbed, FailingCase failure,
                                   const ReducerOptions& options);

// For a first look at cases that are like a failure. After a hang, its compiler gives up sooner.
Testbed ForVariants(Testbed testbed, const Verdict& like);

// The rest is for those who have a .ws case.

struct Failure {
  Case test;
  Verdict verdict;
  std::string toolchain = {};  // Its name.
};

// The verdict on `test` under its own build.
absl::StatusOr<Verdict> ExamineCase(const Testbed& testbed, const Case& test);

using ProgramTest = std::function<bool(const Program&)>;

// At `deadline` it gives what it has by then. It takes no step to a program that is `forbidden`.
absl::StatusOr<Failure> Reduce(const Testbed& testbed, Failure failure, absl::Time deadline,
                               const ProgramTest& forbidden = nullptr,
                               const Watch<Case>& watch = {});

}  // namespace warpsmith
