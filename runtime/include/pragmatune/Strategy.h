// A search strategy of your own, for a harness. See docs/search.md.

#ifndef PRAGMATUNE_STRATEGY_H
#define PRAGMATUNE_STRATEGY_H

#include <pragmatune/Plan.h>

#include <functional>
#include <memory>
#include <optional>

namespace pragmatune {

/// A configuration as a position in each parameter's Values.
using Point = std::vector<std::uint32_t>;

/// Chooses what to measure next. It knows nothing of devices.
class Strategy {
public:
  virtual ~Strategy() = default;

  /// A valid point that was neither proposed nor told before, or nothing once
  /// there is none. Earlier proposals may still be outstanding.
  virtual std::optional<Point> ask() = 0;

  /// Cost is lower for better points, may be negative, and is absent for a
  /// failure. P may be one that was never proposed: the default, or a stored
  /// result.
  virtual void tell(const Point &P, std::optional<double> Cost) = 0;

  /// Follows tell with the seconds that it took to compile, check and time P.
  virtual void charge(const Point & /*P*/, double /*Seconds*/) {}

  /// Returns whether results change what it proposes. If they do not, more
  /// proposals are kept outstanding, which keeps the compilers busier.
  virtual bool adapts() const { return true; }
};

/// What a strategy is to search. A copy stays usable.
struct SearchSpace {
  std::vector<Parameter> Parameters;
  /// Whether a point satisfies the restrictions.
  std::function<bool(const Point &)> Contains;
  /// Gives every valid point once, in a random order, and then nothing.
  std::function<std::optional<Point>()> Draw;
  std::uint64_t Seed = 0;
  /// The most points that will be told, where that is known.
  std::optional<std::size_t> Budget;
};

using StrategyFactory =
    std::function<std::unique_ptr<Strategy>(const SearchSpace &)>;

/// Makes `--strategy Name` available, in place of any other of that name. Call
/// it at the start of `main`. A repeated proposal is skipped, and an invalid
/// one ends the run with an error.
void addStrategy(std::string Name, StrategyFactory Make);

} // namespace pragmatune

#endif
