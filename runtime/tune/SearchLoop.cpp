#include "runtime/tune/SearchLoop.h"

#include "runtime/search/Sampler.h"

#include <algorithm>
#include <cmath>
#include <set>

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
      const std::optional<Trial> Done = Judge.wait();
      if (!Done)
        return StopReason::Interrupted;
      --Outstanding;
      if (Request.OnResult)
        Request.OnResult(*Done);
      if (const std::optional<Point> P = Domain.point(Done->Values))
        tell(*P, Done->Cost);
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
        tell(*P, T.Cost);
    }
    Spent = Taken.size() + Outside.size();
  }

  void tell(const Point &P, std::optional<double> Cost) {
    Chooser.tell(P, Cost && std::isfinite(*Cost) ? Cost : std::nullopt);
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
    std::optional<Point> P = Chooser.ask();
    while (P && !Taken.insert(*P).second)
      P = Chooser.ask();
    return P;
  }

  const Space &Domain;
  Strategy &Chooser;
  Evaluator &Judge;
  const SearchRequest &Request;
  PointSet Taken;
  std::size_t Spent = 0, Outstanding = 0, NextHint = 0;
};

} // namespace

StopReason runSearch(const Space &Domain, Strategy &Chooser, Evaluator &Judge,
                     const SearchRequest &Request) {
  return Loop(Domain, Chooser, Judge, Request).run();
}

} // namespace pragmatune
