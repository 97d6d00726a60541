#include "runtime/check/Cover.h"

#include "runtime/search/Sampler.h"

#include <queue>
#include <utility>

namespace pragmatune {
namespace {

/// The points that the cover is chosen from, before rare values are added.
constexpr std::size_t PoolSize = 10'000;
/// Bounds on the search for values and pairs that the pool lacks.
constexpr std::size_t MostRareValues = 100, MostRarePairs = 20'000,
                      TriesForAPair = 50;

/// Numbers each value of each parameter, and each pair of those.
class Features {
public:
  explicit Features(const Space &Domain) {
    for (const Parameter &Param : Domain.parameters())
      Starts.push_back(std::exchange(Count, Count + Param.Values.size()));
  }

  std::uint64_t value(std::size_t Param, std::uint32_t Position) const {
    return Starts[Param] + Position;
  }
  std::uint64_t pair(std::uint64_t First, std::uint64_t Second) const {
    return First * Count + Second;
  }

  void add(const Point &P) {
    visit(P, [](auto &Set, std::uint64_t Id) { return Set.insert(Id).second; });
  }
  void remove(const Point &P) {
    visit(P, [](auto &Set, std::uint64_t Id) { return Set.erase(Id) > 0; });
  }
  /// How many of P's values, and of its pairs, are here.
  std::pair<int, int> count(const Point &P) {
    return visit(P,
                 [](auto &Set, std::uint64_t Id) { return Set.contains(Id); });
  }

  std::unordered_set<std::uint64_t> Values, Pairs;

private:
  template <typename Visitor>
  std::pair<int, int> visit(const Point &P, Visitor Visit) {
    std::pair<int, int> Hits;
    for (std::size_t I = 0; I < P.size(); ++I) {
      Hits.first += Visit(Values, value(I, P[I]));
      for (std::size_t J = I + 1; J < P.size(); ++J)
        Hits.second += Visit(Pairs, pair(value(I, P[I]), value(J, P[J])));
    }
    return Hits;
  }

  std::vector<std::uint64_t> Starts;
  std::uint64_t Count = 0;
};

struct Pool {
  const Space &Domain;
  Features Seen;
  Random Rng;
  std::vector<Point> Points;

  void add(Point P) {
    Seen.add(P);
    Points.push_back(std::move(P));
  }

  void addRareValues() {
    std::size_t Tries = 0;
    for (std::size_t I = 0; I < Domain.parameters().size(); ++I)
      for (std::uint32_t V = 0; V < Domain.parameters()[I].Values.size(); ++V) {
        if (Seen.Values.contains(Seen.value(I, V)) || ++Tries > MostRareValues)
          continue;
        std::vector<Parameter> Pinned = Domain.parameters();
        Pinned[I].Values = {Domain.parameters()[I].Values[V]};
        if (auto P = Space(Pinned, Domain.constraints()).sample(Rng)) {
          (*P)[I] = V;
          add(std::move(*P));
        }
      }
  }

  void addRarePairs() {
    std::vector<std::pair<std::size_t, std::uint32_t>> All;
    for (std::size_t I = 0; I < Domain.parameters().size(); ++I)
      for (std::uint32_t V = 0; V < Domain.parameters()[I].Values.size(); ++V)
        All.emplace_back(I, V);
    std::size_t Tries = 0;
    for (const auto &[I, V] : All)
      for (auto It = All.rbegin(); It->first > I && Tries < MostRarePairs; ++It)
        if (const auto [J, W] = *It; !Seen.Pairs.contains(
                Seen.pair(Seen.value(I, V), Seen.value(J, W)))) {
          ++Tries;
          graft(I, V, J, W);
        }
  }

  void graft(std::size_t I, std::uint32_t V, std::size_t J, std::uint32_t W) {
    for (std::size_t Try = 0; Try < TriesForAPair; ++Try) {
      Point P = Points[Rng() % Points.size()];
      P[I] = V;
      P[J] = W;
      if (Domain.contains(P)) {
        add(std::move(P));
        return;
      }
    }
  }
};

} // namespace

Cover coverPairs(const Space &Domain, const std::vector<Point> &Given,
                 std::size_t Budget, std::uint64_t Seed) {
  Pool Candidates{Domain, Features(Domain), Random(Seed)};
  Sampler Draw(Domain, Seed);
  for (std::optional<Point> P;
       Candidates.Points.size() < PoolSize && (P = Draw.next());)
    Candidates.add(std::move(*P));
  if (Candidates.Points.size() == PoolSize) {
    Candidates.addRareValues();
    Candidates.addRarePairs();
  }

  Features &Left = Candidates.Seen;
  for (const Point &P : Given)
    Left.remove(P);
  // A point's gain only falls, so one that still tops the queue is the best.
  std::priority_queue<std::pair<std::pair<int, int>, std::size_t>> Queue;
  for (std::size_t I = 0; I < Candidates.Points.size(); ++I)
    Queue.emplace(Left.count(Candidates.Points[I]), I);
  Cover Chosen;
  while (!Queue.empty() && Chosen.Points.size() < Budget) {
    const auto [Promised, Index] = Queue.top();
    Queue.pop();
    const Point &P = Candidates.Points[Index];
    const std::pair<int, int> Gain = Left.count(P);
    if (Gain == std::pair(0, 0))
      continue;
    if (Gain < Promised) {
      Queue.emplace(Gain, Index);
      continue;
    }
    Left.remove(P);
    Chosen.Points.push_back(P);
  }
  Chosen.ValuesLeft = Left.Values.size();
  Chosen.PairsLeft = Left.Pairs.size();
  return Chosen;
}

} // namespace pragmatune
