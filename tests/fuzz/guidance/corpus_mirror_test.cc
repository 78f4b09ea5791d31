#include "fuzz/guidance/guide.h"
#include "tests/testing/folders.h"

namespace warpsmith::fuzz {
namespace {

TEST(CorpusMirror, RepeatsWhatLibFuzzerDoesButToAPersonsFiles) {
  const TemporaryFolder corpus = Must(TemporaryFolder::Make());
  PutFile(corpus.path() / "taken", "mine");
  CorpusMirror mirror(Must(TemporaryFolder::Make()), corpus.path());
  for (const char* name : {"taken", "edited", "dropped", "kept"})
    PutFile(mirror.scratch() / name, "a unit");
  ASSERT_EQ(mirror.UpdateNowAndThen(), absl::OkStatus());
  PutFile(corpus.path() / "edited", "mine");
  for (const char* name : {"taken", "edited", "dropped"})
    std::filesystem::remove(mirror.scratch() / name);
  ASSERT_EQ(mirror.UpdateNowAndThen(), absl::OkStatus());
  EXPECT_EQ(SnapshotOf(corpus.path()),
            (Snapshot{{"taken", "mine"}, {"edited", "mine"}, {"kept", "a unit"}}));
}

}  // namespace
}  // namespace warpsmith::fuzz
