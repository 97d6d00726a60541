// The finals of a SizeRun, and its result.

#include "runtime/measure/Front.h"
#include "runtime/measure/Statistics.h"
#include "runtime/search/Outcome.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/SizeRun.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// A search's times are noisy enough for the true best to be a few places down.
constexpr std::size_t OwnFinalists = 5;

TimedConfig timed(const Placing &P) {
  return {P.Values, P.TimeMs.Median, P.Score};
}

} // namespace

void SizeRun::enrol() {
  Entrants = {Defaults};
  std::vector<Config> Candidates = leaders(OwnFinalists);
  Candidates.insert(Candidates.end(), Invited.begin(), Invited.end());
  for (const Config &Values : Candidates)
    if (const Trial *Known = Book.find(Values);
        inSpace(Values) && (!Known || Known->Cost) &&
        std::ranges::count(Entrants, Values) == 0)
      Entrants.push_back(Values);
  Field.clear();
  for (const Config &Values : Entrants)
    Field.push_back(
        {.Cost = [this, Values](
                     const Reading &Taken) { return Goal.cost(Values, Taken); },
         .Barred = !Job.honoursPins(Values)});
}

bool SizeRun::recallFinals() {
  const FinalTimes Stored = Measured.finals(Book.key().Id);
  if (Options.Fresh || Book.measured() > 0 ||
      !std::ranges::all_of(Entrants, [&](const Config &Values) {
        const auto Found = Stored.find(Values);
        return Found != Stored.end() &&
               (!Found->second.empty() || !Book.find(Values));
      }))
    return false;
  FinalTimes Joules = Measured.finalEnergies(Book.key().Id);
  for (std::size_t I = 0; I < Field.size(); ++I) {
    Field[I].TimesMs = Stored.at(Entrants[I]);
    Field[I].Joules = Joules[Entrants[I]];
  }
  return true;
}

/// False where one that the search had passed fails now, so that another should
/// take its place.
bool SizeRun::timeFinalists() {
  enter(false);
  Workers.warm({Entrants.begin() + 1, Entrants.end()});
  bool Settled = true;
  std::vector<bool> Verified(Field.size());
  const auto Run = [&](std::size_t I, Request::Timer Time) {
    const Measurement Result = Workers.runAlone(Entrants[I], Time);
    if (Result.ok())
      return std::optional(Result.reading());
    if (I == 0) {
      Book.retractFailures();
      failDefault(Result);
    }
    if (Book.find(Entrants[I])) {
      record({Entrants[I], Result, std::nullopt}, Workers.lead());
      Settled = false;
    }
    return std::optional<Reading>();
  };
  for (std::size_t I = 0; I < Field.size(); ++I)
    Verified[I] = Run(I, Request::Timer::None).has_value();
  if (!Settled)
    return false;
  runFinals(Field, [&](std::size_t I) {
    return Verified[I] ? Run(I, Request::Timer::Burst) : std::nullopt;
  });
  FinalTimes Times, Joules;
  for (std::size_t I = 0; I < Field.size(); ++I) {
    Times[Entrants[I]] = Field[I].TimesMs;
    Joules[Entrants[I]] = Field[I].Joules;
  }
  Measured.saveFinals(Book.key().Id, Times, Joules);
  return Settled;
}

void SizeRun::holdFinals(const std::vector<Config> &Guests) {
  const Stopwatch Clock;
  const double Before = Spent.Answer;
  Invited = Guests;
  for (bool Done = false; !Done;)
    try {
      enrol();
      Done = recallFinals() || timeFinalists();
    } catch (const LeadLost &) {
      continue;
    }
  Spent.Finals = Clock.seconds() - (Spent.Answer - Before);
  if (Field[decide(Field).Winner].Barred)
    fail("no configuration of '{}' with {} works{}", Job.Kernels->Name,
         toString(Job.Pinned),
         Book.trials().size() > 1
             ? fmt::format(": {}: {}",
                           toString(Book.trials().back().Result.Outcome),
                           Book.trials().back().Result.Message)
             : " within the budget, which the default counts against");
}

Placing SizeRun::place(const Config &Values, const Estimate &TimeMs,
                       std::optional<double> Joules) const {
  const Reading Taken(TimeMs.Median, Joules);
  const Trial *Known = Book.find(Values);
  return {.Values = Values,
          .TimeMs = TimeMs,
          .EnergyJ = Joules,
          .Score = Goal.isTime() ? std::nullopt
                                 : std::optional(Goal.value(Values, Taken)),
          .Usage = Known ? Known->Result.Usage : Resources(),
          .Figures = Goal.figures(Values, Taken)};
}

