#include "runtime/search/model/GaussianProcess.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

// What grows with the candidates is in single precision, which halves the time.
using Eigen::ArrayXd;
using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;
/// A row for each point, and a column for each feature.
using Table = Eigen::Ref<const MatrixXf>;

MatrixXf toTable(std::span<const Features> Xs) {
  MatrixXf Result(Xs.size(), Xs.front().size());
  for (Index I = 0; I < Result.rows(); ++I)
    std::ranges::copy(Xs[I], Result.row(I).begin());
  return Result;
}

/// Makes room for at least so many rows and columns, in few steps.
template <typename Matrix> void reserve(Matrix &M, Index Rows, Index Columns) {
  const auto Grown = [](Index Have, Index Need) {
    return Need <= Have ? Have : Need + Need / 4 + 16;
  };
  if (Rows > M.rows() || Columns > M.cols())
    M.conservativeResize(Grown(M.rows(), Rows), Grown(M.cols(), Columns));
}

auto separation(const Table &Points, Index Feature, float X) {
  return (Points.col(Feature).array() - X).square().min(1.0F);
}

ArrayXf squaredDistances(const Covariance &C, const Table &Points,
                         const Features &X) {
  ArrayXf Sum = ArrayXf::Zero(Points.rows());
  for (Index F = 0; F < std::ssize(C.Weights); ++F)
    Sum += float(C.Weights[F]) * separation(Points, F, X[F]);
  return Sum;
}

/// The cap keeps the exponential clear of subnormal numbers, which are slow.
ArrayXf maternArgument(const ArrayXf &Squared) {
  return (3 * Squared).sqrt().min(25.0F);
}

ArrayXf falloff(const Covariance &C, const ArrayXf &Squared) {
  if (C.Shape == Covariance::Falloff::RationalQuadratic)
    return float(C.Amplitude) / (1 + Squared);
  const ArrayXf S = maternArgument(Squared);
  return float(C.Amplitude) * (1 + S) * (-S).exp();
}

/// The derivative of falloff by the squared distance.
ArrayXf falloffSlope(const Covariance &C, const ArrayXf &Squared) {
  if (C.Shape == Covariance::Falloff::RationalQuadratic)
    return float(-C.Amplitude) / (1 + Squared).square();
  return float(-1.5 * C.Amplitude) * (-maternArgument(Squared)).exp();
}

void addTrends(const Covariance &C, const Table &Points, const Features &X,
               ArrayXf &Sum) {
  for (Index T = 0, F = std::ssize(C.Weights); T < std::ssize(C.Trends);
       ++T, ++F)
    Sum += float(C.Trends[T] * X[F]) * Points.col(F).array();
}

VectorXf covariances(const Covariance &C, const Table &Points,
                     const Features &X) {
  ArrayXf Sum = falloff(C, squaredDistances(C, Points, X));
  addTrends(C, Points, X, Sum);
  return Sum;
}

double ownVariance(const Covariance &C, const Features &X) {
  double Sum = C.Amplitude;
  for (std::size_t T = 0; T < C.Trends.size(); ++T)
    Sum += C.Trends[T] * std::pow(X[C.Weights.size() + T], 2);
  return Sum;
}

/// The logarithms of the weights, the amplitude and the noise.
ArrayXd pack(const Covariance &C) {
  ArrayXd Values(C.Weights.size() + 2);
  std::ranges::copy(C.Weights, Values.begin());
  Values.tail(2) << C.Amplitude, C.Noise;
  return Values.log();
}

void unpack(const ArrayXd &Logs, Covariance &C) {
  const ArrayXd Values = Logs.exp();
  std::copy_n(Values.begin(), C.Weights.size(), C.Weights.begin());
  C.Amplitude = Values[Values.size() - 2];
  C.Noise = Values[Values.size() - 1];
}

