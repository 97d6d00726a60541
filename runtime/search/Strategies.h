// The built-in strategies. Others reach them by name, through makeStrategy.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_STRATEGIES_H
#define PRAGMATUNE_RUNTIME_SEARCH_STRATEGIES_H

#include "runtime/search/Strategy.h"

namespace pragmatune {

std::unique_ptr<Strategy> makeAuto(const SearchContext &Context);
std::unique_ptr<Strategy> makeExhaustive(const SearchContext &Context);
std::unique_ptr<Strategy> makeRandom(const SearchContext &Context);

} // namespace pragmatune

#endif
