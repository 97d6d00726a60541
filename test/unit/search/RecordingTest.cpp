#include "runtime/recording/Recording.h"
#include "runtime/store/Store.h"
#include "runtime/store/TunedFile.h"
#include "runtime/support/Files.h"

#include <gmock/gmock.h>

using namespace pragmatune;
using testing::ElementsAre;

namespace {

TEST(RecordingTest, KeepsTheCompleteResultsWhereverACacheIsCut) {
  const std::string Text =
      R"({"tune_params_keys": ["a"], "tune_params": {"a": [1, 2, 3]}, )"
      R"("cache": {"1": {"a": 1, "time": 1.5e-1, "times": [1, 2]}, )"
      R"("2": {"a": 2, "time": "InvalidConfig", "x": NaN, "y": true}, )"
      R"("3": {"a": 3, "time": 3, "z": -Infinity}}})";
  const TemporaryDirectory Folder;
  const std::size_t First = Text.find("\"1\"");
  for (std::size_t Length = First; Length < Text.size(); ++Length) {
    const std::string Part = Text.substr(0, Length);
    replaceFile(Folder.path() / "cut.json", Part);
    const Recording Read = readAllRecordings(Folder.path() / "cut.json").at(0);
    EXPECT_TRUE(Read.CutOff);
    EXPECT_EQ(std::ssize(Read.Points),
              std::min<std::ptrdiff_t>(
                  std::count(Part.begin() + First, Part.end(), '}'), 3))
        << Part;
  }
}

TEST(RecordingTest, ReadsEachStudyOfAStore) {
  const TemporaryDirectory Folder;
  const std::filesystem::path Path = Folder.path() / "results.db";
  {
    Store Stored(Path, Store::Access::Create);
    const auto Old = Stored.open({.Kernel = "k", .Device = "one"});
    Stored.save(Old, {{{"A", 8}}, {.TimeMs = {2}}, 2});
    Stored.save(Old, {{{"A", 4}}, {.Outcome = Status::Wrong}});
    Stored.open({.Kernel = "nothing measured"});
    Stored.save(
        Stored.open({.Kernel = "k", .Device = "two", .Size = {{"n", 5}}}),
        {{{"B", true}}, {.TimeMs = {3}}, 3});
  }
  const std::vector<Recording> All = readRecordings(Path);
  ASSERT_EQ(All.size(), 2U);
  EXPECT_EQ(All[0].title(), "k on two, n=5");
  EXPECT_THAT(All[1].Parameters[0].Values, ElementsAre(Value(4), Value(8)));
  EXPECT_EQ(All[1].optimumMs(), 2);
  EXPECT_FALSE(All[1].Results[1].ok());

  const std::vector<Prior> Priors =
      readPriors({Path}, Space(All[1].Parameters, {}));
  ASSERT_EQ(Priors.size(), 1U);
  EXPECT_THAT(Priors[0].Origin, testing::EndsWith("(k on one)"));
}

TEST(RecordingTest, ReadsTheFinalistsOfATunedFile) {
  const TemporaryDirectory Folder;
  const std::filesystem::path Path = tunedPath(Folder.path() / "k.cu");
  updateTunedFile(Path, {{.Kernel = "k",
                          .Device = "one",
                          .Fingerprint = "f",
                          .Best = {{{"A", 2}}, 1},
                          .Default = {{{"A", 1}}, 3},
                          .Finalists = {{{{"A", 4}}, 2}}}});
  const Recording Read = readRecordings(Path).at(0);
  EXPECT_EQ(Read.Points.size(), 3U);
  EXPECT_EQ(Read.optimumMs(), 1);
}

} // namespace