Placing SizeRun::place(const Trial &Searched, const Placing &Default) const {
  const Measurement &M = Searched.Result;
  Placing P = place(Searched.Values, M.TimeMs, M.EnergyJ);
  const double Ratio = Default.TimeMs.Median / P.TimeMs.Median;
  P.SpeedUp = {Ratio, Ratio, Ratio};
  P.Rough = M.Rough;
  return P;
}

/// All by the search's figures, which compare with each other.
std::vector<Placing> SizeRun::front(const TuneResult &R) const {
  std::vector<Measurement> Results;
  for (const Trial &T : Book.trials())
    Results.push_back(Job.honoursPins(T.Values) ? T.Result : Measurement());
  std::vector<Placing> Front;
  for (const std::size_t I : frontOf(Results))
    Front.push_back(place(Book.trials()[I], R.Default));
  return Front;
}

TunedResult SizeRun::heading() const {
  const Study &Key = Book.key();
  return {.Kernel = Key.Kernel,
          .Device = Key.Device,
          .Architecture = Key.Architecture,
          .Size = Key.Size,
          .Fingerprint = Key.Fingerprint,
          .Goal = Job.Kernels->Objective,
          .Maximize = Job.Kernels->Maximize};
}

std::optional<TunedResult> SizeRun::interim() const {
  const Trial *Default = Book.find(Defaults);
  const std::vector<const Trial *> Ranked = Book.ranking();
  const auto Leader = std::ranges::find_if(
      Ranked, [&](const Trial *T) { return Job.honoursPins(T->Values); });
  if (!Default || Leader == Ranked.end())
    return std::nullopt;
  const bool WithinNoise =
      Goal.isTime() && Job.honoursPins(Defaults) &&
      (*Leader)->Result.TimeMs.High >= Default->Result.TimeMs.Low;
  TunedResult R = heading();
  R.Best = timed(place(WithinNoise ? *Default : **Leader, {}));
  R.Default = timed(place(*Default, {}));
  return R;
}

TuneResult SizeRun::result() const {
  const Study &Key = Book.key();
  TuneResult R{.Kernels = Job.Kernels,
               .Title = Job.title(Key.Size),
               .Tuned = heading(),
               .Measured = Book.measured(),
               .Reused = Book.trials().size() - Book.measured(),
               .Stop = Stop,
               .Spent = Spent};
  for (const auto &[Values, Station] : MeasuredBy)
    ++R.ByStation[Station];
  for (const Trial &T : Book.trials())
    if (R.Counts.at(static_cast<std::size_t>(T.Result.Outcome))++ == 0 &&
        !T.Result.ok())
      R.Examples.push_back({T.Values, T.Result.Outcome, T.Result.Message});
  std::ranges::sort(R.Examples, {}, &Failure::Outcome);

  const Verdict Decision = decide(Field);
  R.WithinNoise = Decision.Winner == 0 && Decision.Leader != 0;
  for (std::size_t I = 0; I < Field.size(); ++I) {
    if (Field[I].TimesMs.empty())
      continue;
    Placing P =
        place(Entrants[I], estimateMedian(Field[I].TimesMs),
              Field[I].Joules.empty()
                  ? std::nullopt
                  : std::optional(estimateMedian(Field[I].Joules).Median));
    P.SpeedUp = speedUp(Field[0], Field[I]);
    P.Final = true;
    if (I == 0)
      R.Default = P;
    if (!Field[I].Barred)
      R.Ranking.push_back(std::move(P));
  }
  std::ranges::stable_sort(R.Ranking, {}, [&](const Placing &P) {
    return std::pair(P.Values != Entrants[Decision.Winner],
                     Goal.cost(P.Values, {P.TimeMs.Median, P.EnergyJ}));
  });
  R.Tuned.Best = timed(R.Ranking[0]);
  R.Tuned.Default = timed(R.Default);
  for (const Placing &P : R.Ranking)
    if (P.Values != R.Tuned.Best.Values && P.Values != Defaults)
      R.Tuned.Finalists.push_back(timed(P));

  for (const Config &Values : Invited)
    if (!R.Tuned.find(Values) && !R.Tuned.rejects(Values) &&
        Job.honoursPins(Values))
      R.Tuned.Rejected.push_back(Values);
  std::ranges::sort(R.Tuned.Rejected);

  const std::size_t Rows = Options.Top.value_or(OwnFinalists);
  for (const Trial *T : Book.ranking())
    if (R.Ranking.size() < Rows && std::ranges::count(Entrants, T->Values) == 0)
      R.Ranking.push_back(place(*T, R.Default));
  R.Front = front(R);
  R.Ranking.resize(std::min(R.Ranking.size(), Rows));
  return R;
}

} // namespace pragmatune
