#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_PRIORMODEL_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_PRIORMODEL_H

#include "runtime/search/model/Encoding.h"

#include <unordered_map>

namespace pragmatune {

/// What a prior thinks of every point, as a normal score: its own result where
/// it has one, and otherwise a prediction.
class PriorModel {
public:
  /// Known must be useful, and Describe must outlive this.
  PriorModel(Overlap Known, const Encoding &Describe, Random &Rng);

  double score(const Point &P) const;
  /// Up to Count valid points that it rates highest, best first.
  std::vector<Point> favourites(const Space &Domain, std::size_t Count,
                                Random &Rng) const;
  /// Whether its results cannot be predicted from each other, so that they say
  /// nothing about the parameters.
  bool isNoise() const { return Noise; }

private:
  Overlap Known;
  const Encoding &Describe;
  std::unordered_map<Point, double, PointHash> Scores;
  std::optional<GaussianProcess> Process;
  bool Noise = false;
};

} // namespace pragmatune

#endif
