#include "runtime/measure/Energy.h"
#include "runtime/measure/Front.h"
#include "runtime/support/Stopwatch.h"
#include "test/unit/Errors.h"

#include <random>
#include <set>
#include <thread>

namespace pragmatune {
namespace {

/// A device that draws 100 W, and whose runs take a millisecond or more.
class Energy : public testing::Test {
protected:
  double measure() {
    return measureEnergy(
        [](std::size_t Runs) {
          std::this_thread::sleep_for(std::chrono::milliseconds(Runs));
        },
        Sensor, {.Seconds = 0.05, .WarmUpSeconds = 0});
  }

  Stopwatch Clock;
  int Reads = 0, FailedReads = 0;
  EnergySensor Sensor{[this]() -> std::optional<double> {
                        if (Reads++ < FailedReads)
                          return std::nullopt;
                        return 100 * Clock.seconds();
                      },
                      [] { return std::nullopt; }};
};

TEST_F(Energy, TheCounterIsReadOnlyAtTheEndsOfTheWindow) {
  EXPECT_GT(measure(), 0.05);
  EXPECT_EQ(Reads, 2);
}

TEST_F(Energy, AFailedReadIsRetried) {
  FailedReads = 2;
  EXPECT_GT(measure(), 0.05);
  FailedReads = 100;
  EXPECT_THAT([&] { measure(); }, failsWith("cannot be read"));
}

TEST_F(Energy, TheCounterHasToAgreeWithThePowerReading) {
  Sensor.Watts = [] { return 100; };
  EXPECT_GT(measure(), 0.05);
  Sensor.Watts = [] { return 500; };
  EXPECT_THAT([&] { measure(); }, failsWith("power reading gives 500 W"));
}

TEST_F(Energy, ACounterThatStandsStillGivesNoFigure) {
  Sensor.Joules = [] { return 7; };
  EXPECT_THAT([&] { measure(); }, failsWith("does not move"));
}

TEST(Front, HoldsJustWhatNothingBeats) {
  std::mt19937 Random(1);
  for (int Run = 0; Run < 200; ++Run) {
    std::vector<Measurement> All(Random() % 12);
    for (Measurement &M : All) {
      M.Outcome = Random() % 5 ? Status::Ok : Status::Wrong;
      M.TimeMs.Median = Random() % 6;
      M.EnergyJ = Random() % 6;
    }
    std::set<std::pair<double, double>> Unbeaten;
    for (const Measurement &M : All)
      if (M.ok() && std::ranges::none_of(All, [&](const Measurement &O) {
            return O.ok() && O.TimeMs.Median <= M.TimeMs.Median &&
                   O.EnergyJ <= M.EnergyJ &&
                   O.TimeMs.Median + *O.EnergyJ < M.TimeMs.Median + *M.EnergyJ;
          }))
        Unbeaten.emplace(M.TimeMs.Median, *M.EnergyJ);
    std::vector<std::pair<double, double>> Found;
    for (const std::size_t I : frontOf(All))
      Found.emplace_back(All[I].TimeMs.Median, *All[I].EnergyJ);
    ASSERT_THAT(Found, testing::ElementsAreArray(Unbeaten));
  }
}

} // namespace
} // namespace pragmatune
