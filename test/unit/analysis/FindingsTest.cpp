#include "runtime/analysis/Findings.h"

#include <gmock/gmock.h>

using namespace pragmatune;

namespace {

Config valueOf(std::int64_t A) { return {{"A", A}}; }

/// The search found the default, 0, the fastest. In the finals the device is
/// slower, and the order is reversed.
std::vector<Recording> twoClocks() {
  RecordingBuilder Rows({"A"});
  for (std::int64_t A = 0; const double Ms : {1.0, 1.05, 1.3, 1.4, 3.0})
    Rows.add({A++}, {.TimeMs = {Ms, Ms, Ms}});
  std::vector<Recording> All;
  Recording &Data = All.emplace_back(std::move(Rows).finish(
      {.Parameters = {{.Name = "A", .Values = {0, 1, 2, 3, 4}, .Default = 0}},
       .HasDefault = true}));
  for (std::int64_t A = 0; const double Ms : {4.0, 2.5, 2.0})
    Data.Finals[valueOf(A++)] = std::vector(10, Ms);
  return All;
}

TEST(Findings, FinalistsHaveTheTimesOfTheFinalsEverywhere) {
  const std::vector<Recording> All = twoClocks();
  const Findings Found = analyzeRecordings(All, true);
  const Assessment &A = *Found.Each[0];
  EXPECT_EQ(A.Gain.Best, valueOf(2));
  EXPECT_EQ(A.Of.Ranked[0], 2U);
  EXPECT_EQ(A.Of.fastestMs(), A.Gain.BestMs.Median);
  EXPECT_EQ(A.Of.timeOf(0), 4);
  EXPECT_EQ(A.Gain.SpeedUp.value().Median, 2);
  EXPECT_EQ(A.Parameters.Effects.at(0).Bands.at(1).BestMs, 2.5);
  EXPECT_DOUBLE_EQ(A.Of.timeOf(3), 1.4 * 2.5 / 1.05);
}

TEST(Findings, NoFinalistIsNarrowedAway) {
  const std::vector<Recording> All = twoClocks();
  EXPECT_THAT(analyzeRecordings(All, true).Kernels.at(0).Narrower.at(0).Values,
              testing::ElementsAre(Value(0), Value(1), Value(2)));
}

} // namespace
