#include "runtime/measure/Finals.h"
#include "runtime/measure/Sampling.h"
#include "runtime/measure/Statistics.h"

#include <gtest/gtest.h>
#include <random>

using namespace pragmatune;

namespace {

/// A timer with spread, rare spikes, and a clock that wanders.
class Noise {
public:
  Noise(unsigned Seed, double Spread) : Rng(Seed), Spread(Spread) {}

  double operator()(double Milliseconds) {
    Drift = 0.98 * Drift + 0.2 * Spread * Normal(Rng);
    return Milliseconds * std::exp(Drift + Spread * Normal(Rng)) *
           (Rng() % 25 == 0 ? 3 : 1);
  }

private:
  std::mt19937 Rng;
  std::normal_distribution<> Normal;
  double Spread, Drift = 0;
};

std::vector<Finalist> finals(const std::vector<double> &TrueMs, Noise Timer) {
  std::vector<Finalist> Field(TrueMs.size());
  runFinals(Field, [&](std::size_t I) { return Timer(TrueMs[I]); });
  return Field;
}

TEST(Finals, PureNoiseSeldomDisplacesTheDefault) {
  constexpr unsigned Runs = 400;
  for (const double Spread : {0.01, 0.05, 0.2})
    for (const double Ms : {1.0, 50.0}) {
      unsigned Displaced = 0;
      for (unsigned Seed = 0; Seed < Runs; ++Seed)
        Displaced +=
            decide(finals(std::vector(6, Ms), {Seed, Spread})).Winner != 0;
      EXPECT_LT(Displaced, Runs / 20) << Spread << " of " << Ms << " ms";
    }
}

TEST(Finals, ARealLeadWins) {
  unsigned Wins = 0;
  for (unsigned Seed = 0; Seed < 100; ++Seed)
    Wins += decide(finals({1, 1.02, 0.93, 1, 0.99}, {Seed, 0.02})).Winner == 2;
  EXPECT_GE(Wins, 95U);
}

TEST(Finals, OneThatFailsLateOrIsBarredCannotWin) {
  std::vector<Finalist> Field(4);
  Field[2].Barred = true;
  runFinals(Field, [&](std::size_t I) -> std::optional<double> {
    if (I == 1 && Field[1].TimesMs.size() == 2)
      return std::nullopt;
    return std::array{4.0, 1.0, 2.0, 3.0}.at(I);
  });
  EXPECT_EQ(decide(Field).Winner, 3U);
  EXPECT_DOUBLE_EQ(speedUp(Field, 3).Median, 4.0 / 3);
}

TEST(Finals, OneThatLosesEveryRoundDropsOutButTheDefaultStays) {
  const std::vector<Finalist> Field = finals({1.2, 1.1, 1}, {0, 0});
  EXPECT_EQ(Field[1].TimesMs.size(), 5U);
  EXPECT_GT(Field[0].TimesMs.size(), 5U);
  EXPECT_EQ(decide(Field).Winner, 2U);
}

TEST(Finals, TheyEndAsSoonAsTheyAreDecided) {
  const auto Rounds = [](const std::vector<double> &TrueMs,
                         std::size_t Winner) {
    std::vector<Finalist> Field(TrueMs.size());
    runFinals(Field, [&](std::size_t I) { return TrueMs[I]; });
    EXPECT_EQ(decide(Field).Winner, Winner);
    return Field[Winner].TimesMs.size();
  };
  EXPECT_EQ(Rounds({2, 1, 3}, 1), 4U);
  EXPECT_EQ(Rounds({2, 1, 1}, 1), 5U);
  EXPECT_EQ(Rounds({1, 0.995, 1.1}, 0), 5U);
  // Noise wins nine rounds in a row less often than 2.5% / 5 / 2.
  EXPECT_EQ(Rounds({1.1, 1, 1.2, 1.2, 1.2, 1.2}, 1), 9U);
}

TEST(Finals, EndingEarlyKeepsTheBoundOnFalseWins) {
  // With one rival, the whole risk is in one test, and nothing hides an excess.
  constexpr unsigned Runs = 3000;
  unsigned Displaced = 0;
  for (unsigned Seed = 0; Seed < Runs; ++Seed)
    Displaced += decide(finals({1, 1}, {Seed, 0.1})).Winner != 0;
  EXPECT_LE(Displaced, Runs / 40);
  EXPECT_GT(Displaced, 0U);
}

TEST(Finals, RankTimeAndSpeedUpAgree) {
  for (unsigned Seed = 0; Seed < 200; ++Seed) {
    const std::vector<Finalist> Field =
        finals({3, 1.05, 1, 1.02, 1.3, 1.01}, {Seed, 0.1});
    const std::size_t Winner = decide(Field).Winner;
    for (std::size_t I = 0; I < Field.size(); ++I) {
      const double Ms = finalTime(Field, I).Median;
      const Estimate Gain = speedUp(Field, I);
      EXPECT_DOUBLE_EQ(Gain.Median * Ms, finalTime(Field, 0).Median);
      EXPECT_TRUE(Gain.Low <= Gain.Median && Gain.Median <= Gain.High);
      EXPECT_TRUE(Winner == 0 || finalTime(Field, Winner).Median <= Ms);
    }
  }
}

TEST(Finals, ADeviceThatSlowsDownDoesNotFavourThoseThatLeftEarly) {
  const std::vector<Finalist> Field{{.TimesMs = {4, 4, 4, 4}},
                                    {.TimesMs = {1, 1, 1, 1, 3, 3, 3, 3, 3}},
                                    {.TimesMs = {2, 2, 2, 2}}};
  EXPECT_EQ(decide(Field).Winner, 1U);
  EXPECT_DOUBLE_EQ(speedUp(Field, 1).Median, 4);
  EXPECT_DOUBLE_EQ(speedUp(Field, 2).Median, 2);
}

TEST(Statistics, TheIntervalHoldsTheTrueMedian) {
  unsigned Misses = 0;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    std::mt19937 Rng(Seed);
    std::vector<double> Samples(7 + Seed % 30);
    for (double &Sample : Samples)
      Sample = std::lognormal_distribution<>()(Rng);
    const Estimate Time = estimateMedian(Samples);
    Misses += Time.Low > 1 || Time.High < 1;
  }
  EXPECT_LT(Misses, 50U);
  EXPECT_GT(Misses, 5U);
}

