#include "runtime/search/model/GaussianProcess.h"

#include <Eigen/LU>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

using namespace pragmatune;

namespace {

std::vector<Features> scatter(std::size_t Count, std::uint32_t Seed) {
  std::mt19937 Rng(Seed);
  std::vector<Features> Xs(Count, Features(3));
  // A position, a category and a trend.
  for (Features &X : Xs)
    X = {float(Rng() % 1000) / 1000, float(Rng() % 3),
         float(Rng() % 1500) / 1000};
  return Xs;
}

/// The definition, for two weights and one trend.
Eigen::MatrixXd covariances(const Covariance &C,
                            const std::vector<Features> &As,
                            const std::vector<Features> &Bs) {
  return Eigen::MatrixXd::NullaryExpr(
      As.size(), Bs.size(), [&](Eigen::Index I, Eigen::Index J) {
        double Squared = 0;
        for (const int F : {0, 1})
          Squared +=
              C.Weights[F] * std::min(std::pow(As[I][F] - Bs[J][F], 2), 1.0);
        const double S = std::sqrt(3 * Squared);
        return C.Trends[0] * As[I][2] * Bs[J][2] +
               C.Amplitude * (C.Shape == Covariance::Falloff::Matern32
                                  ? (1 + S) * std::exp(-S)
                                  : 1 / (1 + Squared));
      });
}

std::vector<double> wave(const std::vector<Features> &Xs) {
  std::vector<double> Targets;
  Targets.reserve(Xs.size());
  for (const Features &X : Xs)
    Targets.push_back(std::sin(6 * X[0]));
  return Targets;
}

TEST(GaussianProcessTest, AgreesWithADirectSolve) {
  const std::vector<Features> Xs = scatter(40, 1), Candidates = scatter(60, 2);
  const std::vector<double> Targets = wave(Xs);
  for (const auto Shape : {Covariance::Falloff::Matern32,
                           Covariance::Falloff::RationalQuadratic}) {
    const Covariance C{Shape, {3, 0.5}, {0.2}, 1.5, 0.02};
    // Candidates join before, among and after the observations.
    GaussianProcess Process(C);
    Process.addCandidates(std::span(Candidates).first(20));
    for (std::size_t I = 0; I < Xs.size(); ++I) {
      Process.addObservation(Xs[I]);
      if (I == 17)
        Process.addCandidates(std::span(Candidates).subspan(20, 20));
    }
    Process.setTargets(Targets);
    Process.addCandidates(std::span(Candidates).last(20));

    Eigen::MatrixXd K = covariances(C, Xs, Xs);
    K.diagonal().array() += C.Noise;
    const Eigen::MatrixXd Cross = covariances(C, Candidates, Xs),
                          Gain = Cross * K.inverse(),
                          Posterior = covariances(C, Candidates, Candidates) -
                                      Gain * Cross.transpose();
    const Eigen::VectorXd Means =
        Gain * Eigen::VectorXd::Map(Targets.data(), K.rows());
    ASSERT_EQ(Process.means().size(), Candidates.size());
    for (Eigen::Index I = 0; I < Means.size(); ++I) {
      EXPECT_NEAR(Process.means()[I], Means[I], 1e-3);
      EXPECT_NEAR(Process.meanAt(Candidates[I]), Means[I], 1e-3);
      EXPECT_NEAR(Process.variances()[I], Posterior(I, I), 1e-3);
    }
  }
}

TEST(GaussianProcessTest, LearnsWhichCoordinateMatters) {
  std::vector<Features> Xs = scatter(40, 1);
  for (Features &X : Xs)
    X = {X[0] / 1.5F, X[1] / 1.5F};
  const Covariance Even{.Weights = {1, 1}};
  const Covariance Fitted = fitCovariance(Even, Even, Xs, wave(Xs), 15);
  EXPECT_GT(Fitted.Weights[0], 10 * Fitted.Weights[1]);
}

} // namespace
