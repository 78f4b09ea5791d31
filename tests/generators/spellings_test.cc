#include "absl/strings/str_join.h"
#include "tests/support/op_cases.h"
#include "tests/support/support.h"

namespace warpsmith {
namespace {

std::string Wrong(Route route, Level level) {
  const NvidiaCompiler compiler = RealCompiler();
  return absl::StrJoin(WrongSpellings({&compiler}, EverySpelling(), {route, level}), "\n");
}

TEST(Spellings, PtxasAcceptsEveryOp) { EXPECT_EQ(Wrong(Route::kPtx, Level::kO0), ""); }
TEST(Spellings, CudaMeansWhatThePtxDoes) { EXPECT_EQ(Wrong(Route::kCuda, Level::kO0), ""); }
TEST(Spellings, CudaMeansTheSameUnoptimised) { EXPECT_EQ(Wrong(Route::kCuda, Level::kDebug), ""); }

}  // namespace
}  // namespace warpsmith
