// A recording as the analyses see it. They are all about time.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_RANKEDRECORDING_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_RANKEDRECORDING_H

#include "runtime/recording/Recording.h"

namespace pragmatune {

struct RankedRecording {
  /// Data has a valid time, and outlives this. Whole overrides what it shows.
  RankedRecording(const Recording &Data, std::optional<bool> Whole);

  double timeOf(std::size_t Row) const {
    return Data.Results[Row].TimeMs.Median;
  }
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

private:
  void judgeCoverage();
  std::optional<std::size_t> find(const Point &P) const;

  /// The rows in the order of their points.
  std::vector<std::size_t> Sorted;
};

/// At most Most of the numbers below Count, in a fixed random order.
std::vector<std::size_t> sampleOf(std::size_t Count, std::size_t Most);

} // namespace pragmatune

#endif
