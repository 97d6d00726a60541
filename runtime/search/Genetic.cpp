// `genetic`: a steady-state genetic algorithm. Each result competes for a place
// as it arrives, so no generation has to finish before the next proposal.

#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/Strategies.h"

#include <algorithm>

namespace pragmatune {
namespace {

class Genetic final : public AdaptiveStrategy {
public:
  explicit Genetic(const SearchContext &Context) : AdaptiveStrategy(Context) {}

private:
  /// Small, since budgets are a few hundred.
  static constexpr std::size_t PopulationSize = 20;
  static constexpr double MutationChance = 0.3;

  std::optional<Point> propose() override {
    if (takenCount() < PopulationSize || Population.size() < 2)
      return std::nullopt;
    Point Child = parent();
    const Point &Other = parent();
    for (std::size_t I = 0; I < Child.size(); ++I)
      if (below(2))
        Child[I] = Other[I];
    if (uniform() < MutationChance)
      mutate(Child);
    return openNear(Child);
  }

  void learn(const Outcome &Result) override {
    if (Result.Cost == Failed)
      return;
    Population.insert(std::ranges::upper_bound(Population, Result), Result);
    if (Population.size() > PopulationSize)
      Population.pop_back();
  }

  /// The better of two random members.
  const Point &parent() {
    const std::size_t First = below(Population.size());
    return Population[std::min(First, below(Population.size()))].Where;
  }

  /// Best first.
  std::vector<Outcome> Population;
};

} // namespace

std::unique_ptr<Strategy> makeGenetic(const SearchContext &Context) {
  return std::make_unique<Genetic>(Context);
}

} // namespace pragmatune
