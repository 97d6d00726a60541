#include "runtime/tune/Ranking.h"

#include "runtime/measure/Front.h"
#include "runtime/measure/Statistics.h"

#include <algorithm>

namespace pragmatune {
namespace {

TimedConfig timed(const Placing &P) {
  return {P.Values, P.TimeMs.Median, P.Score};
}

Placing place(const ProblemSearch &Search, const Config &Values,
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

Placing place(const ProblemSearch &Search, const Trial &Searched,
              const Placing &Default) {
  const Measurement &M = Searched.Result;
  Placing P = place(Search, Searched.Values, M.TimeMs, M.EnergyJ);
  const double Ratio = Default.TimeMs.Median / P.TimeMs.Median;
  P.SpeedUp = {Ratio, Ratio, Ratio};
  P.Rough = M.Rough;
  return P;
}

/// It uses only the search's figures, since those compare with each other.
std::vector<Placing> energyFront(const ProblemSearch &Search,
                                 const TuneResult &R) {
  std::vector<Measurement> Results;
  for (const Trial &T : Search.history().trials())
    Results.push_back(Search.task().honoursPins(T.Values) ? T.Result
                                                          : Measurement());
  std::vector<Placing> Front;
  for (const std::size_t I : frontOf(Results))
    Front.push_back(place(Search, Search.history().trials()[I], R.Default));
  return Front;
}

TunedResult keyOf(const ProblemSearch &Search) {
  const Study &Key = Search.history().key();
  return {.Kernel = Key.Kernel,
          .Device = Key.Device,
          .Architecture = Key.Architecture,
          .Size = Key.Size,
          .Fingerprint = Key.Fingerprint,
          .Goal = Search.task().Kernels->Objective,
          .Maximize = Search.task().Kernels->Maximize};
}

} // namespace

std::optional<TunedResult> interimResult(const ProblemSearch &Search) {
  const Trial *Default = Search.history().find(Search.defaults());
  const std::vector<const Trial *> Ranked = Search.history().ranking();
  const auto Leader = std::ranges::find_if(Ranked, [&](const Trial *T) {
    return Search.task().honoursPins(T->Values);
  });
  if (!Default || Leader == Ranked.end())
    return std::nullopt;
  const bool WithinNoise =
      Search.objective().isTime() &&
      Search.task().honoursPins(Search.defaults()) &&
      (*Leader)->Result.TimeMs.High >= Default->Result.TimeMs.Low;
  TunedResult R = keyOf(Search);
  R.Best = timed(place(Search, WithinNoise ? *Default : **Leader, {}));
  R.Default = timed(place(Search, *Default, {}));
  return R;
}

TuneResult rankResults(const ProblemSearch &Search,
                       const FinalStandings &Finals) {
  const Study &Key = Search.history().key();
  TuneResult R{.Kernels = Search.task().Kernels,
               .Title = Search.task().title(Key.Size),
               .Tuned = keyOf(Search),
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
  for (std::size_t I = 0; I < Finals.Finalists.size(); ++I) {
    if (Finals.Finalists[I].TimesMs.empty())
      continue;
    Placing P = place(
        Search, Finals.Entrants[I], estimateMedian(Finals.Finalists[I].TimesMs),
        Finals.Finalists[I].Joules.empty()
            ? std::nullopt
            : std::optional(estimateMedian(Finals.Finalists[I].Joules).Median));
    P.SpeedUp = speedUp(Finals.Finalists[0], Finals.Finalists[I]);
    P.Final = true;
    if (I == 0)
      R.Default = P;
    if (!Finals.Finalists[I].Barred)
      R.Ranking.push_back(std::move(P));
  }
  std::ranges::stable_sort(R.Ranking, {}, [&](const Placing &P) {
    return std::pair(
        P.Values != Finals.Entrants[Decision.Winner],
        Search.objective().cost(P.Values, {P.TimeMs.Median, P.EnergyJ}));
  });
  R.Tuned.Best = timed(R.Ranking[0]);
  R.Tuned.Default = timed(R.Default);
  for (const Placing &P : R.Ranking)
    if (P.Values != R.Tuned.Best.Values && P.Values != Search.defaults())
      R.Tuned.Finalists.push_back(timed(P));

  for (const Config &Values : Finals.Guests)
    if (!R.Tuned.find(Values) && !R.Tuned.rejects(Values) &&
        Search.task().honoursPins(Values))
      R.Tuned.Rejected.push_back(Values);
  std::ranges::sort(R.Tuned.Rejected);

  const std::size_t Rows = Search.options().Top.value_or(OwnFinalists);
  for (const Trial *T : Search.history().ranking())
    if (R.Ranking.size() < Rows &&
        std::ranges::count(Finals.Entrants, T->Values) == 0)
      R.Ranking.push_back(place(Search, *T, R.Default));
  R.Front = energyFront(Search, R);
  R.Ranking.resize(std::min(R.Ranking.size(), Rows));
  return R;
}

} // namespace pragmatune
