#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_SURROGATE_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_SURROGATE_H

#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/model/GaussianProcess.h"

namespace pragmatune {

struct Prediction {
  float Mean, Deviation;
};

struct Candidate {
  Point Where;
  Prediction Belief;
};

/// Higher is better.
using Acquisition = std::function<float(const Point &, Prediction)>;
/// Above zero.
float expectedImprovement(Prediction P, float Threshold);

/// A Gaussian process over a pool of candidates. The pool is the whole space
/// where that fits. Otherwise it follows the search: the neighbours of what is
/// tried join it, and a rebuild trades its worst for random points. So the cost
/// of a proposal does not grow with the space.
class Surrogate {
public:
  using Encoder = std::function<Features(const Point &)>;
  /// What is expected at a point before any observation.
  using Baseline = std::function<float(const Features &)>;
  struct Limits {
    /// A space of up to so many points is listed.
    std::size_t Whole;
    /// The size of the pool after a rebuild, for a larger space.
    std::size_t Pool;
  };

  Surrogate(Space Domain, Encoder Encode, Baseline Expect, Limits Sizes,
            std::uint64_t Seed);

  /// Starts again from these observations. Worth judges the candidates by the
  /// last prediction, if there was one.
  void rebuild(const Covariance &Kernel, const std::vector<Point> &Points,
               const Acquisition &Worth);
  const std::vector<Point> &observed() const { return Observed; }
  /// Does nothing before the first rebuild, or for a point that it has.
  void observe(const Point &P);

  /// Adds valid points to the pool.
  void offer(const std::vector<Point> &Points);
  void offerNeighbours(const Point &P);
  void offerDiagonals(const Point &P);
  /// P is no longer a candidate.
  void close(const Point &P);
  /// Whether so much was offered that a rebuild is due.
  bool isCrowded() const;

  /// Takes a target for each of observed().
  void predict(std::vector<double> Targets);
  double meanDeviation() const;
  /// The best candidate by the last prediction, if any is left. Up to Climbs
  /// times, its neighbours join the pool and may take its place.
  std::optional<Candidate> best(const Acquisition &Worth, int Climbs = 0);

private:
  Prediction prediction(std::size_t I) const;
  void add(Point P);
  void prune(const Acquisition &Worth);

  Space Domain;
  Encoder Encode;
  Baseline Expect;
  std::size_t PoolSize;
  Random Rng;
  bool Whole = false;
  std::optional<GaussianProcess> Process;
  std::vector<Point> Observed;
  std::vector<float> ObservedBaselines;
  PointSet Closed;
  // One entry for each candidate.
  std::vector<Point> Pool;
  std::vector<Features> Encoded;
  std::vector<float> Baselines;
  std::vector<char> Open;
  std::unordered_map<Point, std::size_t, PointHash> Positions;
};

/// The most observations that a model holds, which bounds its time and memory.
constexpr std::size_t MaxObserved = 320;
/// The points of all Results, or else of Count of them: the best half, and a
/// random half.
std::vector<Point> representatives(std::vector<Outcome> Results,
                                   std::size_t Count, Random &Rng);

} // namespace pragmatune

#endif
