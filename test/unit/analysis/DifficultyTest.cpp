#include "runtime/analysis/Difficulty.h"

#include <algorithm>
#include <gtest/gtest.h>

using namespace pragmatune;

namespace {

/// Times are by the value of A, and 0 is a failure.
Recording line(const std::vector<double> &Times, SpaceNotes Notes = {}) {
  RecordingBuilder Rows({"A"});
  for (std::int64_t A = 0; const double Ms : Times)
    Rows.add({A++}, {.Outcome = Ms > 0 ? Status::Ok : Status::Wrong,
                     .TimeMs = {Ms, Ms, Ms}});
  return std::move(Rows).finish(std::move(Notes));
}

TEST(Landscape, CountsAPlateauAndWhatFailuresCutOff) {
  const Recording Data = line({3, 1, 1, 4, 0, 9, 0, 2, 1.04});
  const Landscape Found = surveyLandscape(RankedRecording(Data, true)).value();
  EXPECT_EQ(Found.LocalMinima, 4U);
  EXPECT_LT(Found.Centrality[0], Found.Centrality[1]);
  EXPECT_EQ(Found.Centrality[1], Found.Centrality[3]);
  EXPECT_LT(Found.Centrality[3], 1);
}

TEST(Landscape, LeavesOutADefaultThatIsNotAmongTheValues) {
  const Recording Data =
      line({3, 1, 2, 4},
           {.Parameters = {{.Name = "A", .Values = {0, 2, 3}}}, .Valid = 3});
  EXPECT_EQ(surveyLandscape(RankedRecording(Data, true)).value().LocalMinima,
            1U);
}

TEST(Convergence, GivesTheMedianOfRandomSearches) {
  constexpr std::size_t Count = 200, Searches = 1001;
  std::vector<double> Times;
  for (const std::size_t Place : sampleOf(Count, Count))
    Times.push_back(Place < 150 ? 1 + Place * 0.011 : 0);
  const Recording Data = line(Times);
  const Convergence Trace = traceConvergence(RankedRecording(Data, true));
  ASSERT_EQ(Trace.Steps.back().Tried, Count);

  Random Rng(1);
  for (const Convergence::Step &Step :
       {Trace.Steps[0], Trace.Steps[4], Trace.Steps[20]}) {
    std::vector<double> Reached(Searches);
    for (double &Share : Reached) {
      std::ranges::shuffle(Times, Rng);
      for (std::size_t I = 0; I < Step.Tried; ++I)
        Share = std::max(Share, Times[I] > 0 ? 1 / Times[I] : 0);
    }
    std::ranges::sort(Reached);
    EXPECT_NEAR(Step.Random, Reached[Searches / 2], 0.025) << Step.Tried;
  }
}

} // namespace
