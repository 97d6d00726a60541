#include "runtime/tune/FinalRound.h"

#include "runtime/support/Stopwatch.h"

#include <algorithm>

namespace pragmatune {

void FinalRound::chooseEntrants() {
  std::vector<Config> &Entrants = Standings.Entrants;
  Entrants = {Search.defaults()};
  std::vector<Config> Candidates = Search.leaders(OwnFinalists);
  Candidates.insert(Candidates.end(), Standings.Guests.begin(),
                    Standings.Guests.end());
  for (const Config &Values : Candidates)
    if (const Trial *Known = History.find(Values);
        Search.inSpace(Values) && (!Known || Known->Cost) &&
        std::ranges::count(Entrants, Values) == 0)
      Entrants.push_back(Values);
  Standings.Finalists.clear();
  for (const Config &Values : Entrants)
    Standings.Finalists.push_back(
        {.Cost = [&Goal = Search.objective(), Values](
                     const Reading &Taken) { return Goal.cost(Values, Taken); },
         .Barred = !Search.task().honoursPins(Values)});
}

/// Takes the times of earlier finals from the store, if nothing has been
/// measured since and they had all of these entrants. Returns whether it did.
bool FinalRound::recallTimes() {
  const std::vector<Config> &Entrants = Standings.Entrants;
  const FinalTimes Stored = Results.finals(History.key().Id);
  if (Search.options().Fresh || History.measured() > 0 ||
      !std::ranges::all_of(Entrants, [&](const Config &Values) {
        const auto Found = Stored.find(Values);
        return Found != Stored.end() &&
               (!Found->second.empty() || !History.find(Values));
      }))
    return false;
  FinalTimes Joules = Results.finalEnergies(History.key().Id);
  for (std::size_t I = 0; I < Entrants.size(); ++I) {
    Standings.Finalists[I].TimesMs = Stored.at(Entrants[I]);
    Standings.Finalists[I].Joules = Joules[Entrants[I]];
  }
  Standings.DefaultCheck = History.find(Search.defaults())->Result;
  return true;
}

void FinalRound::selectProblem() {
  ProblemSetup Setup = Search.setup(Purpose::RunAlone);
  Setup.Upcoming = {Standings.Entrants.begin() + 1, Standings.Entrants.end()};
  if (const Measurement Outcome = Exec.select(Setup); !Outcome.ok())
    Search.failDefault(Outcome);
}

/// Returns nothing if the entrant fails.
std::optional<Measurement> FinalRound::runEntrant(std::size_t Index,
                                                  Request::Timer Time) {
  const Completion Done = Exec.runAlone(Standings.Entrants[Index], Time);
  if (Done.Result.ok())
    return Done.Result;
  if (Index == 0) {
    History.retractFailures();
    Search.failDefault(Done.Result);
  }
  if (History.find(Done.Values)) {
    History.record({Done.Values, Done.Result, std::nullopt}, Done.Device);
    LeaderFailed = true;
  }
  return std::nullopt;
}

/// Returns false if a leader has failed, so that another should take its place.
bool FinalRound::timeEntrants() {
  const std::vector<Config> &Entrants = Standings.Entrants;
  selectProblem();
  LeaderFailed = false;
  Standings.DefaultCheck = *runEntrant(0, Request::Timer::None);
  std::vector<bool> Verified(Entrants.size(), true);
  for (std::size_t I = 1; I < Entrants.size(); ++I)
    Verified[I] = runEntrant(I, Request::Timer::None).has_value();
  if (LeaderFailed)
    return false;
  runFinals(Standings.Finalists, [&](std::size_t I) {
    const std::optional<Measurement> Result =
        Verified[I] ? runEntrant(I, Request::Timer::Burst) : std::nullopt;
    return Result ? std::optional(Result->reading()) : std::nullopt;
  });
  FinalTimes Times, Joules;
  for (std::size_t I = 0; I < Entrants.size(); ++I) {
    Times[Entrants[I]] = Standings.Finalists[I].TimesMs;
    Joules[Entrants[I]] = Standings.Finalists[I].Joules;
  }
  Results.saveFinals(History.key().Id, Times, Joules);
  return !LeaderFailed;
}

FinalStandings FinalRound::run(const std::vector<Config> &Guests) {
  const Stopwatch Clock;
  Standings = {.Guests = Guests};
  for (bool Done = false; !Done;)
    try {
      chooseEntrants();
      Done = recallTimes() || timeEntrants();
    } catch (const LeadLost &) {
      continue;
    }
  Standings.Seconds = Clock.seconds();
  if (Standings.Finalists[decide(Standings.Finalists).Winner].Barred)
    fail("no configuration of '{}' with {} works{}",
         Search.task().Kernels->Name, toString(Search.task().Pinned),
         History.trials().size() > 1
             ? fmt::format(": {}: {}",
                           toString(History.trials().back().Result.Outcome),
                           History.trials().back().Result.Message)
             : " within the budget, which the default counts against");
  return Standings;
}

} // namespace pragmatune
