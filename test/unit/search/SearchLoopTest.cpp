#include "test/unit/search/MadeUp.h"

#include <gmock/gmock.h>

using namespace pragmatune;
using testing::ElementsAre;

namespace {

/// Each result takes a second, and costs what Cost gives for its number.
class Script final : public Evaluator {
public:
  std::size_t capacity() const override { return 3; }
  void submit(const Config &Values) override { Asked.push_back(Values); }
  double seconds() const override { return Done; }
  std::optional<Trial> wait() override {
    if (Done == InterruptAt)
      return std::nullopt;
    const std::size_t Number = Done++;
    return Trial{.Values = Asked.at(Number), .Cost = Cost(Number)};
  }

  std::function<std::optional<double>(std::size_t)> Cost = [](std::size_t) {
    return 1;
  };
  std::vector<Config> Asked;
  std::size_t Done = 0;
  std::optional<std::size_t> InterruptAt;
};

class SearchLoopTest : public testing::Test {
protected:
  static Space ofSize(std::int64_t Count) {
    return Replayer(madeUp({Count}, [](auto &) { return 1; })).space();
  }
  static Config at(std::int64_t N) { return {{"P0", N}}; }

  StopReason run(const SearchRequest &Request) {
    const Space Domain = ofSize(30);
    return runSearch(Domain, *makeStrategy("exhaustive", {.Domain = Domain}),
                     Judge, Request);
  }

  Script Judge;
};

TEST_F(SearchLoopTest, CountsKnownResultsAndTriesHintsFirst) {
  EXPECT_EQ(run({.Limits = {.Budget = 5},
                 .Known = {{at(1), {}, 1}, {at(99), {}, 1}},
                 .Hints = {{2}, {0}}}),
            StopReason::Budget);
  EXPECT_THAT(Judge.Asked, ElementsAre(at(3), at(2), at(4)));
}

TEST_F(SearchLoopTest, SaysThatABudgetOfTheWholeSpaceCoveredIt) {
  EXPECT_EQ(run({.Limits = {.Budget = 30}}), StopReason::Exhausted);
  EXPECT_EQ(Judge.Done, 30U);
}

TEST_F(SearchLoopTest, StallsOnlyAfterASuccessAndIgnoresTinyGains) {
  Judge.Cost = [](std::size_t Number) {
    return Number < 10 ? std::nullopt : std::optional(1 - Number * 1e-4);
  };
  EXPECT_EQ(run({.Limits = {.Patience = 5}}), StopReason::Stalled);
  // The first success, the patience, and the two that were outstanding.
  EXPECT_EQ(Judge.Done, 11U + 5 + 2);
}

TEST_F(SearchLoopTest, DoesNotWaitPastTheTimeLimit) {
  EXPECT_EQ(run({.Limits = {.Seconds = 4}}), StopReason::TimeLimit);
  EXPECT_EQ(Judge.Done, 4U);
}

TEST_F(SearchLoopTest, ReportsEachResultBeforeAnInterruption) {
  Judge.InterruptAt = 7;
  int Reported = 0;
  EXPECT_EQ(run({.OnResult = [&](const Trial &) { ++Reported; }}),
            StopReason::Interrupted);
  EXPECT_EQ(Reported, 7);
}

TEST_F(SearchLoopTest, HasDefaultsOnlyWhereNoLimitIsGiven) {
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
