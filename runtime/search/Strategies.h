// The built-in strategies. Others reach them by name, through makeStrategy.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_STRATEGIES_H
#define PRAGMATUNE_RUNTIME_SEARCH_STRATEGIES_H

#include "runtime/search/Strategy.h"

namespace pragmatune {

bool budgetCovers(const SearchContext &Context);

std::unique_ptr<Strategy> makeAuto(const SearchContext &Context);
std::unique_ptr<Strategy> makeAnnealing(const SearchContext &Context);
std::unique_ptr<Strategy> makeGenetic(const SearchContext &Context);
std::unique_ptr<Strategy> makeLocal(const SearchContext &Context);
std::unique_ptr<Strategy> makeSwarm(const SearchContext &Context);
std::unique_ptr<Strategy> makeExhaustive(const SearchContext &Context);
std::unique_ptr<Strategy> makeRandom(const SearchContext &Context);

using StrategyMaker =
    std::function<std::unique_ptr<Strategy>(const SearchContext &)>;

/// Colons separate the options. Throws UsageError for an unknown one.
StrategyMaker bayesWith(std::string_view Options);

/// Gives a user's strategy its view of the space, and checks its proposals.
StrategyMaker adaptCustom(std::string Name, StrategyFactory Make);

} // namespace pragmatune

#endif
