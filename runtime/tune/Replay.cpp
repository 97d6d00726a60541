#include "runtime/tune/Replay.h"

#include <queue>

namespace pragmatune {

class Replayer::Lookup final : public Evaluator {
public:
  Lookup(const Replayer &Owner, std::size_t Capacity)
      : Owner(Owner), Capacity(Capacity) {}

  std::size_t capacity() const override { return Capacity; }
  void submit(const Config &Values) override { Queue.push(Values); }
  double seconds() const override {
    return Steps.empty() ? 0 : Steps.back().Seconds;
  }

  std::optional<Trial> wait() override {
    Trial Done{.Values = std::move(Queue.front())};
    Queue.pop();
    const std::size_t Index =
        Owner.Indices.at(Owner.Domain.point(Done.Values).value());
    Done.Result = Owner.Data.Results[Index];
    if (Done.Result.ok())
      Done.Cost = Done.Result.TimeMs.Median;
    Steps.push_back({Index, seconds() + totalSeconds(Done.Result)});
    return Done;
  }

  ReplayRun Steps;

private:
  const Replayer &Owner;
  std::size_t Capacity;
  std::queue<Config> Queue;
};

Replayer::Replayer(const Recording &Data)
    : Data(Data), Domain(Space::ofPoints(Data.Parameters, Data.Points)),
      OptimumMs(Data.optimumMs().value()) {
  for (const Point &P : Data.Points)
    Indices.emplace(P, Indices.size());
}

ReplayRun Replayer::run(Strategy &Chooser, const SearchLimits &Limits,
                        std::size_t Outstanding) const {
  Lookup Judge(*this, Outstanding);
  runSearch(Domain, Chooser, Judge, {.Limits = Limits});
  return std::move(Judge.Steps);
}

double Replayer::regret(std::span<const ReplayStep> Steps) const {
  double Least = 1;
  for (const ReplayStep &Step : Steps)
    if (const Measurement &M = Data.Results[Step.Index]; M.ok())
      Least = std::min(Least, 1 - OptimumMs / M.TimeMs.Median);
  return Least;
}

} // namespace pragmatune
