#include "test/unit/search/MadeUp.h"

#include <gmock/gmock.h>

using namespace pragmatune;

namespace {

class AutoTest : public testing::Test {
protected:
  static Prior priorOf(const Numbers &Counts, const Timing &Time) {
    return madeUp(Counts, Time).prior("made up");
  }

  const Recording Data = madeUp(BowlCounts, bowl);
  const double Blind = regret(Data, "random", {.Seeds = 50});
};

TEST_F(AutoTest, LeavesFarLessRegretThanRandom) {
  EXPECT_LT(regret(Data, "auto"), Blind / 5);
  // A run allows so many outstanding proposals only with this budget or more.
  constexpr std::size_t Budget = 64, Outstanding = mostOutstanding(Budget);
  EXPECT_LT(regret(Data, "auto",
                   {.Budget = Budget, .Seeds = 20, .Outstanding = Outstanding}),
            regret(Data, "random", {.Budget = Budget, .Seeds = 50}) / 3);
}

TEST_F(AutoTest, IsExhaustiveWhereTheBudgetCoversTheSpace) {
  const Replayer Player(Data);
  const SearchContext Context{.Domain = Player.space(),
                              .Budget = Data.Points.size()};
  EXPECT_EQ(indices(Player.run(*makeStrategy("auto", Context), {}, 1)),
            indices(Player.run(*makeStrategy("exhaustive", Context), {}, 1)));
}

TEST_F(AutoTest, AvoidsWhatFails) {
  const Recording Risky = madeUp(BowlCounts, [](const Numbers &V) {
    return V[0] + V[3] > 7 ? 0 : bowl(V);
  });
  const auto Failures = [&](const char *Name) {
    int Count = 0;
    for (const ReplayRun &Run : replayed(Risky, Name, {.Seeds = 3}))
      for (const ReplayStep &Step : Run)
        Count += !Risky.Results[Step.Index].ok();
    return Count;
  };
  EXPECT_LT(Failures("auto"), Failures("random") * 0.7);
}

TEST_F(AutoTest, StartsNearTheBestOfASimilarDevice) {
  const Prior Similar = priorOf(BowlCounts, [](const Numbers &V) {
    return 30 * bowl(V) * (V[3] == 4 ? 1.5 : 1);
  });
  EXPECT_LT(
      regret(Data, "auto", {.Budget = 6, .Seeds = 2, .Priors = {Similar}}),
      regret(Data, "auto", {.Budget = 6}) / 2);
}

TEST_F(AutoTest, LearnsFromAKernelWithFewerTunables) {
  const Prior Simpler = priorOf(
      {7, 7, 5}, [](const Numbers &V) { return bowl({V[0], V[1], V[2], 3}); });
  EXPECT_LT(
      regret(Data, "auto", {.Budget = 6, .Seeds = 2, .Priors = {Simpler}}),
      regret(Data, "auto", {.Budget = 6}) / 2);
}

TEST_F(AutoTest, OutweighsAPriorThatIsUpsideDown) {
  const Prior Wrong = priorOf(BowlCounts, [](const Numbers &V) {
    return bowl(V) > 0 ? 1 / bowl(V) : bowl(V);
  });
  EXPECT_LT(regret(Data, "auto", {.Budget = 60, .Priors = {Wrong}}),
            regret(Data, "random", {.Budget = 60, .Seeds = 50}) / 3);
}

TEST_F(AutoTest, PrefersWhatIsQuickToTryUnderATimeLimit) {
  Recording Priced = Data;
  for (std::size_t I = 0; I < Priced.Points.size(); ++I)
    Priced.Results[I].CompileSeconds = Priced.Points[I][1] % 2 ? 50 : 0;
  const Replayer Player(Priced);
  const auto Seconds = [&](bool TimeLimited) {
    const auto Chooser = makeStrategy(
        "auto", {.Domain = Player.space(), .TimeLimited = TimeLimited});
    return Player.run(*Chooser, {.Budget = 40}, 1).back().Seconds;
  };
  EXPECT_LT(Seconds(true), Seconds(false));
}

} // namespace