/// The gradient of the log likelihood by pack(C). Zero where rounding has left
/// the covariance indefinite.
ArrayXd gradient(const Covariance &C, std::span<const Features> Xs,
                 const MatrixXf &Points, const VectorXf &Y) {
  const Index N = Points.rows(), Count = std::ssize(C.Weights);
  std::vector<ArrayXf> R(N);
  MatrixXf K(N, N);
  for (Index I = 0; I < N; ++I) {
    R[I] = squaredDistances(C, Points.bottomRows(N - I), Xs[I]);
    ArrayXf Column = falloff(C, R[I]);
    addTrends(C, Points.bottomRows(N - I), Xs[I], Column);
    K.col(I).tail(N - I) = Column;
    K(I, I) += float(C.Noise);
  }
  ArrayXd Result = ArrayXd::Zero(Count + 2);
  const Eigen::LLT<MatrixXf> Factor(K);
  if (Factor.info() != Eigen::Success)
    return Result;
  const VectorXf Alpha = Factor.solve(Y);
  const MatrixXf Inverse = Factor.solve(MatrixXf::Identity(N, N));
  for (Index I = 0; I < N; ++I) {
    // Each pair below the diagonal also stands for its mirror image.
    ArrayXf Pull = Alpha[I] * Alpha.tail(N - I) - Inverse.col(I).tail(N - I);
    Pull[0] /= 2;
    Result[Count] += (Pull * falloff(C, R[I])).sum();
    Result[Count + 1] += Pull[0] * C.Noise;
    Pull *= falloffSlope(C, R[I]);
    for (Index F = 0; F < Count; ++F)
      Result[F] +=
          C.Weights[F] *
          (Pull * separation(Points.bottomRows(N - I), F, Xs[I][F])).sum();
  }
  return Result;
}

} // namespace

struct GaussianProcess::State {
  Covariance Kernel;
  std::vector<Features> Observed;
  MatrixXf Observations, Candidates;
  /// The Cholesky factor of the observations' covariance.
  MatrixXf Factor;
  /// Each candidate's covariances with the observations, solved by Factor.
  MatrixXf Solved;
  VectorXf Targets, Whitened, Alpha, Means, Variances;

  Index size() const { return std::ssize(Observed); }
  auto factor() const {
    return Factor.topLeftCorner(size(), size()).triangularView<Eigen::Lower>();
  }
  auto transposedFactor() const {
    return Factor.topLeftCorner(size(), size())
        .transpose()
        .triangularView<Eigen::Upper>();
  }
  auto solved() const { return Solved.topLeftCorner(Variances.size(), size()); }
};

GaussianProcess::GaussianProcess(Covariance Kernel)
    : S(std::make_unique<State>()) {
  const Index Width = Kernel.Weights.size() + Kernel.Trends.size();
  S->Observations.resize(0, Width);
  S->Candidates.resize(0, Width);
  S->Kernel = std::move(Kernel);
}

