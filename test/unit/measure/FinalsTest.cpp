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
  EXPECT_DOUBLE_EQ(speedUp(Field[0], Field[3]).Median, 4.0 / 3);
}

TEST(Finals, OneThatLosesEveryRoundDropsOutButTheDefaultStays) {
  const std::vector<Finalist> Field = finals({1.2, 1.1, 1}, {0, 0});
  EXPECT_LT(Field[1].TimesMs.size(), 10U);
  EXPECT_GE(Field[0].TimesMs.size(), 10U);
  EXPECT_EQ(decide(Field).Winner, 2U);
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
