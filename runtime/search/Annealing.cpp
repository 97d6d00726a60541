// `annealing`: simulated annealing. Energy is the share of results that are
// better, so temperatures need no unit.

#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/Strategies.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

class Annealing final : public AdaptiveStrategy {
public:
  explicit Annealing(const SearchContext &Context)
      : AdaptiveStrategy(Context) {}

private:
  static constexpr std::size_t Starts = 10;
  /// Results from the hottest to the coldest, after which it heats up again.
  static constexpr std::size_t Cycle = 100;
  static constexpr double Hottest = 0.1, Coldest = 0.005;

  std::optional<Point> propose() override {
    if (takenCount() < Starts || !Current)
      return std::nullopt;
    Proposed = true;
    Point P = Current->Where;
    // An occasional second change crosses ridges that restrictions make.
    if (below(4) == 0)
      mutate(P);
    return openNear(P);
  }

  void learn(const Outcome &Result) override {
    if (Result.Cost == Failed)
      return;
    Sorted.insert(std::ranges::upper_bound(Sorted, Result.Cost), Result.Cost);
    if (!Current || Result.Cost < Current->Cost || (Proposed && climbs(Result)))
      Current = Result;
  }

  bool climbs(const Outcome &Result) {
    const double Progress = double(results().size() % Cycle) / Cycle;
    const double Temperature = Hottest * std::pow(Coldest / Hottest, Progress);
    return uniform() <
           std::exp((energy(*Current) - energy(Result)) / Temperature);
  }

  double energy(const Outcome &Result) const {
    const auto Better = std::ranges::lower_bound(Sorted, Result.Cost);
    return double(Better - Sorted.begin()) / Sorted.size();
  }

  std::optional<Outcome> Current;
  /// Until then results are starts or stored ones, and the best is kept.
  bool Proposed = false;
  std::vector<double> Sorted;
};

} // namespace

std::unique_ptr<Strategy> makeAnnealing(const SearchContext &Context) {
  return std::make_unique<Annealing>(Context);
}

} // namespace pragmatune
