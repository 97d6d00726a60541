#include "runtime/measure/Energy.h"
#include "runtime/measure/Front.h"
#include "test/unit/Errors.h"

#include <atomic>
#include <random>
#include <set>
#include <thread>

namespace pragmatune {
namespace {

TEST(Energy, ACounterThatStandsStillGivesNoFigure) {
  EXPECT_THAT(
      [] {
        measureEnergy(
            [](std::size_t Runs) {
              std::this_thread::sleep_for(std::chrono::milliseconds(Runs));
            },
            [] { return 7.0; }, {0.01, 0.05, 0});
      },
      failsWith("does not move"));
}

TEST(Energy, RunsGoOnUntilASlowCounterHasMovedSeveralTimes) {
  std::atomic<std::size_t> Done = 0;
  const auto Run = [&](std::size_t Runs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(Runs));
    Done += Runs;
  };
  EXPECT_GT(measureEnergy(Run,
                          [&] { return static_cast<double>(Done - Done % 50); },
                          {0, 60, 0}),
            0);
  EXPECT_GE(Done, 250U);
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
