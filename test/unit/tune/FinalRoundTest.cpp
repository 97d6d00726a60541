#include "test/unit/tune/MadeUpProblem.h"

namespace pragmatune {
namespace {

using FinalRoundTest = MadeUpProblem;

TEST_F(FinalRoundTest, ALuckySearchTimeDoesNotWin) {
  Measure = [&](auto Items, auto, auto) {
    return taking(Items == 2 && Runs <= 4 ? 0.1 : 8.0 / Items);
  };
  EXPECT_EQ(tune().Tuned.Best.Values, config(8));
}

TEST_F(FinalRoundTest, AFinishedCommandRunsNothingAgain) {
  const TunedResult First = tune().Tuned;
  EXPECT_EQ(tune().Tuned, First);
  EXPECT_EQ(Runs, 0U);
}

TEST_F(FinalRoundTest, TheNextBestReplacesOneThatFailsAtOtherSizes) {
  Measure = [](auto Items, auto, auto N) {
    return Items == 8 && N % 8 != 0 ? wrong() : taking(8.0 / Items);
  };
  const TuneResult R = tune();
  EXPECT_EQ(R.Tuned.Best.Values, config(4));
  EXPECT_TRUE(R.Tuned.rejects(config(8)));
  ASSERT_TRUE(R.BestForgone);
  EXPECT_EQ(R.BestForgone->Why.Restriction, "n % ITEMS == 0");
  EXPECT_EQ(R.BestForgone->Gain, 2);

  Kernels.Restrictions = {{R.BestForgone->Why.Restriction}};
  EXPECT_EQ(tune(R.Tuned).Tuned.Best.Values, config(8));
}

TEST_F(FinalRoundTest, NamesTheLeastSizeForOneThatFailsOnlyWhenTiny) {
  Measure = [](auto Items, auto, auto N) {
    return Items == 8 && N < 512 ? wrong() : taking(8.0 / Items);
  };
  EXPECT_EQ(tune().BestForgone->Why.Restriction, "n >= 512");
}

TEST_F(FinalRoundTest, ARestrictionThatExcludesSmallSizesLeavesLargerOnes) {
  Kernels.Restrictions = {{"n >= 20000"}};
  Measure = [](auto Items, auto, auto N) {
    return Items == 8 && N % 8 != 0 ? wrong() : taking(8.0 / Items);
  };
  EXPECT_EQ(tune().Tuned.Best.Values, config(4));
}

TEST_F(FinalRoundTest, AVariantCannotLiveOnWhatAnotherRunLeftInMemory) {
  std::int64_t LeftBy = 0;
  Measure = [&](auto Items, auto, auto N) {
    const bool IsLeftOver = std::exchange(LeftBy, N) == N;
    return Items == 8 && !IsLeftOver ? wrong() : taking(8.0 / Items);
  };
  EXPECT_EQ(tune().Tuned.Best.Values, config(4));
}

TEST_F(FinalRoundTest, SizesAtWhichTheDefaultFailsDoNotCount) {
  Measure = [](auto Items, auto, auto N) {
    return N % 64 != 0 ? wrong() : taking(8.0 / Items);
  };
  EXPECT_EQ(tune().Tuned.Best.Values, config(8));
}

TEST_F(FinalRoundTest, ADefaultThatNeedsTheLargerMultipleIsToBlame) {
  Kernels.Parameters[1] = {"BLOCK", "", {64, 256}, 256};
  Measure = [](auto Items, auto Block, auto N) {
    return N / Block * Block != N / 256 * 256 ? wrong()
                                              : taking(1.0 * Block / Items);
  };
  EXPECT_EQ(tune().Tuned.Best.Values, config(8, 64));
}

TEST_F(FinalRoundTest, ADefaultsValueThatMerelyEqualsTheMultipleExcusesNobody) {
  Kernels.Parameters[1] = {"BLOCK", "", {2, 16}, 16};
  Measure = [](auto Items, auto Block, auto N) {
    return Items == 4 && N % 16 != 0 ? wrong()
                                     : taking(Items == 4 ? Block : 100 - Items);
  };
  EXPECT_NE(tune().Tuned.Best.Values.at("ITEMS"), Value(4));
}

TEST_F(FinalRoundTest, ADefaultOutsideTheSpaceNeverWins) {
  Kernels.Parameters[0].Default = 16;
  EXPECT_EQ(tune().Tuned.Best.Values, config(8));
}

TEST_F(FinalRoundTest, HasAConfigurationThatCanBeWrittenWhole) {
  Kernels.Parameters[1] = {"BLOCK", "", {8, 16, 32, 64}, 64, false, true};
  Measure = [](auto Items, auto Block, auto) {
    return taking(10.0 * Block + 8.0 / Items);
  };
  EXPECT_TRUE(tune().Tuned.find(config(8, 64)));
}

} // namespace
} // namespace pragmatune
