// What the reducer shrinks. A kind of test case only proposes; the reducer decides what still
// fails.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "oracles/judge/screen.h"
#include "oracles/judge/subject.h"
#include "support/json.h"

namespace warpsmith::triage {

class TestCase;
using TestCasePtr = std::shared_ptr<const TestCase>;

// Each makes a candidate, or null. They are called only when their turn comes, as a large case has
// very many. A candidate need not be cheaper, new or failing.
using Proposals = std::vector<std::function<TestCasePtr()>>;

struct ReductionPass {
  // Rounds are repeated until one gains nothing.
  enum When : uint8_t { kBeforeRounds, kEachRound, kAfterRounds };

  std::function<Proposals()> propose;  // The boldest first.
  When when = kEachRound;
};

// It never changes, so many threads may use it at once.
class TestCase {
 public:
  virtual ~TestCase() = default;

  virtual const ir::Build& build() const = 0;
  // Compared as words are in a dictionary. Each step lowers it, so that a reduction always ends.
  virtual std::vector<int64_t> cost() const = 0;
  virtual std::string Text() const = 0;
  // Null if it has none, or if its text says how it is launched.
  virtual const ir::Launch* launch() const { return nullptr; }
  // Of its text and its launch.
  virtual uint64_t Hash() const { return StableHash(Text()); }
  // What `reduce --json` says of it.
  virtual Json Facts() const = 0;

  // An error if it is not well defined.
  virtual absl::StatusOr<oracles::Subject> ToSubject(const oracles::Testbed& testbed) const = 0;
  // Its candidates have the same passes. They and their proposals may point into this case.
  virtual std::vector<ReductionPass> Passes() const = 0;

  // A kind may have a quicker look than a verdict, at up to this many of its candidates that have
  // one build.
  virtual size_t most_screened() const { return 0; }
  virtual absl::StatusOr<std::vector<oracles::Screened>> ScreenCandidates(
      const oracles::Testbed& /*testbed*/, std::span<const TestCasePtr> /*candidates*/) const {
    return absl::UnimplementedError("this kind of test case cannot be screened");
  }
};

}  // namespace warpsmith::triage
