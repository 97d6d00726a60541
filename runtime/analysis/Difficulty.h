// How hard a space is to search.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_DIFFICULTY_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_DIFFICULTY_H

#include "runtime/analysis/RankedRecording.h"

namespace pragmatune {

/// Percentages above the optimum.
constexpr std::array CentralityMargins{0, 5, 10, 15};
/// Of the Cartesian product, all of which is in memory.
constexpr std::size_t MostLandscapeNodes = 10'000'000;

struct Landscape {
  std::size_t LocalMinima = 0;
  /// For each margin, the share of the local minima's PageRank that is held by
  /// those within it.
  std::array<double, CentralityMargins.size()> Centrality{};
};

/// S is whole. Nothing where it has more than MostLandscapeNodes.
std::optional<Landscape> surveyLandscape(const RankedRecording &S);

struct Convergence {
  /// The best speed so far, as a share of the fastest.
  struct Step {
    std::size_t Tried = 0;
    /// In the order of measuring, and the median over all other orders.
    double Run = 0, Random = 0;
  };
  std::vector<Step> Steps;
  /// How many configurations each takes to come within 10% of the least time.
  std::size_t RunNeeds = 0, RandomNeeds = 0;
};

Convergence traceConvergence(const RankedRecording &S);

} // namespace pragmatune

#endif
