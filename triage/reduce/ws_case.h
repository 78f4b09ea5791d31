// A .ws case as the reducer sees it. Its passes are those of passes.h.
#pragma once

#include "triage/reduce/passes.h"
#include "triage/reduce/test_case.h"

namespace warpsmith::triage {

class WsCase : public TestCase {
 public:
  // It proposes no program that is `forbidden`.
  explicit WsCase(ir::Case test, std::function<bool(const ir::Program&)> forbidden = nullptr)
      : test_(std::move(test)), forbidden_(std::move(forbidden)), cost_(Cost(test_)) {}

  const ir::Case& test() const { return test_; }

  const ir::Build& build() const override { return test_.build; }
  std::vector<int64_t> cost() const override { return {cost_}; }
  std::string Text() const override;
  Json Facts() const override;
  absl::StatusOr<oracles::Subject> ToSubject(const oracles::Testbed& /*testbed*/) const override {
    return oracles::MakeSubject(test_);
  }
  std::vector<ReductionPass> Passes() const override;
  size_t most_screened() const override;
  absl::StatusOr<std::vector<oracles::Screened>> ScreenCandidates(
      const oracles::Testbed& testbed, std::span<const TestCasePtr> candidates) const override;

 private:
  bool HasDeadCode() const;
  Proposals Propose(Candidates candidates, bool remove_dead_code) const;
  Proposals Propose(LazyCandidates candidates, bool remove_dead_code) const;

  ir::Case test_;
  std::function<bool(const ir::Program&)> forbidden_;
  int64_t cost_;
};

// The case of one that is known to be a WsCase, as the candidates of one are.
inline const ir::Case& WsTestOf(const TestCase& test) {
  return dynamic_cast<const WsCase&>(test).test();
}

}  // namespace warpsmith::triage
