// `local`: iterated local search. It moves to the first better neighbour, and
// from a local optimum jumps a few changes away from the best point so far.

#include "runtime/search/AdaptiveStrategy.h"
#include "runtime/search/Strategies.h"

namespace pragmatune {
namespace {

class Local final : public AdaptiveStrategy {
public:
  explicit Local(const SearchContext &Context) : AdaptiveStrategy(Context) {}

private:
  static constexpr std::size_t Starts = 10;
  static constexpr int JumpLength = 3;

  std::optional<Point> propose() override {
    if (takenCount() < Starts || !Best)
      return std::nullopt;
    if (Current)
      if (std::optional<Point> P = openNeighbour(Current->Where))
        return P;
    Current.reset();
    Point P = Best->Where;
    for (int Change = 0; Change < JumpLength; ++Change)
      mutate(P);
    return openNear(P);
  }

  void learn(const Outcome &Result) override {
    if (Result.Cost == Failed)
      return;
    if (!Current || Result.Cost < Current->Cost)
      Current = Result;
    if (!Best || Result.Cost < Best->Cost)
      Best = Result;
  }

  /// There is no Current during a jump.
  std::optional<Outcome> Current, Best;
};

} // namespace

std::unique_ptr<Strategy> makeLocal(const SearchContext &Context) {
  return std::make_unique<Local>(Context);
}

} // namespace pragmatune
