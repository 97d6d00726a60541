#include "test/unit/tune/MadeUpProblem.h"

namespace pragmatune {
namespace {

using RankingTest = MadeUpProblem;

TEST_F(RankingTest, PutsTheWinnerFirstWithItsSpeedUp) {
  const TuneResult R = tune();
  ASSERT_EQ(R.Ranking.size(), 4U);
  EXPECT_EQ(R.Ranking[0].Values, config(8));
  EXPECT_EQ(R.Ranking[0].SpeedUp.Median, 8);
  EXPECT_EQ(R.Ranking[3].Values, R.Default.Values);
  EXPECT_EQ(R.Tuned.Finalists.size(), 2U);
}

TEST_F(RankingTest, TheDefaultStaysAgainstALeadOfLessThanOnePercent) {
  Measure = [](auto Items, auto, auto) { return taking(1 - 0.001 * Items); };
  const TuneResult R = tune();
  EXPECT_EQ(R.Tuned.Best.Values, config(1));
  EXPECT_TRUE(R.WithinNoise);
}

TEST_F(RankingTest, AShortOrPinnedRunKeepsTheCommittedWinner) {
  const TunedResult Committed = tune().Tuned;
  Options.Fresh = true;
  Options.Run.Budget = 1;
  EXPECT_EQ(tune(Committed).Tuned.Best.Values, config(8));

  Options.Run.Budget.reset();
  Pinned = {{"ITEMS", {2}}};
  const TuneResult R = tune(Committed);
  EXPECT_EQ(R.Ranking[0].Values, config(2));
  EXPECT_EQ(R.Tuned.Best.Values, config(8));
}

TEST_F(RankingTest, RecordsFailuresAndAVacuousCheck) {
  Measure = [](auto Items, auto, auto) {
    Measurement Result = Items == 2 ? wrong() : taking(8.0 / Items);
    Result.Vacuous = Items == 1 ? "all zeros" : "";
    return Result;
  };
  for (int Command = 0; Command < 2; ++Command) {
    const TunedResult R = tune().Tuned;
    EXPECT_EQ(R.Rejected, std::vector{config(2)});
    EXPECT_EQ(R.Vacuous, "all zeros");
  }
}

TEST_F(RankingTest, AResultWithNoFinalsIsProvisional) {
  const std::optional<TunedResult> R = interimResult(search());
  ASSERT_TRUE(R);
  EXPECT_TRUE(R->Provisional);
  EXPECT_EQ(R->Best.Values, config(8));
}

} // namespace
} // namespace pragmatune
