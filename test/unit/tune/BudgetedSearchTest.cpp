#include "test/unit/search/MadeUp.h"

#include <gmock/gmock.h>

using namespace pragmatune;
using testing::ElementsAre;

namespace {

class BudgetedSearchTest : public testing::Test {
protected:
  static Space ofSize(std::int64_t Count) {
    return Replayer(madeUp({Count}, [](auto &) { return 1; })).space();
  }
  static Config at(std::int64_t N) { return {{"P0", N}}; }

  /// Keeps three outstanding. Each result takes a second.
  StopReason run(const SearchLimits &Limits,
                 const std::vector<Trial> &Known = {},
                 const std::vector<Point> &Hints = {}) {
    const Space Domain = ofSize(30);
    const auto Chooser = makeStrategy("exhaustive", {.Domain = Domain});
    BudgetedSearch Search(
        Domain, *Chooser, Limits, [&] { return Done; }, Hints);
    Search.resume(Known);
    for (;
         Search.fill(3, [&](const Config &Values) { Asked.push_back(Values); });
         ++Done)
      Search.tell({.Values = Asked.at(Done), .Cost = Cost(Done)});
    return Search.stopReason();
  }

  /// Gives the cost of a result by its number.
  std::function<std::optional<double>(std::size_t)> Cost = [](std::size_t) {
    return 1;
  };
  std::vector<Config> Asked;
  std::size_t Done = 0;
};

TEST_F(BudgetedSearchTest, CountsKnownResultsAndTriesHintsFirst) {
  EXPECT_EQ(run({.Budget = 5}, {{at(1), {}, 1}, {at(99), {}, 1}}, {{2}, {0}}),
            StopReason::Budget);
  EXPECT_THAT(Asked, ElementsAre(at(3), at(2), at(4)));
}

TEST_F(BudgetedSearchTest, SaysThatABudgetOfTheWholeSpaceCoveredIt) {
  EXPECT_EQ(run({.Budget = 30}), StopReason::Exhausted);
  EXPECT_EQ(Done, 30U);
}

TEST_F(BudgetedSearchTest, StallsOnlyAfterASuccessAndIgnoresTinyGains) {
  Cost = [](std::size_t Number) {
    return Number < 10 ? std::nullopt : std::optional(1 - Number * 1e-4);
  };
  EXPECT_EQ(run({.Patience = 5}), StopReason::Stalled);
  // The first success, the patience, and the two that were outstanding.
  EXPECT_EQ(Done, 11U + 5 + 2);
}

TEST_F(BudgetedSearchTest, DoesNotWaitPastTheTimeLimit) {
  EXPECT_EQ(run({.Seconds = 4}), StopReason::TimeLimit);
  EXPECT_EQ(Done, 4U);
}

TEST_F(BudgetedSearchTest, HasDefaultsOnlyWhereNoLimitIsGiven) {
  const Space Small = ofSize(DefaultBudget), Large = ofSize(DefaultBudget + 1);
  EXPECT_EQ(withDefaults({}, "auto", Large).Budget, DefaultBudget);
  EXPECT_EQ(withDefaults({}, "auto", Large).Patience, DefaultPatience);
  EXPECT_FALSE(withDefaults({}, "auto", Small).Patience);
  EXPECT_FALSE(withDefaults({}, "exhaustive", Large).Budget);
  EXPECT_FALSE(withDefaults({.Seconds = 1}, "auto", Large).Budget);
}

TEST(CheckpointsTest, AreRoundAndEndAtTheLimit) {
  EXPECT_THAT(Checkpoints::upTo(220, false).At,
              ElementsAre(40, 60, 80, 100, 120, 140, 160, 180, 200, 220));
  EXPECT_THAT(Checkpoints::upTo(1, false).At, ElementsAre(1));
  EXPECT_THAT(Checkpoints::upTo(3.2, true).At,
              ElementsAre(1, 1.5, 2, 2.5, 3, 3.2));
}

} // namespace
