// A recording as the analyses see it. They are all about time.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_RANKEDRECORDING_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_RANKEDRECORDING_H

#include "runtime/measure/Finals.h"
#include "runtime/recording/Recording.h"

namespace pragmatune {

struct RankedRecording {
  /// Data has a valid time, and outlives this. Whole overrides what it shows.
  RankedRecording(const Recording &Data, std::optional<bool> Whole);

  /// Returns the finals' time for a finalist, and otherwise the search's times
  /// SearchScale.
  double timeOf(std::size_t Row) const { return Times[Row]; }
  Estimate estimateOf(std::size_t Row) const;
  double fastestMs() const { return timeOf(Ranked[0]); }
  std::optional<std::size_t> find(const Config &Values) const;

  const Recording &Data;
  /// The rows that have a time, the fastest first.
  std::vector<std::size_t> Ranked;
  /// The parameters of which more than one value was tried.
  std::vector<std::size_t> Varied;
  /// Every valid configuration has a result.
  bool Whole = false;
  /// What is known of that, as in "a sample of the 1540 that are valid".
  std::string Coverage;
  /// Absent where the data does not name one.
  std::optional<Config> Default;
  /// Those that have times from the finals, and these. The default is first.
  std::vector<Config> Entrants;
  std::vector<Finalist> Finalists;
  /// The finals are those of this search: they had its leader and the default.
  bool HasVerdict = false;
  /// More than 1 where the device was slower in the finals, so that the
  /// search's times would put the others ahead of the finalists.
  double SearchScale = 1;

private:
  void takeFinalTimes();
  void judgeCoverage();
  std::optional<std::size_t> find(const Point &P) const;

  /// The rows in the order of their points.
  std::vector<std::size_t> Sorted;
  std::vector<double> Times;
  std::map<std::size_t, Estimate> FinalMs;
};

/// At most Most of the numbers below Count, in a fixed random order.
std::vector<std::size_t> sampleOf(std::size_t Count, std::size_t Most);

} // namespace pragmatune

#endif
