#include "runtime/search/model/Surrogate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pragmatune {

float expectedImprovement(Prediction P, float Threshold) {
  constexpr float Root2 = std::numbers::sqrt2_v<float>;
  constexpr float Peak = std::numbers::inv_sqrtpi_v<float> / Root2;
  // Further out the two terms cancel, and only the order matters.
  constexpr float Far = -5;
  const float Z = (Threshold - P.Mean) / P.Deviation;
  if (Z < Far)
    return P.Deviation * 1e-6F / (Z * Z);
  return P.Deviation *
         (Z * std::erfc(-Z / Root2) / 2 + Peak * std::exp(-Z * Z / 2));
}

Surrogate::Surrogate(Space Domain, Encoder Encode, Baseline Expect,
                     Limits Sizes, std::uint64_t Seed)
    : Domain(std::move(Domain)), Encode(std::move(Encode)),
      Expect(std::move(Expect)), PoolSize(Sizes.Pool), Rng(Seed) {
  // Counting first bounds the time where valid points are rare.
  const SpaceSize Size = this->Domain.size(Space::DefaultEffort / 4);
  if (!Size.Exact || Size.Count > Sizes.Whole)
    return;
  std::vector<Point> All = *this->Domain.list(Sizes.Whole);
  // Ties go to the first candidate, which must not favour a corner.
  std::ranges::shuffle(All, Rng);
  offer(All);
  Whole = true;
}

void Surrogate::add(Point P) {
  if (Closed.contains(P) || !Positions.try_emplace(P, Pool.size()).second)
    return;
  Encoded.push_back(Encode(P));
  Baselines.push_back(Expect(Encoded.back()));
  Open.push_back(true);
  Pool.push_back(std::move(P));
}

void Surrogate::offer(const std::vector<Point> &Points) {
  const std::size_t Old = Pool.size();
  for (const Point &P : Points)
    add(P);
  if (Process)
    Process->addCandidates(std::span(Encoded).subspan(Old));
}

void Surrogate::offerNeighbours(const Point &P) {
  if (!Whole)
    offer(neighbours(Domain, P, Rng));
}

void Surrogate::offerDiagonals(const Point &P) {
  if (!Whole)
    offer(diagonals(Domain, P, Rng));
}

void Surrogate::close(const Point &P) {
  Closed.insert(P);
  if (const auto Found = Positions.find(P); Found != Positions.end())
    Open[Found->second] = false;
}

bool Surrogate::isCrowded() const {
  return !Whole && Pool.size() > 2 * PoolSize;
}

/// Keeps the better half of a full pool.
void Surrogate::prune(const Acquisition &Worth) {
  const std::size_t Predicted = Process ? Process->means().size() : 0;
  std::vector<std::pair<float, std::size_t>> Order;
  for (std::size_t I = 0; I < Pool.size(); ++I)
    if (Open[I])
      Order.emplace_back(
          I < Predicted ? -Worth(Pool[I], prediction(I)) : -Failed, I);
  std::ranges::sort(Order);
  Order.resize(std::min(Order.size(), PoolSize / 2));
  const auto Keep = [&](auto &Column) {
    std::remove_reference_t<decltype(Column)> Kept;
    for (const auto &[Score, I] : Order)
      Kept.push_back(std::move(Column[I]));
    Column = std::move(Kept);
  };
  Keep(Pool);
  Keep(Encoded);
  Keep(Baselines);
  Keep(Open);
  Positions.clear();
  for (std::size_t I = 0; I < Pool.size(); ++I)
    Positions.emplace(Pool[I], I);
}

void Surrogate::rebuild(const Covariance &Kernel,
                        const std::vector<Point> &Points,
                        const Acquisition &Worth) {
  if (!Whole) {
    prune(Worth);
    for (std::size_t Left = PoolSize - Pool.size(); Left > 0; --Left) {
      std::optional<Point> P = Domain.sample(Rng);
      if (!P)
        break;
      add(std::move(*P));
    }
  }
  Process.emplace(Kernel);
  Observed.clear();
  ObservedBaselines.clear();
  for (const Point &P : Points)
    observe(P);
  Process->addCandidates(Encoded);
}

void Surrogate::observe(const Point &P) {
  if (!Process || std::ranges::find(Observed, P) != Observed.end())
    return;
  const Features X = Encode(P);
  Process->addObservation(X);
  Observed.push_back(P);
  ObservedBaselines.push_back(Expect(X));
}

void Surrogate::predict(std::vector<double> Targets) {
  for (std::size_t I = 0; I < Targets.size(); ++I)
    Targets[I] -= ObservedBaselines[I];
  Process->setTargets(Targets);
}

/// Rounding can take a variance below zero.
static float deviation(float Variance) {
  return std::sqrt(std::max(Variance, 1e-8F));
}

Prediction Surrogate::prediction(std::size_t I) const {
  return {Baselines[I] + Process->means()[I],
          deviation(Process->variances()[I])};
}

double Surrogate::meanDeviation() const {
  const std::span<const float> Variances = Process->variances();
  double Sum = 0, Count = 0;
  for (std::size_t I = 0; I < Variances.size(); ++I)
    if (Open[I]) {
      Sum += deviation(Variances[I]);
      ++Count;
    }
  return Count > 0 ? Sum / Count : 1;
}

std::optional<Candidate> Surrogate::best(const Acquisition &Worth, int Climbs) {
  std::optional<std::size_t> Best;
  float Most = 0;
  for (std::size_t Next = 0; Next < Pool.size();) {
    const std::optional<std::size_t> Before = Best;
    const std::span<const float> Means = Process->means(),
                                 Variances = Process->variances();
    for (; Next < Pool.size(); ++Next) {
      if (!Open[Next])
        continue;
      const float Score = Worth(Pool[Next], {Baselines[Next] + Means[Next],
                                             deviation(Variances[Next])});
      if (!Best || Score > Most) {
        Best = Next;
        Most = Score;
      }
    }
    if (Best != Before && Climbs-- > 0)
      offerNeighbours(Pool[*Best]);
  }
  if (!Best)
    return std::nullopt;
  return Candidate{Pool[*Best], prediction(*Best)};
}

std::vector<Point> representatives(std::vector<Outcome> Results,
                                   std::size_t Count, Random &Rng) {
  if (Results.size() > Count) {
    std::ranges::sort(Results);
    std::shuffle(Results.begin() + Count / 2, Results.end(), Rng);
    Results.resize(Count);
  }
  std::vector<Point> Points;
  Points.reserve(Results.size());
  for (Outcome &O : Results)
    Points.push_back(std::move(O.Where));
  return Points;
}

} // namespace pragmatune
