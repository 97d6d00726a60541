#include "runtime/search/Sampler.h"
#include "test/unit/Errors.h"
#include "test/unit/search/MadeUp.h"

using namespace pragmatune;

namespace {

class EveryStrategy : public testing::TestWithParam<std::string> {
protected:
  static void expectCovers(const Recording &Data, std::size_t Outstanding) {
    const Space Domain = Replayer(Data).space();
    const auto Chooser = makeStrategy(GetParam(), {.Domain = Domain});
    std::map<Point, std::optional<double>> Open;
    for (std::size_t I = 0; I < Data.Points.size(); ++I)
      Open[Data.Points[I]] = Data.Results[I].ok()
                                 ? std::optional(Data.Results[I].TimeMs.Median)
                                 : std::nullopt;
    // As after a resume, some results were never asked for.
    for (std::size_t I = 1; I < Data.Points.size(); I += 7)
      Chooser->tell(Data.Points[I], Open.extract(Data.Points[I]).mapped());
    Random Rng(1);
    std::vector<std::pair<Point, std::optional<double>>> Waiting;
    while (const std::optional<Point> P = Chooser->ask()) {
      ASSERT_TRUE(Open.contains(*P)) << "invalid or repeated";
      Waiting.emplace_back(*P, Open.extract(*P).mapped());
      if (Waiting.size() < Outstanding)
        continue;
      const auto Done = Waiting.begin() + Rng() % Waiting.size();
      Chooser->tell(Done->first, Done->second);
      Waiting.erase(Done);
    }
    EXPECT_THAT(Open, testing::IsEmpty());
  }

  static std::vector<std::size_t> order(double Unit, std::size_t Seed) {
    const Recording Data =
        madeUp({6, 6, 3, 2}, [&](auto &V) { return Unit * bowl(V); });
    return indices(
        replayed(Data, GetParam(), {.Budget = 32, .Seeds = Seed + 1})[Seed]);
  }
};

TEST_P(EveryStrategy, ProposesEachValidPointOnce) {
  const Recording Data = madeUp({4, 4, 3, 2}, [](const Numbers &V) {
    return V[0] + V[1] == 5 ? -1 : V[2] == V[0] ? 0 : bowl(V);
  });
  expectCovers(Data, 1);
  expectCovers(Data, 8);
}

TEST_P(EveryStrategy, EndsOnOddSpaces) {
  expectCovers(madeUp({1, 1}, [](auto &) { return 1; }), 2);
  expectCovers(madeUp({8, 5}, [](auto &) { return 1; }), 2);
  expectCovers(madeUp({8, 5}, [](auto &V) { return V[0] * V[1] == 40; }), 2);
}

// The factor is a power of two, so that rounding is the same.
TEST_P(EveryStrategy, DependsOnTheSeedAndNotOnTheUnitOfTime) {
  EXPECT_EQ(order(1, 0), order(1024, 0));
  EXPECT_EQ(order(1, 0) == order(1, 1), GetParam() == "exhaustive");
}

TEST_P(EveryStrategy, SearchesASpaceTooLargeToListWithNegativeCosts) {
  std::vector<Parameter> Parameters;
  for (char Name = 'A'; Name < 'M'; ++Name)
    Parameters.push_back(
        {.Name = {Name}, .Values = {1, 2, 3, 4, 5, 6, 7, 8}, .Default = 1});
  const Space Domain(Parameters, {{{.Condition = "A * B < 20"}, {}}});
  const auto Chooser = makeStrategy(GetParam(), {.Domain = Domain});
  PointSet Seen;
  while (Seen.size() < 23) {
    const Point P = Chooser->ask().value();
    ASSERT_TRUE(Domain.contains(P));
    ASSERT_TRUE(Seen.insert(P).second);
    Chooser->tell(P, -1.0 - P[0] - P[5]);
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryStrategy,
                         testing::Values("auto", "exhaustive", "random",
                                         "bayes", "bayes:multi:fit-failures",
                                         "genetic", "annealing", "pso",
                                         "local"));

TEST(StrategyTest, ThoseThatLearnBeatRandom) {
  const Recording Data = madeUp(BowlCounts, bowl);
  const double Blind = regret(Data, "random", {.Budget = 70, .Seeds = 50});
  for (const char *Name : {"genetic", "annealing", "pso", "local"})
    EXPECT_LT(regret(Data, Name, {.Budget = 70, .Seeds = 20}), Blind / 2)
        << Name;
  for (const char *Name : {"bayes", "bayes:multi", "bayes:pi", "bayes:lcb",
                           "bayes:ei:fixed-exploration:random-starts"})
    EXPECT_LT(regret(Data, Name, {.Budget = 70, .Seeds = 2}), Blind / 2)
        << Name;
}

class Stubborn final : public Strategy {
public:
  explicit Stubborn(Point P) : P(std::move(P)) {}
  std::optional<Point> ask() override { return P; }
  void tell(const Point &, std::optional<double>) override {}

private:
  Point P;
};

TEST(StrategyTest, HoldsAUsersStrategyToTheContract) {
  const Recording Data = madeUp(BowlCounts, bowl);
  addStrategy("mine", [](const SearchSpace &Given) {
    return std::make_unique<Stubborn>(*Given.Draw());
  });
  EXPECT_THAT(replayed(Data, "mine", {})[0], testing::SizeIs(1));
  for (const Point &Outside : {Point{6, 6, 0, 0}, Point{9, 0, 0, 0}, Point{}}) {
    addStrategy("mine", [Outside](const SearchSpace &) {
      return std::make_unique<Stubborn>(Outside);
    });
    EXPECT_THAT([&] { replayed(Data, "mine", {}); },
                failsWith("'mine' proposed a point that is not in the space"));
  }
}

} // namespace
