#include "runtime/online/OverheadBudget.h"

#include <gtest/gtest.h>

#include <random>

namespace pragmatune {
namespace {

TEST(OverheadBudget, TheShareHoldsWheneverAStepStarts) {
  std::mt19937 Random(1);
  std::uniform_real_distribution<double> Any(0.01, 1);
  for (int Run = 0; Run < 200; ++Run) {
    OverheadBudget Budget;
    const double Share = Any(Random);
    double Now = 0, Spent = 0;
    for (int Step = 0; Step < 50; ++Step) {
      const double Estimate = Any(Random), Cost = Any(Random);
      Now = std::max(Now, Budget.reserve(Now, Estimate, Share));
      ASSERT_LE(Spent + Estimate, Share * Now + 1e-9);
      Budget.correct(Cost - Estimate, Share);
      Spent += Cost;
      Now += Cost;
    }
  }
}

TEST(OverheadBudget, AQuietHourBuysLittle) {
  OverheadBudget Budget;
  EXPECT_LE(Budget.reserve(3600, 1, 0.1), 3600);
  EXPECT_GT(Budget.reserve(3600, 1, 0.1), 3600);
}

TEST(Payback, EndsWithTheCallsAndWithTheCandidates) {
  EXPECT_TRUE(paysBack(1e6, 1e-3, 10, 1));
  EXPECT_FALSE(paysBack(1e3, 1e-3, 10, 1));
  EXPECT_FALSE(paysBack(1e6, 1e-3, 1000, 1));
}

TEST(SlowdownDetector, OnlyALastingOneCounts) {
  SlowdownDetector Watch;
  for (int Probe = 0; Probe < 100; ++Probe)
    ASSERT_FALSE(
        Watch.lasts(Probe > 8 && Probe % 10 > 2 && Probe < 99 ? 5 : 1));
  int Probes = 1;
  while (!Watch.lasts(1.5) && Probes < 100)
    ++Probes;
  EXPECT_EQ(Probes, 8);
  for (int Probe = 0; Probe < 100; ++Probe)
    ASSERT_FALSE(Watch.lasts(1.5));
}

} // namespace
} // namespace pragmatune
