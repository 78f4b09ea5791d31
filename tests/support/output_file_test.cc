#include "support/output_file.h"

#include <unistd.h>

#include "support/output_folder.h"
#include "support/text.h"
#include "tests/testing/folders.h"

namespace warpsmith::inline support {
namespace {

class Outputs : public ::testing::Test {
 protected:
  static constexpr OutputKind kKind = {"a test", "#", "",
                                       [](const std::string& text) { return text[0] == '!'; }};

  TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  Path file_ = folder_.path() / "out";
};

TEST_F(Outputs, OnlyAnEmptyFileOrItsOwnUnchangedOneIsReplaced) {
  PutFile(file_, "");
  for (const char* text : {"!one\n", "!two\n"})
    ASSERT_EQ(WriteOutput(file_, text, kKind), absl::OkStatus());
  EXPECT_EQ(ReadSealed(file_, kKind), "!two\n");
  EXPECT_EQ(EntriesOf(folder_.path()).size(), 1);
  const std::string own = Must(ReadFile(file_));
  for (const std::string& other :
       {own + "more\n", "!" + own, std::string("mine"), Sealed("two\n", {"another", "#"})}) {
    PutFile(file_, other);
    EXPECT_THAT(std::string(WriteOutput(file_, "three\n", kKind).message()),
                HasSubstr("is in the way"));
    EXPECT_EQ(Must(ReadFile(file_)), other);
  }
}

TEST_F(Outputs, OneWithNoSealThatLooksLikeItsOwnIsKeptUnlessItIsTheSame) {
  for (const char* old : {"!same\n", "!first\n", "!second\n"}) {
    PutFile(file_, old);
    ASSERT_EQ(WriteOutput(file_, "!same\n", kKind), absl::OkStatus());
  }
  EXPECT_EQ(SnapshotOf(folder_.path()), (Snapshot{{"out", Sealed("!same\n", kKind)},
                                                  {"out.old", "!first\n"},
                                                  {"out.old.2", "!second\n"}}));
}

TEST_F(Outputs, ADraftTakesNobodysName) {
  const Path draft = Cat(file_.string(), ".", getpid(), ".part");
  PutFile(draft, "mine");
  ASSERT_EQ(ReplaceFile(file_, "new"), absl::OkStatus());
  EXPECT_EQ(Must(ReadFile(draft)), "mine");
}

TEST_F(Outputs, AFolderLosesOnlyWhatItsWriterLeftUnchanged) {
  const auto write = [&](const Files& files) {
    return OutputFolder(file_, "test").Write(files, folder_.path());
  };
  ASSERT_EQ(write({{"a", "1"}, {"b", "1"}, {"c", "1"}}), absl::OkStatus());
  PutFile(file_ / "b", "edited");
  PutFile(file_ / "d", "mine");
  const Snapshot before = SnapshotOf(folder_.path());
  EXPECT_FALSE(write({{"a", "2"}, {"b", "2"}}).ok());
  EXPECT_FALSE(write({{"a", "2"}, {"d", "2"}}).ok());
  EXPECT_FALSE(OutputFolder(file_, "other").Write({{"a", "2"}}, folder_.path()).ok());
  EXPECT_EQ(SnapshotOf(folder_.path()), before);

  ASSERT_EQ(write({{"a", "2"}, {"b", ""}, {"c", ""}, {"d", "mine"}}), absl::OkStatus());
  EXPECT_EQ(Must(ReadFile(file_ / "a")), "2");
  OutputFolder(file_, "test").Remove();
  EXPECT_EQ(SnapshotOf(file_), (Snapshot{{"b", "edited"}, {"d", "mine"}}));
}

}  // namespace
}  // namespace warpsmith::inline support
