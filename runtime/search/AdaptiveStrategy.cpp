#include "runtime/search/AdaptiveStrategy.h"

#include <algorithm>

namespace pragmatune {

AdaptiveStrategy::AdaptiveStrategy(const SearchContext &Context)
    : Domain(Context.Domain), Rng(~Context.Seed),
      Fallback(Context.Domain, Context.Seed) {
  for (std::size_t I = 0; I < Domain.parameters().size(); ++I)
    if (Domain.parameters()[I].Values.size() > 1)
      Free.push_back(I);
}

std::optional<Point> AdaptiveStrategy::ask() {
  std::optional<Point> P = propose();
  while (!P || isTaken(*P))
    if (P = Fallback.next(); !P)
      return std::nullopt;
  Taken.emplace(*P, std::nullopt);
  return P;
}

void AdaptiveStrategy::tell(const Point &P, std::optional<double> Cost) {
  std::optional<double> &Known = Taken[P];
  if (Known)
    return;
  Known = Cost.value_or(Failed);
  Results.push_back({P, *Known});
  learn(Results.back());
}

std::optional<double> AdaptiveStrategy::costOf(const Point &P) const {
  const auto Found = Taken.find(P);
  return Found == Taken.end() ? std::nullopt : Found->second;
}

std::optional<Point> AdaptiveStrategy::openNeighbour(const Point &P) {
  // Changing a random parameter gives each the same chance, however many values
  // it has. The list then finds what that missed.
  for (std::size_t Try = 0; Try < 2 * Free.size(); ++Try) {
    Point Q = P;
    if (mutate(Q); isOpen(Q))
      return Q;
  }
  std::vector<Point> Around = neighbours(Domain, P, Rng);
  std::erase_if(Around, [&](const Point &Q) { return isTaken(Q); });
  if (Around.empty())
    return std::nullopt;
  return Around[below(Around.size())];
}

std::optional<Point> AdaptiveStrategy::openNear(const Point &P) {
  constexpr int MaxChanges = 4, TriesEach = 32;
  if (isOpen(P))
    return P;
  if (std::optional<Point> Q = openNeighbour(P))
    return Q;
  for (int Try = 2 * TriesEach; Try < (MaxChanges + 1) * TriesEach; ++Try) {
    Point Q = P;
    for (int Change = 0; Change < Try / TriesEach; ++Change)
      mutate(Q);
    if (isOpen(Q))
      return Q;
  }
  return std::nullopt;
}

void AdaptiveStrategy::mutate(Point &P) {
  if (Free.empty())
    return;
  const std::size_t I = Free[below(Free.size())];
  const std::size_t Count = Domain.parameters()[I].Values.size();
  P[I] = (P[I] + 1 + below(Count - 1)) % Count;
}

std::vector<Point> neighbours(const Space &Domain, const Point &P,
                              Random &Rng) {
  constexpr std::int64_t LongList = 32, Reach = 4, Leaps = 8;
  std::vector<Point> Result;
  Point Q = P;
  for (std::size_t I = 0; I < P.size(); ++I) {
    const std::int64_t Count = std::ssize(Domain.parameters()[I].Values);
    const auto Try = [&](std::int64_t Position) {
      Q[I] = Position;
      if (Position >= 0 && Position < Count && Q[I] != P[I] &&
          Domain.contains(Q))
        Result.push_back(Q);
    };
    if (Count <= LongList) {
      for (std::int64_t Position = 0; Position < Count; ++Position)
        Try(Position);
    } else {
      for (std::int64_t Step = -Reach; Step <= Reach; ++Step)
        Try(P[I] + Step);
      for (std::int64_t Leap = 0; Leap < Leaps; ++Leap)
        Try(Rng() % Count);
    }
    Q[I] = P[I];
  }
  return Result;
}

std::vector<Point> diagonals(const Space &Domain, const Point &P, Random &Rng) {
  constexpr std::size_t MostTried = 96;
  struct Step {
    std::size_t Parameter;
    std::uint32_t Position;
  };
  std::vector<Step> Steps;
  for (std::size_t I = 0; I < P.size(); ++I) {
    if (P[I] > 0)
      Steps.push_back({I, P[I] - 1});
    if (P[I] + 1 < Domain.parameters()[I].Values.size())
      Steps.push_back({I, P[I] + 1});
  }
  std::vector<std::pair<Step, Step>> Moves;
  for (const Step First : Steps)
    for (const Step Second : Steps)
      if (First.Parameter < Second.Parameter)
        Moves.emplace_back(First, Second);
  std::ranges::shuffle(Moves, Rng);
  Moves.resize(std::min(Moves.size(), MostTried));
  std::vector<Point> Result;
  for (const auto &[First, Second] : Moves) {
    Point Q = P;
    Q[First.Parameter] = First.Position;
    Q[Second.Parameter] = Second.Position;
    if (Domain.contains(Q))
      Result.push_back(std::move(Q));
  }
  return Result;
}

} // namespace pragmatune