GaussianProcess::GaussianProcess(GaussianProcess &&) noexcept = default;
GaussianProcess &
GaussianProcess::operator=(GaussianProcess &&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::addObservation(const Features &X) {
  const Index N = S->size(), M = S->Variances.size();
  const Covariance &C = S->Kernel;
  const VectorXf Row =
      S->factor().solve(covariances(C, S->Observations.topRows(N), X));
  const auto Pivot = float(std::sqrt(
      std::max(ownVariance(C, X) - Row.squaredNorm(), 0.0) + C.Noise));
  reserve(S->Factor, N + 1, N + 1);
  S->Factor.row(N).head(N) = Row;
  S->Factor(N, N) = Pivot;

  reserve(S->Solved, M, N + 1);
  const VectorXf Column =
      (covariances(C, S->Candidates.topRows(M), X) - S->solved() * Row) / Pivot;
  S->Solved.col(N).head(M) = Column;
  S->Variances -= Column.cwiseAbs2();

  reserve(S->Observations, N + 1, 0);
  std::ranges::copy(X, S->Observations.row(N).begin());
  S->Observed.push_back(X);
}

void GaussianProcess::addCandidates(std::span<const Features> Xs) {
  if (Xs.empty())
    return;
  const Index N = S->size(), M = S->Variances.size(), More = std::ssize(Xs);
  reserve(S->Candidates, M + More, 0);
  S->Candidates.middleRows(M, More) = toTable(Xs);
  reserve(S->Solved, M + More, N);
  auto Block = S->Solved.block(M, 0, More, N);
  for (Index I = 0; I < N; ++I)
    Block.col(I) = covariances(S->Kernel, S->Candidates.middleRows(M, More),
                               S->Observed[I]);
  if (N > 0)
    S->transposedFactor().solveInPlace<Eigen::OnTheRight>(Block);
  S->Variances.conservativeResize(M + More);
  for (Index I = 0; I < More; ++I)
    S->Variances[M + I] = float(ownVariance(S->Kernel, Xs[I]));
  for (Index I = 0; I < N; ++I)
    S->Variances.tail(More) -= Block.col(I).cwiseAbs2();
  if (S->Whitened.size() == N && S->Means.size() == M) {
    S->Means.conservativeResize(M + More);
    S->Means.tail(More) = Block * S->Whitened;
  }
}

void GaussianProcess::setTargets(std::span<const double> Targets) {
  S->Targets = VectorXd::Map(Targets.data(), S->size()).cast<float>();
  S->Whitened = S->factor().solve(S->Targets);
  S->Means = S->solved() * S->Whitened;
  S->Alpha = S->transposedFactor().solve(S->Whitened);
}

std::span<const float> GaussianProcess::means() const {
  return {S->Means.data(), std::size_t(S->Means.size())};
}

std::span<const float> GaussianProcess::variances() const {
  return {S->Variances.data(), std::size_t(S->Variances.size())};
}

double GaussianProcess::meanAt(const Features &X) const {
  return covariances(S->Kernel, S->Observations.topRows(S->Alpha.size()), X)
      .dot(S->Alpha);
}

double GaussianProcess::explainedShare() const {
  const Index N = S->size();
  const MatrixXf Inverse = S->factor().solve(MatrixXf::Identity(N, N));
  const ArrayXf Errors =
      S->Alpha.array() / Inverse.colwise().squaredNorm().transpose().array();
  const float Spread = (S->Targets.array() - S->Targets.mean()).square().sum();
  return Spread > 0 ? 1 - Errors.square().sum() / Spread : 0;
}

/// Resilient propagation: each logarithm has a stride of its own, which grows
/// while its gradient keeps its sign. It needs no line search and no scaling.
Covariance fitCovariance(const Covariance &Start, const Covariance &Expected,
                         std::span<const Features> Xs,
                         std::span<const double> Targets, int Steps) {
  // How far, in natural logarithms, a value is believed to stray.
  constexpr double Spread = 1;
  // Single precision needs some noise on the diagonal.
  constexpr double LeastNoise = 1e-3;
  const MatrixXf Points = toTable(Xs);
  const VectorXf Y = VectorXd::Map(Targets.data(), Points.rows()).cast<float>();
  const ArrayXd Centre = pack(Expected);
  ArrayXd Logs = pack(Start);
  ArrayXd Stride = ArrayXd::Constant(Logs.size(), 0.3);
  ArrayXd Last = ArrayXd::Zero(Logs.size());
  Covariance Result = Start;
  for (int Step = 0; Step < Steps; ++Step) {
    const ArrayXd Sign =
        (gradient(Result, Xs, Points, Y) - (Logs - Centre) / (Spread * Spread))
            .sign();
    Stride = (Sign * Last < 0).select(Stride / 2, (Stride * 1.2).min(1.0));
    Logs += Sign * Stride;
    Logs.tail(1) = Logs.tail(1).max(std::log(LeastNoise));
    unpack(Logs, Result);
    Last = Sign;
  }
  return Result;
}

} // namespace pragmatune
