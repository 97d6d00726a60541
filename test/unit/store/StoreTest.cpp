#include "runtime/store/Store.h"
#include "runtime/support/Files.h"
#include "test/unit/Errors.h"

#include <thread>

using namespace pragmatune;

namespace {

class StoreTest : public testing::Test {
protected:
  Store open() const { return {Path, Store::Access::Create}; }

  TemporaryDirectory Folder;
  std::filesystem::path Path = Folder.path() / "a store.db";
  Study Key{.Kernel = "k'); DROP TABLE studies; --", .Size = {{"n", 8}}};
};

TEST_F(StoreTest, GivesBackWhatWasSaved) {
  const Config Values{{"A", 1}, {"B", 2.0}, {"C", true}, {"T", "float4"}};
  const std::int64_t Id = open().open(Key);
  open().save(Id, {Values, {.Outcome = Status::Crashed}});
  open().save(Id,
              {Values,
               {.TimeMs = {2, 1, 3}, .Rough = true, .Usage = {.Registers = 40}},
               2});
  open().saveFinals(Id, {{Values, {0.1, 0.2}}});

  Store Again = open();
  EXPECT_EQ(Again.open(Key), Id);
  EXPECT_EQ(Again.studies().at(0).Kernel, Key.Kernel);
  const std::vector<StoredResult> Rows = Again.results(Id);
  ASSERT_EQ(Rows.size(), 1U);
  EXPECT_EQ(Rows[0].Values, Values);
  EXPECT_TRUE(Rows[0].Result.ok() && Rows[0].Result.Rough);
  EXPECT_EQ(Rows[0].Result.TimeMs.High, 3);
  EXPECT_EQ(Rows[0].Result.Usage.Registers, 40);
  EXPECT_EQ(Rows[0].Result.Usage.SpillBytes, std::nullopt);
  EXPECT_EQ(Again.finals(Id), (FinalTimes{{Values, {0.1, 0.2}}}));
}

TEST_F(StoreTest, KeepsStudiesApart) {
  Store Data = open();
  Data.save(Data.open(Key), {{{"A", 1}}});
  for (const auto Member : {&Study::Fingerprint, &Study::Device, &Study::Driver,
                            &Study::Compiler, &Study::Method}) {
    Study Other = Key;
    Other.*Member = "other";
    EXPECT_TRUE(Data.results(Data.open(Other)).empty());
  }
}

TEST_F(StoreTest, SeveralWritersLoseNothing) {
  {
    std::vector<std::jthread> Writers(4);
    for (int Writer = 0; Writer < 4; ++Writer)
      Writers[Writer] = std::jthread([this, Writer] {
        Store Data = open();
        for (int I = 0; I < 25; ++I)
          Data.save(Data.open(Key), {{{"A", Writer * 100 + I}}});
      });
  }
  Store Data = open();
  EXPECT_EQ(Data.results(Data.open(Key)).size(), 100U);
}

TEST_F(StoreTest, LeavesAFileThatIsNoStoreAlone) {
  const std::string Text(5000, 'x');
  replaceFile(Path, Text);
  EXPECT_THAT([&] { open(); }, failsWith("a store.db"));
  EXPECT_EQ(readFile(Path), Text);
}

} // namespace
