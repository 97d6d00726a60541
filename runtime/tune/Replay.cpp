#include "runtime/tune/Replay.h"

#include <cmath>
#include <queue>

namespace pragmatune {

Replayer::Replayer(const Recording &Data)
    : Data(Data), Domain(Space::ofPoints(Data.Parameters, Data.Points)),
      OptimumMs(Data.optimumMs().value()) {
  for (const Point &P : Data.Points)
    Indices.emplace(P, Indices.size());
}

ReplayRun Replayer::run(Strategy &Chooser, const SearchLimits &Limits,
                        std::size_t Outstanding) const {
  ReplayRun Steps;
  const auto Seconds = [&] { return Steps.empty() ? 0 : Steps.back().Seconds; };
  std::queue<Config> Queue;
  BudgetedSearch Search(Domain, Chooser, Limits, Seconds);
  while (Search.fill(Outstanding,
                     [&](const Config &Values) { Queue.push(Values); })) {
    Trial Done{.Values = std::move(Queue.front())};
    Queue.pop();
    const std::size_t Index = Indices.at(Domain.point(Done.Values).value());
    Done.Result = Data.Results[Index];
    if (Done.Result.ok())
      Done.Cost = Done.Result.TimeMs.Median;
    Steps.push_back({Index, Seconds() + totalSeconds(Done.Result)});
    Search.tell(Done);
  }
  return Steps;
}

std::vector<double> Replayer::regrets(const std::vector<ReplayRun> &Runs,
                                      const Checkpoints &Marks) const {
  std::vector<double> Means(Marks.At.size());
  for (const ReplayRun &Run : Runs) {
    double Least = 1;
    std::size_t Done = 0;
    for (std::size_t I = 0; I < Means.size(); ++I) {
      for (; Done < Run.size() &&
             (Marks.InSeconds ? Run[Done].Seconds : Done + 1) <= Marks.At[I];
           ++Done)
        if (const Measurement &M = Data.Results[Run[Done].Index]; M.ok())
          Least = std::min(Least, 1 - OptimumMs / M.TimeMs.Median);
      Means[I] += Least / Runs.size();
    }
  }
  return Means;
}

Checkpoints Checkpoints::upTo(double Limit, bool InSeconds) {
  constexpr double MaxSteps = 13;
  const double Decade = std::pow(10, std::floor(std::log10(Limit / MaxSteps)));
  double Step = 0;
  for (const double Multiple : {10, 5, 2, 1})
    if (Step == 0 || Multiple * Decade * MaxSteps >= Limit)
      Step = Multiple * Decade;
  if (!InSeconds)
    Step = std::max(Step, 1.0);
  Checkpoints Marks{.InSeconds = InSeconds};
  // The first step is left out, since it shows only the luck of the start.
  for (int I = 2; I <= MaxSteps && I * Step < Limit * (1 - 1e-9); ++I)
    Marks.At.push_back(I * Step);
  Marks.At.push_back(Limit);
  return Marks;
}

} // namespace pragmatune
