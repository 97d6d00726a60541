#include "runtime/tune/FinalRound.h"

#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/StatusLine.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "runtime/tune/OtherSizes.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// Once so many have failed at other sizes, one leader that passes is enough.
constexpr std::size_t ManyFailures = 32;

/// Returns a digest of what the checks depend on, beside the study.
std::string checksRequest(const ProblemSearch &Search) {
  return digest(toString(Search.defaults()) + spaceText(Search.fullSpace()) +
                Search.task().Target.ShippingCompiler +
                (Search.options().Run.NoRaceCheck ? " no race check" : ""));
}

std::string whyNoneWorks(const TrialHistory &History,
                         const FinalChecks &Checks) {
  for (const auto &[Values, Failure] : Checks.AtOtherSizes)
    if (Failure)
      return " at other sizes: " + describe(*Failure);
  for (const auto &[Values, Verdict] : Checks.Races)
    if (Verdict.isFault())
      return ": " + Verdict.Message;
  if (History.trials().size() == 1)
    return " within the budget, which the default counts against";
  const Measurement &Last = History.trials().back().Result;
  return fmt::format(": {}: {}", toString(Last.Outcome), Last.Message);
}

} // namespace

/// Returns whether nothing is known against Values.
bool FinalRound::mayEnter(const Config &Values) const {
  const Trial *Known = History.find(Values);
  return (Search.inSpace(Values) || Search.inFullSpace(Values)) &&
         (!Known || Known->Cost) && !Standings.Checks.rejects(Values);
}

/// Returns the shipping compiler if that builds the default, and otherwise that
/// of the search.
std::string FinalRound::chooseCompiler() {
  const DeviceInfo &Target = Search.task().Target;
  if (Target.ShippingCompiler.empty())
    return Target.SearchCompiler;
  ProblemSetup Setup = Search.setup(Purpose::RunAlone);
  Setup.Work.AsShipped = true;
  Measurement Outcome = Exec.select(Setup);
  if (Outcome.ok())
    Outcome = Exec.runAlone(Search.defaults(), Request::Timer::None).Result;
  if (Outcome.Outcome != Status::CompileFailed)
    return Target.ShippingCompiler;
  printAboveStatus(fmt::format(
      "warning: {} does not compile '{}', so the result is for {}: {}\n",
      Target.ShippingCompiler, Search.task().Kernels->Name,
      Target.SearchCompiler, gist(Outcome.Message)));
  return Target.SearchCompiler;
}

bool FinalRound::buildsAsShipped() const {
  return Standings.Checks.Compiler != Search.task().Target.SearchCompiler;
}

bool FinalRound::registersDiffer() const {
  return std::ranges::any_of(
      Standings.Checks.ShippedUsage, [&](const auto &Entry) {
        const Trial *Searched = History.find(Entry.first);
        return Searched && Searched->Result.ok() &&
               (Searched->Result.Usage.Registers != Entry.second.Registers ||
                Searched->Result.Usage.SpillBytes != Entry.second.SpillBytes);
      });
}

bool FinalRound::hasLongRuns() const {
  constexpr double LongSeconds = 2;
  const Trial *Default = History.find(Search.defaults());
  return isProgram(*Search.task().Kernels) && Default &&
         Default->Result.VerifySeconds > LongSeconds;
}

void FinalRound::chooseEntrants() {
  const Plan &P = *Search.task().Kernels;
  const std::size_t Failures = std::ranges::count_if(
      Standings.Checks.AtOtherSizes,
      [](const auto &Entry) { return Entry.second.has_value(); });
  const std::size_t Wanted = registersDiffer() ? ManyFinalists
                             : hasLongRuns()   ? FewFinalists
                                               : OwnFinalists;
  const auto &Races = Standings.Checks.Races;
  // Where the default races, and so do the leaders, the kernel itself does.
  const bool IsHopeless = Standings.Checks.hasRace(Search.defaults()) &&
                          Races.size() > ManyFinalists;
  const auto Invites = [&](const Config &Values) {
    return mayEnter(Values) && (!IsHopeless || Races.contains(Values));
  };
  std::vector<Config> Candidates =
      Search.leaders(Failures < ManyFailures ? Wanted : 1, Invites);
  // `rewrite` needs a configuration that it can write whole.
  if (!Candidates.empty())
    Candidates.push_back(writablePart(P, Candidates[0]));
  for (Config &Values : Search.leaders(1, [&](const Config &Values) {
         return Values == writablePart(P, Values) && Invites(Values);
       }))
    Candidates.push_back(std::move(Values));
  Candidates.insert(Candidates.end(), Standings.Guests.begin(),
                    Standings.Guests.end());
  if (Standings.Committed)
    Candidates.push_back(Standings.Committed->Best.Values);

  std::vector<Config> &Entrants = Standings.Entrants;
  Entrants = {Search.defaults()};
  for (const Config &Values : Candidates)
    if (mayEnter(Values) && std::ranges::count(Entrants, Values) == 0)
      Entrants.push_back(Values);
  Standings.Finalists.clear();
  for (const Config &Values : Entrants)
    Standings.Finalists.push_back(
        {.Cost = [&Goal = Search.objective(), Values](
                     const Reading &Taken) { return Goal.cost(Values, Taken); },
         .Barred = !Search.inSpace(Values)});
}

void FinalRound::saveChecks() {
  Results.saveChecks(History.key().Id, checksRequest(Search), Standings.Checks);
}

