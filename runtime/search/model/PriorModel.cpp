#include "runtime/search/model/PriorModel.h"

#include "runtime/search/model/Surrogate.h"

#include <algorithm>

namespace pragmatune {

PriorModel::PriorModel(Overlap Shared, const Encoding &Describe, Random &Rng)
    : Known(std::move(Shared)), Describe(Describe) {
  // A handful of results are the finalists of a search, so even the last of
  // them ranks above a point that is not mentioned.
  constexpr std::size_t LeastPopulation = 50;
  constexpr std::size_t MaxFitted = 128;
  std::vector<double> Costs;
  Costs.reserve(Known.Results.size());
  for (const Outcome &O : Known.Results)
    Costs.push_back(O.Cost);
  const std::vector<double> Ranked = normalScores(Costs, LeastPopulation);
  for (std::size_t I = 0; I < Costs.size(); ++I)
    Scores.emplace(Known.Results[I].Where,
                   Costs[I] < Failed ? Ranked[I] : std::max(Ranked[I], 1.0));

  std::vector<Features> Xs;
  std::vector<double> Targets;
  for (const Point &P : representatives(Known.Results, MaxFitted, Rng)) {
    Xs.push_back(Describe.encode(P));
    Targets.push_back(Scores.at(P));
  }
  const Covariance Expected{.Weights = Describe.weights()};
  Process.emplace(fitCovariance(Expected, Expected, Xs, Targets, 10));
  for (const Features &X : Xs)
    Process->addObservation(X);
  Process->setTargets(Targets);
  // Fewer results say too little about whether they hang together.
  constexpr std::size_t LeastJudged = 30;
  Noise = Xs.size() >= LeastJudged && Process->explainedShare() < 0.15;
}

double PriorModel::score(const Point &P) const {
  Point Projected = P;
  for (std::size_t I = 0; I < P.size(); ++I)
    if (!Known.Shared[I])
      Projected[I] = 0;
  const auto Found = Scores.find(Projected);
  return Found != Scores.end() ? Found->second
                               : Process->meanAt(Describe.encode(Projected));
}

std::vector<Point> PriorModel::favourites(const Space &Domain,
                                          std::size_t Count,
                                          Random &Rng) const {
  constexpr int MaxTries = 8;
  std::vector<Point> Result;
  for (const Outcome &O : Known.Results) {
    if (Result.size() == Count || O.Cost == Failed)
      break;
    Point P = O.Where;
    for (int Try = 0; Try < MaxTries; ++Try) {
      for (std::size_t I = 0; I < P.size(); ++I)
        if (!Known.Shared[I])
          P[I] = Rng() % Domain.parameters()[I].Values.size();
      if (Domain.contains(P)) {
        Result.push_back(std::move(P));
        break;
      }
    }
  }
  return Result;
}

} // namespace pragmatune
