#include "runtime/tune/Ranking.h"

#include "runtime/measure/Front.h"

#include <algorithm>

namespace pragmatune {
namespace {

TimedConfig timed(const RankedConfig &P) {
  return {P.Values, P.TimeMs.Median, P.Score};
}

RankedConfig place(const ProblemSearch &Search, const Config &Values,
                   const Estimate &TimeMs, std::optional<double> Joules) {
  const Reading Taken(TimeMs.Median, Joules);
  const Trial *Known = Search.history().find(Values);
  return {.Values = Values,
          .TimeMs = TimeMs,
          .EnergyJ = Joules,
          .Score = Search.objective().isTime()
                       ? std::nullopt
                       : std::optional(Search.objective().value(Values, Taken)),
          .Usage = Known ? Known->Result.Usage : Resources(),
          .Figures = Search.objective().figures(Values, Taken)};
}

RankedConfig place(const ProblemSearch &Search, const Trial &Searched,
                   const RankedConfig &Default) {
  const Measurement &M = Searched.Result;
  RankedConfig P = place(Search, Searched.Values, M.TimeMs, M.EnergyJ);
  const double Ratio = Default.TimeMs.Median / P.TimeMs.Median;
  P.SpeedUp = {Ratio, Ratio, Ratio};
  P.Rough = M.Rough;
  return P;
}

/// It uses only the search's figures, since those compare with each other.
std::vector<RankedConfig> energyFront(const ProblemSearch &Search,
                                      const TuneResult &R) {
  std::vector<Measurement> Results;
  for (const Trial &T : Search.history().trials())
    Results.push_back(Search.task().honoursPins(T.Values) ? T.Result
                                                          : Measurement());
  std::vector<RankedConfig> Front;
  for (const std::size_t I : frontOf(Results))
    Front.push_back(place(Search, Search.history().trials()[I], R.Default));
  return Front;
}

/// Returns what `rewrite` has to know to fail here: the guests and finalists
/// that did, and the failures that a small edit of the source would lead to.
std::vector<Config> rejectedOf(const ProblemSearch &Search,
                               const FinalStandings &Finals,
                               const TunedResult &Verified) {
  constexpr std::size_t MostFailures = 32;
  std::set<Config> Failures, Rejected;
  // With no reference, only a default that it vouches for shares its verdicts.
  if (Finals.Committed && !Search.options().Fresh &&
      Finals.Committed->find(Search.defaults()))
    for (const Config &Values : Finals.Committed->Rejected)
      if (Search.inFullSpace(Values) && !Search.history().find(Values))
        Failures.insert(Values);
  for (const Trial &T : Search.history().trials())
    if (T.Result.Outcome == Status::Wrong ||
        T.Result.Outcome == Status::Crashed || Finals.Checks.rejects(T.Values))
      Failures.insert(T.Values);
  std::vector<Config> Nearest(Failures.begin(), Failures.end());
  std::ranges::stable_sort(Nearest, {}, [&](const Config &Values) {
    return std::ranges::count_if(Values, [&](const auto &Entry) {
      return Entry.second != Search.defaults().at(Entry.first);
    });
  });
  Rejected.insert(Nearest.begin(),
                  Nearest.begin() + std::min(Nearest.size(), MostFailures));
  Rejected.insert(Finals.Guests.begin(), Finals.Guests.end());
  std::erase_if(Rejected,
                [&](const Config &Values) { return Verified.find(Values); });
  return {Rejected.begin(), Rejected.end()};
}

/// Timed has every finalist, and Winner is the best that this run may choose.
TunedResult tunedResultOf(const ProblemSearch &Search,
                          const FinalStandings &Finals,
                          const std::vector<RankedConfig> &Timed,
                          const RankedConfig &Winner) {
  TunedResult R = Search.emptyResult();
  R.Vacuous = Finals.Checks.Vacuous;
  R.Compiler = Finals.Checks.Compiler;
  R.Best = timed(Winner);
  // Under `--set` the committed winner may be barred, and still the better.
  for (const RankedConfig &P : Timed)
    if (Finals.Committed && P.Values == Finals.Committed->Best.Values &&
        !Search.inSpace(P.Values) && Search.inFullSpace(P.Values) &&
        R.cost(timed(P)) <= R.cost(R.Best))
      R.Best = timed(P);
  for (const RankedConfig &P : Timed)
    if (P.Values == Search.defaults())
      R.Default = timed(P);
    else if (P.Values != R.Best.Values)
      R.Finalists.push_back(timed(P));
  R.Rejected = rejectedOf(Search, Finals, R);
  return R;
}

void noteOtherSizes(const ProblemSearch &Search, const FinalStandings &Finals,
                    TuneResult &R) {
  for (const auto &[Values, Failure] : Finals.Checks.AtOtherSizes)
    R.FailedAtOtherSizes += Failure.has_value();
  R.HadOtherSize = Finals.Checks.HadOtherSize;
  const std::vector<Config> Best = Search.leaders(
      1, std::bind_front(&FinalChecks::failsAtOtherSizes, &Finals.Checks));
  if (Best.empty())
    return;
  const RankedConfig &Winner = R.Ranking[0];
  const Trial *Failed = Search.history().find(Best[0]),
              *Searched = Search.history().find(Winner.Values);
  const Reading Taken = Searched
                            ? Searched->Result.reading()
                            : Reading(Winner.TimeMs.Median, Winner.EnergyJ);
  if (Failed->Cost < Search.objective().cost(Winner.Values, Taken))
    R.BestForgone = {Best[0], *Finals.Checks.AtOtherSizes.at(Best[0]),
                     Taken.Ms / Failed->Result.TimeMs.Median};
}

} // namespace

std::optional<TunedResult> interimResult(const ProblemSearch &Search) {
  const Trial *Default = Search.history().find(Search.defaults());
  const std::vector<Config> Leaders = Search.leaders(1);
  if (!Default || Leaders.empty())
    return std::nullopt;
  const Trial *Leader = Search.history().find(Leaders[0]);
  const bool WithinNoise =
      Search.objective().isTime() && Search.inSpace(Search.defaults()) &&
      Leader->Result.TimeMs.High >= Default->Result.TimeMs.Low;
  TunedResult R = Search.emptyResult();
  R.Provisional = true;
  R.Best = timed(place(Search, WithinNoise ? *Default : *Leader, {}));
  R.Default = timed(place(Search, *Default, {}));
  return R;
}

TuneResult rankResults(const ProblemSearch &Search,
                       const FinalStandings &Finals) {
  const Study &Key = Search.history().key();
  TuneResult R{.Kernels = Search.task().Kernels,
               .Title = Search.task().title(Key.Size),
               .Measured = Search.history().measured(),
               .Reused = Search.history().trials().size() -
                         Search.history().measured(),
               .Stop = Search.stopReason(),
               .Spent = Search.timings()};
  R.Spent.Finals = Finals.Seconds;
  R.CountByDevice = Search.history().countByDevice();
  for (const Trial &T : Search.history().trials())
    if (R.Counts.at(static_cast<std::size_t>(T.Result.Outcome))++ == 0 &&
        !T.Result.ok())
      R.Examples.push_back({T.Values, T.Result.Outcome, T.Result.Message});
  std::ranges::sort(R.Examples, {}, &Failure::Outcome);

  const Verdict Decision = decide(Finals.Finalists);
  R.WithinNoise = Decision.Winner == 0 && Decision.Leader != 0;
  std::vector<RankedConfig> Timed;
  for (std::size_t I = 0; I < Finals.Finalists.size(); ++I) {
    if (Finals.Finalists[I].TimesMs.empty())
      continue;
    RankedConfig P =
        place(Search, Finals.Entrants[I], finalTime(Finals.Finalists, I),
              finalReading(Finals.Finalists, I).Joules);
    P.SpeedUp = speedUp(Finals.Finalists, I);
    P.Final = true;
    if (Finals.Checks.ShippedUsage.contains(P.Values))
      P.Usage = Finals.Checks.ShippedUsage.at(P.Values);
    if (I == 0)
      R.Default = P;
    Timed.push_back(std::move(P));
  }
  std::ranges::stable_sort(Timed, {}, [&](const RankedConfig &P) {
    return std::pair(
        P.Values != Finals.Entrants[Decision.Winner],
        Search.objective().cost(P.Values, {P.TimeMs.Median, P.EnergyJ}));
  });
  std::ranges::copy_if(
      Timed, std::back_inserter(R.Ranking),
      [&](const RankedConfig &P) { return Search.inSpace(P.Values); });
  R.Tuned = tunedResultOf(Search, Finals, Timed, R.Ranking[0]);
  noteOtherSizes(Search, Finals, R);
  R.Races = Finals.Checks.Races;

  const std::size_t Rows = Search.options().Top.value_or(OwnFinalists);
  for (const Trial *T : Search.history().ranking())
    if (R.Ranking.size() < Rows &&
        std::ranges::count(Finals.Entrants, T->Values) == 0 &&
        !Finals.Checks.rejects(T->Values))
      R.Ranking.push_back(place(Search, *T, R.Default));
  R.Front = energyFront(Search, R);
  R.Ranking.resize(std::min(R.Ranking.size(), Rows));
  return R;
}

} // namespace pragmatune
