#include "runtime/tune/SearchLoop.h"

#include "runtime/search/Sampler.h"
#include "runtime/support/Stopwatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace pragmatune {
namespace {

class Loop {
public:
  Loop(const Space &Domain, Strategy &Chooser, Evaluator &Judge,
       const SearchRequest &Request)
      : Domain(Domain), Chooser(Chooser), Judge(Judge), Request(Request) {}

  StopReason run() {
    tellKnown();
    while (true) {
      const std::optional<StopReason> Reason = fill();
      if (Outstanding == 0)
        return Reason.value_or(StopReason::Exhausted);
      std::optional<Trial> Done = Judge.wait();
      if (!Done)
        return StopReason::Interrupted;
      --Outstanding;
      Done->Result.SearchSeconds = std::exchange(Thinking, 0);
      if (Request.OnResult)
        Request.OnResult(*Done);
      if (const std::optional<Point> P = Domain.point(Done->Values))
        tell(*P, *Done);
      if (outOfTime() && (Outstanding > 0 || next()))
        return StopReason::TimeLimit;
    }
  }

private:
  /// A known result outside the space, as the default may be, still costs
  /// budget.
  void tellKnown() {
    std::set<Config> Outside;
    for (const Trial &T : Request.Known) {
      const std::optional<Point> P = Domain.point(T.Values);
      if (!P || !Domain.contains(*P))
        Outside.insert(T.Values);
      else if (Taken.insert(*P).second)
        tell(*P, T);
    }
    Spent = Taken.size() + Outside.size();
  }

  void tell(const Point &P, const Trial &T) {
    const std::optional<double> Cost =
        T.Cost && std::isfinite(*T.Cost) ? T.Cost : std::nullopt;
    const Stopwatch Clock;
    Chooser.tell(P, Cost);
    Chooser.charge(P, totalSeconds(T.Result));
    Thinking += Clock.seconds();
    ++SinceGain;
    if (Cost && (!Mark || *Cost < *Mark - LeastGain * std::abs(*Mark))) {
      Mark = Cost;
      SinceGain = 0;
    }
  }

  bool stalled() const {
    return Request.Limits.Patience && Mark &&
           SinceGain >= *Request.Limits.Patience;
  }

  bool outOfTime() const {
    return Request.Limits.Seconds && Judge.seconds() >= *Request.Limits.Seconds;
  }

  /// Submits until the evaluator is full, or says why it cannot.
  std::optional<StopReason> fill() {
    while (Outstanding < std::max<std::size_t>(Judge.capacity(), 1)) {
      const bool Spare =
          !Request.Limits.Budget || Spent < *Request.Limits.Budget;
      if (!Spare && Outstanding > 0)
        return StopReason::Budget;
      if (Spare && stalled())
        return StopReason::Stalled;
      // Even with no budget left, asking tells whether the space was covered.
      const std::optional<Point> P = next();
      if (!P)
        return StopReason::Exhausted;
      if (!Spare)
        return StopReason::Budget;
      if (outOfTime())
        return StopReason::TimeLimit;
      Judge.submit(Domain.config(*P));
      ++Outstanding;
      ++Spent;
    }
    return std::nullopt;
  }

  /// The strategy does not know of a hint until its result is in, so it may
  /// propose that point too.
  std::optional<Point> next() {
    while (NextHint < Request.Hints.size())
      if (const Point &P = Request.Hints[NextHint++]; Taken.insert(P).second)
        return P;
    const Stopwatch Clock;
    std::optional<Point> P = Chooser.ask();
    while (P && !Taken.insert(*P).second)
      P = Chooser.ask();
    Thinking += Clock.seconds();
    return P;
  }

  const Space &Domain;
  Strategy &Chooser;
  Evaluator &Judge;
  const SearchRequest &Request;
  PointSet Taken;
  std::size_t Spent = 0, Outstanding = 0, NextHint = 0, SinceGain = 0;
  /// The cost at the last gain.
  std::optional<double> Mark;
  /// Seconds in the strategy since the last result.
  double Thinking = 0;
};

} // namespace

SearchLimits withDefaults(SearchLimits Given, std::string_view StrategyName,
                          const Space &Domain) {
  if (Given.Budget || Given.Seconds || StrategyName == "exhaustive")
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

StopReason runSearch(const Space &Domain, Strategy &Chooser, Evaluator &Judge,
                     const SearchRequest &Request) {
  return Loop(Domain, Chooser, Judge, Request).run();
}

} // namespace pragmatune