TEST(Sampling, LeavesOutTheWarmUp) {
  std::size_t Launches = 0;
  const Timing Taken = sampleTime(
      [&] { return std::array{9.0, 4.0, 1.0}.at(std::min(Launches++, 2UL)); },
      {});
  EXPECT_EQ(Taken.TimeMs.High, 1);
  EXPECT_FALSE(Taken.Rough);
}

TEST(Sampling, OneThatIsFarBehindNeedsOnlyItsFirstLaunch) {
  std::size_t Launches = 0;
  const Timing Taken = sampleTime([&] { return ++Launches, 100.0; },
                                  {.RivalMs = 10, .FirstMs = 100});
  EXPECT_EQ(Launches, 0U);
  EXPECT_TRUE(Taken.Rough);
}

TEST(Sampling, OneThatIsStillSpeedingUpStaysInTheRace) {
  std::size_t Launches = 0;
  const Timing Taken = sampleTime(
      [&] { return std::array{6., 4., 3., 1.}.at(std::min(Launches++, 3UL)); },
      {.RivalMs = 1});
  EXPECT_EQ(Taken.TimeMs.Median, 1);
  EXPECT_FALSE(Taken.Rough);
}

TEST(Sampling, OnlyALongLaunchFarBehindARivalIsHopeless) {
  EXPECT_TRUE(isHopeless(400, 100));
  EXPECT_FALSE(isHopeless(290, 100));
  EXPECT_FALSE(isHopeless(9, 0.01));
  EXPECT_FALSE(isHopeless(400, std::nullopt));
}

TEST(Sampling, RacingSeldomDropsAnEqual) {
  unsigned Dropped = 0;
  for (unsigned Seed = 0; Seed < 1000; ++Seed) {
    Noise Timer(Seed, 0.02);
    Dropped += sampleTime([&] { return Timer(0.2); }, {.RivalMs = 0.2}).Rough;
  }
  EXPECT_LT(Dropped, 10U);
}

} // namespace
