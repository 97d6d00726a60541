#include "runtime/tune/BudgetedSearch.h"

#include "runtime/support/Stopwatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace pragmatune {

SearchLimits withDefaults(SearchLimits Given, std::string_view StrategyName,
                          const Space &Domain) {
  if (Given.Budget || Given.Seconds || traitsOf(StrategyName).Exhaustive)
    return Given;
  Given.Budget = DefaultBudget;
  if (Domain.size(Space::DefaultEffort / 4).Count > DefaultBudget)
    Given.Patience = DefaultPatience;
  return Given;
}

std::string describe(StopReason Reason, const SearchLimits &Limits) {
  switch (Reason) {
  case StopReason::Exhausted:
    return "every configuration was tried";
  case StopReason::Budget:
    return fmt::format("the budget of {} is spent", Limits.Budget.value_or(0));
  case StopReason::TimeLimit:
    return fmt::format("the time limit of {} s is reached",
                       Limits.Seconds.value_or(0));
  case StopReason::Stalled:
    return fmt::format("no improvement in the last {} configurations",
                       Limits.Patience.value_or(0));
  case StopReason::Interrupted:
    break;
  }
  return "interrupted";
}

double totalSeconds(const Measurement &M) {
  return M.CompileSeconds + M.VerifySeconds + M.RunSeconds;
}

BudgetedSearch::BudgetedSearch(const Space &Domain, Strategy &Chooser,
                               const SearchLimits &Limits,
                               std::function<double()> Clock,
                               std::vector<Point> Hints)
    : Domain(Domain), Chooser(Chooser), Limits(Limits), Clock(std::move(Clock)),
      Hints(std::move(Hints)) {}

void BudgetedSearch::resume(const std::vector<Trial> &Known) {
  // A result outside the space, as the default's may be, still costs budget.
  std::set<Config> Outside;
  for (const Trial &T : Known) {
    const std::optional<Point> P = Domain.point(T.Values);
    if (!P || !Domain.contains(*P))
      Outside.insert(T.Values);
    else if (Taken.insert(*P).second)
      learn(*P, T);
  }
  Spent = Taken.size() + Outside.size();
}

bool BudgetedSearch::fill(std::size_t Capacity,
                          const std::function<void(const Config &)> &Submit) {
  if (Outstanding > 0 && isOutOfTime()) {
    Reason = StopReason::TimeLimit;
    return false;
  }
  while (!Blocked && Outstanding < std::max<std::size_t>(Capacity, 1))
    if (const std::optional<StopReason> Why = submitOne(Submit)) {
      Reason = *Why;
      Blocked = true;
    }
  return Outstanding > 0;
}

/// Submits the next configuration, or returns why it cannot.
std::optional<StopReason>
BudgetedSearch::submitOne(const std::function<void(const Config &)> &Submit) {
  const bool HasBudget = !Limits.Budget || Spent < *Limits.Budget;
  if (!HasBudget && Outstanding > 0)
    return StopReason::Budget;
  if (HasBudget && isStalled())
    return StopReason::Stalled;
  // Even with no budget left, asking tells whether the space was covered.
  const std::optional<Point> P = nextPoint();
  if (!P)
    return StopReason::Exhausted;
  if (!HasBudget)
    return StopReason::Budget;
  if (isOutOfTime())
    return StopReason::TimeLimit;
  Submit(Domain.config(*P));
  ++Outstanding;
  ++Spent;
  return std::nullopt;
}

void BudgetedSearch::tell(const Trial &Done) {
  --Outstanding;
  Blocked = false;
  if (const std::optional<Point> P = Domain.point(Done.Values))
    learn(*P, Done);
}

void BudgetedSearch::learn(const Point &P, const Trial &Done) {
  const std::optional<double> Cost =
      Done.Cost && std::isfinite(*Done.Cost) ? Done.Cost : std::nullopt;
  const Stopwatch Watch;
  Chooser.tell(P, Cost);
  Chooser.charge(P, totalSeconds(Done.Result));
  StrategySeconds += Watch.seconds();
  ++SinceGain;
  if (Cost &&
      (!CostAtLastGain ||
       *Cost < *CostAtLastGain - LeastGain * std::abs(*CostAtLastGain))) {
    CostAtLastGain = Cost;
    SinceGain = 0;
  }
}

double BudgetedSearch::takeStrategySeconds() {
  return std::exchange(StrategySeconds, 0);
}

bool BudgetedSearch::isStalled() const {
  return Limits.Patience && CostAtLastGain && SinceGain >= *Limits.Patience;
}

bool BudgetedSearch::isOutOfTime() const {
  return Limits.Seconds && Clock() >= *Limits.Seconds;
}

std::optional<Point> BudgetedSearch::nextPoint() {
  while (NextHint < Hints.size())
    if (const Point &P = Hints[NextHint++]; Taken.insert(P).second)
      return P;
  // The strategy does not know of a hint until its result is in, so it may
  // propose that point too.
  const Stopwatch Watch;
  std::optional<Point> P = Chooser.ask();
  while (P && !Taken.insert(*P).second)
    P = Chooser.ask();
  StrategySeconds += Watch.seconds();
  return P;
}

} // namespace pragmatune
