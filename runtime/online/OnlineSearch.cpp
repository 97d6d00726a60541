#include "runtime/online/OnlineSearch.h"

#include "runtime/online/OverheadBudget.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// After so many candidates, a size gives way to another that waits.
constexpr std::size_t TurnLength = 16;

/// Enough for one configuration to be among those of several sizes or kernels.
constexpr std::size_t Finalists = 12;

} // namespace

OnlineSearch::OnlineSearch(const Task &Job, ApplicationExecutor &Exec,
                           Store &Results, WinnerCache &Winners,
                           ApplicationCalls &App)
    : Job(Job), Exec(Exec), Live(Exec.live()), Results(Results),
      Winners(Winners), App(App), Options{.Strategy = "auto"},
      Search(Job, 0, Options, Results, Exec, "online" + Live.Aliases) {}

/// Returns whether one more candidate is expected to save more than it costs.
bool OnlineSearch::pays(double ExtraCost) {
  const std::optional<double> Left = App.left();
  return !Left ||
         paysBack(*Left, Live.BestMs / 1000, Search.history().trials().size(),
                  ExtraCost + Exec.candidateCost());
}

std::string OnlineSearch::run(bool Remeasure) {
  // Only another space makes a finished search worth starting again.
  const std::string Request = digest("online" + spaceText(Job.Domains[0]));
  const std::int64_t StudyId = Search.history().key().Id;
  if (Remeasure)
    Results.reopen(StudyId);
  else if (Winners.winner(Search.size(), Live.Aliases) == Live.Best.Values &&
           Results.isFinished(StudyId, Request))
    return {};
  Search.resume(std::nullopt);
  if (!pays(Exec.selectCost()))
    return {};
  if (std::string Vacuous = Exec.select({}).Vacuous; !Vacuous.empty())
    return Vacuous;
  recordBaseline();
  const StopReason Reason = explore();
  save();
  if (Reason != StopReason::Interrupted)
    Results.markFinished(StudyId, Request);
  return {};
}

/// Puts the best and the default on record. A winner from elsewhere has yet to
/// see this application's data.
void OnlineSearch::recordBaseline() {
  TrialHistory &History = Search.history();
  const auto StoredMs = [&](const Config &Values) {
    const Trial *Stored = History.find(Values);
    return Stored ? Stored->Cost : std::nullopt;
  };
  const auto Measure = [&](const Config &Values) {
    History.record(
        Search.toTrial(Exec.runAlone(Values, Request::Timer::Estimate)));
  };
  if (const Config Best = Live.Best.Values;
      Best != Live.Default.Values && !StoredMs(Best))
    if (const Completion Done = Exec.runAlone(Best, Request::Timer::None);
        !Done.Result.ok())
      History.record(Search.toTrial(Done));
  if (const std::optional<double> Ms = StoredMs(Live.Best.Values))
    Exec.setBestTime(*Ms);
  else
    Measure(Live.Best.Values);
  if (!StoredMs(Live.Default.Values))
    Measure(Live.Default.Values);
  // The store outlives a tuned file that was deleted.
  if (const Config Leader = History.ranking()[0]->Values;
      Leader != Live.Best.Values)
    Measure(Leader);
  save();
}

StopReason OnlineSearch::explore() {
  const Space &Domain = Job.Domains[0];
  const SearchLimits Limits = withDefaults({}, Options.Strategy, Domain);
  std::vector<Point> Hints;
  Guests = Winners.guests(Search.size());
  for (const Config &Values : Guests)
    if (Search.inSpace(Values))
      Hints.push_back(*Domain.point(Values));
  SearchContext Context = Search.strategyContext(Limits, Winners.all());
  Context.TimeLimited = true;
  const std::unique_ptr<Strategy> Chooser =
      makeStrategy(Options.Strategy, Context);
  BudgetedSearch Budgeted(Domain, *Chooser, Limits, {}, Hints);

  std::size_t Tried = 0;
  const auto KeepGoing = [&] {
    if (!pays(0))
      return false;
    if (++Tried > TurnLength && App.othersWait()) {
      save();
      throw Paused();
    }
    return true;
  };
  const auto SaveIfBest = [&](const Trial &Done) {
    if (Done.Values == Live.Best.Values)
      save();
  };
  return Search.explore(Budgeted,
                        {.KeepGoing = KeepGoing, .OnResult = SaveIfBest});
}

void OnlineSearch::save() {
  const TrialHistory &History = Search.history();
  TunedResult R = Search.emptyResult();
  R.Kernel += Live.Aliases;
  R.Best = {Live.Best.Values, Live.BestMs};
  R.Default = {Live.Default.Values,
               History.find(Live.Default.Values)->Result.TimeMs.Median};
  for (const Trial *T : History.ranking())
    if (!R.find(T->Values) && (R.Finalists.size() < Finalists ||
                               std::ranges::count(Guests, T->Values)))
      R.Finalists.push_back({T->Values, *T->Cost});
  Winners.save(R);
}

} // namespace pragmatune
