#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "test/unit/Errors.h"

#include <random>

using namespace pragmatune;

namespace {

namespace fs = std::filesystem;

TEST(Files, ReplacingKeepsTheModeAndFollowsALink) {
  const TemporaryDirectory Folder;
  const fs::path Real = Folder.path() / "a b", Link = Folder.path() / "link";
  replaceFile(Real, "old");
  fs::permissions(Real, fs::perms::owner_all);
  fs::create_symlink("a b", Link);
  replaceFile(Link, "new\r\n\xe9");
  EXPECT_TRUE(fs::is_symlink(Link));
  EXPECT_EQ(readFile(Real), "new\r\n\xe9");
  EXPECT_EQ(fs::status(Real).permissions(), fs::perms::owner_all);
}

TEST(Files, OneThatCannotBeWrittenLeavesAllAlone) {
  const TemporaryDirectory Folder;
  const fs::path First = Folder.path() / "first";
  replaceFile(First, "old");
  const auto CountFiles = [&] {
    return std::distance(fs::directory_iterator(Folder.path()), {});
  };
  const auto Before = CountFiles();
  EXPECT_THAT(
      [&] {
        replaceFiles({{First, "new"}, {Folder.path() / "no/folder", "new"}});
      },
      failsWith("no/folder"));
  EXPECT_EQ(readFile(First), "old");
  EXPECT_EQ(CountFiles(), Before);
}

TEST(Text, AQuotedWordReachesTheShellUnchanged) {
  constexpr std::string_view Letters = "a '\"$`\\;*\n\xe9~#=";
  for (unsigned Seed = 0; Seed < 30; ++Seed) {
    std::mt19937 Rng(Seed);
    std::string Word;
    while (Rng() % 8 != 0)
      Word += Letters[Rng() % Letters.size()];
    EXPECT_EQ(
        runProgram({"sh", "-c", "printf '[%s]' " + shellQuote(Word)}).Output,
        "[" + Word + "]");
  }
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(closestName("BLOKC", {"ITEMS", "BLOCK"}), "BLOCK");
  EXPECT_EQ(closestName("unroll", {"ITEMS", "BLOCK"}), "");
}

} // namespace
