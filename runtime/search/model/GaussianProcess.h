// Gaussian process regression over a growing set of candidates. It takes plain
// numbers, and knows nothing of spaces.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_GAUSSIANPROCESS_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_GAUSSIANPROCESS_H

#include <memory>
#include <span>
#include <vector>

namespace pragmatune {

/// A coordinate for each of a covariance's Weights, then one for each of its
/// Trends.
using Features = std::vector<float>;

/// Amplitude * shape(r) + the sum of Trends[t] * a[t] * b[t], where r squared
/// is the sum of Weights[f] * min((a[f] - b[f])^2, 1). So a coordinate within
/// [0, 1] is a position, and one in whole numbers is a category.
struct Covariance {
  enum class Falloff {
    /// 1 / (1 + r^2), a mixture of many length scales.
    RationalQuadratic,
    /// (1 + s) exp(-s), where s is r times the root of 3.
    Matern32,
  };
  Falloff Shape = Falloff::RationalQuadratic;
  std::vector<double> Weights;
  /// The variances of the slopes of linear terms.
  std::vector<double> Trends;
  double Amplitude = 1;
  /// The variance of an observation's error.
  double Noise = 1e-2;
};

/// The mean is zero before any observation. With N observations and M
/// candidates, a new observation or new targets cost N * M, and a new candidate
/// N * N.
class GaussianProcess {
public:
  explicit GaussianProcess(Covariance Kernel);
  GaussianProcess(GaussianProcess &&) noexcept;
  GaussianProcess &operator=(GaussianProcess &&) noexcept;
  ~GaussianProcess();

  void addObservation(const Features &X);
  /// They have means at once if the targets are up to date.
  void addCandidates(std::span<const Features> Xs);
  /// Takes a value for each observation, and updates the means.
  void setTargets(std::span<const double> Targets);

  /// For each candidate, as of the last setTargets.
  std::span<const float> means() const;
  std::span<const float> variances() const;
  /// The mean at a point that is no candidate, as of the last setTargets.
  double meanAt(const Features &X) const;
  /// The share of the targets' variance that is explained where each is
  /// predicted from the others. At most 1, and about 0 or less for noise.
  double explainedShare() const;

private:
  struct State;
  std::unique_ptr<State> S;
};

/// Moves Start's weights, amplitude and noise towards the most probable ones,
/// given the data and a belief that they are near Expected's.
Covariance fitCovariance(const Covariance &Start, const Covariance &Expected,
                         std::span<const Features> Xs,
                         std::span<const double> Targets, int Steps);

} // namespace pragmatune

#endif
