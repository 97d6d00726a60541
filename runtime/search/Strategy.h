// A strategy chooses what to measure next. It knows nothing of devices.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_STRATEGY_H
#define PRAGMATUNE_RUNTIME_SEARCH_STRATEGY_H

#include "runtime/space/Space.h"

#include <functional>

namespace pragmatune {

class Strategy {
public:
  virtual ~Strategy() = default;

  /// A valid point that was neither proposed nor told before, or nothing once
  /// there is none. Earlier proposals may still be outstanding.
  virtual std::optional<Point> ask() = 0;

  /// Cost is lower for better points, and absent for a failure. P may be one
  /// that was never proposed: the default, or a stored result.
  virtual void tell(const Point &P, std::optional<double> Cost) = 0;
};

struct SearchContext {
  Space Domain;
  std::uint64_t Seed = 0;
  /// The most points that will be told, where that is known.
  std::optional<std::size_t> Budget;
  /// Empty where the block is not known.
  std::function<std::int64_t(const Point &)> ThreadsPerBlock;
  std::int64_t WarpSize = 32;
};

std::vector<std::string> strategyNames();
/// Throws UsageError for an unknown name.
std::unique_ptr<Strategy> makeStrategy(std::string_view Name,
                                       const SearchContext &Context);

} // namespace pragmatune

#endif
