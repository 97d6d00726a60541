#include "runtime/search/Strategies.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct Entry {
  std::string Name;
  StrategyMaker Make;
  StrategyTraits Traits;
  /// Null where the strategy has no options.
  StrategyMaker (*WithOptions)(std::string_view) = nullptr;
};

std::vector<Entry> &table() {
  static std::vector<Entry> Table = {
      {"auto", makeAuto, {.TakesPriors = true}},
      {"exhaustive", makeExhaustive, {.Exhaustive = true}},
      {"random", makeRandom},
      {"bayes", bayesWith(""), {}, bayesWith},
      {"genetic", makeGenetic},
      {"annealing", makeAnnealing},
      {"pso", makeSwarm},
      {"local", makeLocal},
  };
  return Table;
}

StrategyMaker lookUp(std::string_view Text) {
  const std::string_view Name = Text.substr(0, Text.find(':'));
  const auto Found = std::ranges::find(table(), Name, &Entry::Name);
  if (Found == table().end()) {
    std::string Known;
    for (const Entry &E : table())
      Known += (Known.empty() ? "" : ", ") + E.Name;
    fail<UsageError>("there is no strategy '{}' among {}{}", Name, Known,
                     didYouMean(Name, strategyNames()));
  }
  if (Name == Text)
    return Found->Make;
  if (!Found->WithOptions)
    fail<UsageError>("the strategy '{}' has no options", Name);
  return Found->WithOptions(Text.substr(Name.size() + 1));
}

} // namespace

void addStrategy(std::string Name, StrategyFactory Make) {
  std::erase_if(table(), [&](const Entry &E) { return E.Name == Name; });
  StrategyMaker Adapted = adaptCustom(Name, std::move(Make));
  table().push_back({std::move(Name), std::move(Adapted)});
}

bool budgetCovers(const SearchContext &Context) {
  if (!Context.Budget || Context.TimeLimited)
    return false;
  const SpaceSize Size = Context.Domain.size(Space::DefaultEffort / 4);
  return Size.Exact && Size.Count <= *Context.Budget;
}

StrategyTraits traitsOf(std::string_view Name) {
  const auto Found =
      std::ranges::find(table(), Name.substr(0, Name.find(':')), &Entry::Name);
  return Found == table().end() ? StrategyTraits() : Found->Traits;
}

bool usesPriors(std::string_view Name, const SearchContext &Context) {
  return traitsOf(Name).TakesPriors && !budgetCovers(Context);
}

std::vector<std::string> strategyNames() {
  std::vector<std::string> Names;
  for (const Entry &E : table())
    Names.push_back(E.Name);
  return Names;
}

void checkStrategy(std::string_view Name) { lookUp(Name); }

std::unique_ptr<Strategy> makeStrategy(std::string_view Name,
                                       const SearchContext &Context) {
  return lookUp(Name)(Context);
}

} // namespace pragmatune
