#include "tool/lint/Spaces.h"

namespace pragmatune {

Space declaredSpace(const Plan &P) {
  return spaceOf(P, problemsOf(P, nullptr), nullptr);
}

Space without(const Space &Domain,
              const std::function<bool(const Constraint &)> &Dropped) {
  std::vector<Constraint> Kept = Domain.constraints();
  std::erase_if(Kept, Dropped);
  return {Domain.parameters(), std::move(Kept)};
}

std::optional<Config> counterexample(const Space &Domain, Constraint Rule) {
  Rule.Rule.Condition = "!(" + Rule.Rule.Condition + ")";
  std::vector<Constraint> Rules = Domain.constraints();
  Rules.push_back(std::move(Rule));
  const Space Broken(Domain.parameters(), std::move(Rules));
  // A sample is bounded in time; the first point is the same on every machine.
  if (Random Rng(0); !Broken.sample(Rng))
    return std::nullopt;
  return Broken.config(*Broken.cursor()->next());
}

bool isEmpty(const Space &Domain) {
  if (Random Rng(0); Domain.sample(Rng))
    return false;
  const SpaceSize Size = Domain.size();
  return Size.Exact && Size.Count == 0;
}

} // namespace pragmatune
