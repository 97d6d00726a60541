#include "runtime/search/Strategies.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

namespace pragmatune {
namespace {

struct Entry {
  std::string Name;
  std::function<std::unique_ptr<Strategy>(const SearchContext &)> Make;
};

std::vector<Entry> &table() {
  static std::vector<Entry> Table = {
      {"auto", makeAuto},
      {"exhaustive", makeExhaustive},
      {"random", makeRandom},
  };
  return Table;
}

} // namespace

std::vector<std::string> strategyNames() {
  std::vector<std::string> Names;
  for (const Entry &E : table())
    Names.push_back(E.Name);
  return Names;
}

std::unique_ptr<Strategy> makeStrategy(std::string_view Name,
                                       const SearchContext &Context) {
  for (const Entry &E : table())
    if (E.Name == Name)
      return E.Make(Context);
  fail<UsageError>("there is no strategy '{}'{}", Name,
                   didYouMean(Name, strategyNames()));
}

} // namespace pragmatune
