// Strategies by name, and what they may know of the problem.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_STRATEGY_H
#define PRAGMATUNE_RUNTIME_SEARCH_STRATEGY_H

#include "runtime/search/Prior.h"

#include <pragmatune/Strategy.h>

#include <array>

namespace pragmatune {

struct SearchContext {
  Space Domain;
  std::uint64_t Seed = 0;
  /// The most points that will be told, where that is known.
  std::optional<std::size_t> Budget;
  /// The run ends by the clock, so what is quick to try is worth more.
  bool TimeLimited = false;
  /// A point's threads per block in x, y and z. Empty where that is not known.
  /// It is called for many points that are never tried, and may throw Error.
  std::function<std::array<std::int64_t, 3>(const Point &)> Block;
  std::int64_t WarpSize = 32;
  /// Other amounts that are known before compiling, such as the number of
  /// blocks and the bytes of shared memory. They are called as Block is.
  std::vector<std::function<std::int64_t(const Point &)>> Amounts;
  /// The most relevant first. Only `auto` uses them.
  std::vector<Prior> Priors;
};

/// `auto` uses the first so many priors that overlap the space.
constexpr std::size_t MaxPriors = 6;

/// What can be known of a strategy before one is made.
struct StrategyTraits {
  /// It is meant to try the whole space, so it gets no default budget.
  bool Exhaustive = false;
  /// It can make use of SearchContext::Priors.
  bool TakesPriors = false;
};

/// Name is as for makeStrategy. An unknown one has no trait.
StrategyTraits traitsOf(std::string_view Name);

/// Whether a strategy would look at Context.Priors. `auto` does, unless its
/// budget covers the space.
bool usesPriors(std::string_view Name, const SearchContext &Context);

std::vector<std::string> strategyNames();
/// Throws UsageError unless makeStrategy takes Name.
void checkStrategy(std::string_view Name);
/// Name may have options, as in `bayes:ei:random-starts`. Throws UsageError for
/// an unknown name or option.
std::unique_ptr<Strategy> makeStrategy(std::string_view Name,
                                       const SearchContext &Context);

} // namespace pragmatune

#endif