/// Verifies new entrants at other sizes. Returns whether they all passed.
bool FinalRound::checkOtherSizes() {
  auto &Checked = Standings.Checks.AtOtherSizes;
  std::vector<Config> New;
  for (const Config &Values : Standings.Entrants)
    if (Values != Search.defaults() && !Checked.contains(Values))
      New.push_back(Values);
  if (New.empty())
    return true;
  ChecksRecalled = false;
  OnStep("verifying at other sizes");
  // This compiles them side by side.
  selectProblem();
  verifyAtOtherSizes(Search, Exec, New, buildsAsShipped(), Standings.Checks);
  return std::ranges::none_of(New, [&](const Config &Values) {
    return Checked.at(Values).has_value();
  });
}

/// Has new entrants checked for races. Returns whether they all passed.
bool FinalRound::checkRaces() {
  std::vector<Config> New;
  for (const Config &Values : Standings.Entrants)
    if (FindRaces && !Standings.Checks.Races.contains(Values))
      New.push_back(Values);
  OnStep("looking for races");
  if (!New.empty())
    FindRaces(New, Standings.Checks);
  if (!New.empty() && ChecksRecalled)
    saveChecks();
  // A default that races gives way to any finalist that does not.
  std::vector<Finalist> &Field = Standings.Finalists;
  if (Standings.Checks.hasRace(Search.defaults()) &&
      !std::all_of(Field.begin() + 1, Field.end(),
                   std::mem_fn(&Finalist::Barred)))
    Field[0].Barred = true;
  return std::ranges::none_of(New, [&](const Config &Values) {
    return Values != Search.defaults() && Standings.Checks.hasRace(Values);
  });
}

/// Takes the times of earlier finals from the store, if nothing has been
/// measured since and they had all of these entrants. Returns whether it did.
bool FinalRound::recallTimes() {
  const std::vector<Config> &Entrants = Standings.Entrants;
  const FinalTimes Stored = Results.finals(History.key().Id);
  if (!ChecksRecalled || History.measured() > 0 ||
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
  return true;
}

void FinalRound::selectProblem() {
  ProblemSetup Setup = Search.setup(Purpose::RunAlone);
  Setup.Work.AsShipped = buildsAsShipped();
  Setup.Upcoming = {Standings.Entrants.begin() + 1, Standings.Entrants.end()};
  if (const Measurement Outcome = Exec.select(Setup); !Outcome.ok())
    Search.failDefault(Outcome);
}

/// Returns nothing if the entrant fails.
std::optional<Measurement> FinalRound::runEntrant(std::size_t Index,
                                                  Request::Timer Time) {
  const Completion Done = Exec.runAlone(Standings.Entrants[Index], Time);
  if (Done.Result.ok() && buildsAsShipped())
    Standings.Checks.ShippedUsage[Done.Values] = Done.Result.Usage;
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

/// Returns false if a leader has failed, so that another should take its place,
/// or if more finalists are needed.
bool FinalRound::timeEntrants() {
  const std::vector<Config> &Entrants = Standings.Entrants;
  selectProblem();
  LeaderFailed = false;
  const bool HadMany = registersDiffer();
  // Each run of a program is verified, and the first only warms its copy.
  const bool VerifiesFirst = !hasLongRuns();
  if (VerifiesFirst)
    Standings.Checks.Vacuous = runEntrant(0, Request::Timer::None)->Vacuous;
  std::vector<bool> Verified(Entrants.size(), true);
  for (std::size_t I = 1; I < Entrants.size() && VerifiesFirst; ++I)
    Verified[I] = runEntrant(I, Request::Timer::None).has_value();
  if (LeaderFailed || (!HadMany && registersDiffer()))
    return false;
  runFinals(Standings.Finalists, [&](std::size_t I) {
    OnStep(fmt::format("timing, round {}",
                       Standings.Finalists[I].TimesMs.size() + 1));
    const std::optional<Measurement> Result =
        Verified[I] ? runEntrant(I, Request::Timer::Burst) : std::nullopt;
    if (!Result)
      return std::optional<Reading>();
    Reading Taken = Result->reading();
    if (isProgram(*Search.task().Kernels))
      Taken.WallMs = 1e3 * Result->RunSeconds;
    return std::optional(Taken);
  });
  FinalTimes Times, Joules;
  for (std::size_t I = 0; I < Entrants.size(); ++I) {
    Times[Entrants[I]] = Standings.Finalists[I].TimesMs;
    Joules[Entrants[I]] = Standings.Finalists[I].Joules;
  }
  Results.saveFinals(History.key().Id, Times, Joules);
  saveChecks();
  return !LeaderFailed;
}

FinalStandings FinalRound::run(const std::vector<Config> &Guests,
                               const std::optional<TunedResult> &Committed) {
  const Stopwatch Clock;
  const std::optional<FinalChecks> Stored =
      Search.options().Fresh
          ? std::nullopt
          : Results.checks(History.key().Id, checksRequest(Search));
  ChecksRecalled = Stored.has_value();
  Standings = {.Guests = Guests,
               .Committed = Committed,
               .Checks = Stored.value_or(FinalChecks())};
  // A checker may have been installed since.
  std::erase_if(Standings.Checks.Races, [](const auto &Entry) {
    return Entry.second.Checker.empty() &&
           Entry.second.Message.find("is not installed") != std::string::npos;
  });
  for (bool Done = false; !Done;)
    try {
      if (Standings.Checks.Compiler.empty())
        Standings.Checks.Compiler = chooseCompiler();
      chooseEntrants();
      Done = checkOtherSizes() && checkRaces() &&
             (recallTimes() || timeEntrants());
    } catch (const LeadLost &) {
      continue;
    }
  Standings.Seconds = Clock.seconds();
  if (Standings.Finalists[decide(Standings.Finalists).Winner].Barred)
    fail("no configuration of '{}' {} works{}", Search.task().Kernels->Name,
         Search.task().Pinned.empty() ? "in its space"
                                      : "with the values of --set",
         whyNoneWorks(History, Standings.Checks));
  return Standings;
}

} // namespace pragmatune
