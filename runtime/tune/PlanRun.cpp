#include "runtime/tune/PlanRun.h"

#include "runtime/store/Portability.h"
#include "runtime/support/Interrupt.h"
#include "runtime/tune/SizeRun.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <list>
#include <ranges>

namespace pragmatune {
namespace {

/// One value may have to serve every size and device, and only what is verified
/// and timed on all of them can. So each final has guests: these few from each
/// other size, and the contenders from other devices.
constexpr std::size_t GuestsEach = 2, AllRounders = 3;

/// Those measured at every size that have the best geometric mean.
std::vector<Config> allRounders(const std::list<SizeRun> &Runs) {
  std::map<Config, std::pair<std::size_t, double>> Scores;
  for (const SizeRun &Run : Runs) {
    const std::vector<const Trial *> Ranked = Run.ledger().ranking();
    for (const Trial *T : Ranked) {
      auto &[Sizes, LogSum] = Scores[T->Values];
      ++Sizes;
      LogSum += std::log(
          efficiency(T->Cost.value_or(0), Ranked[0]->Cost.value_or(0), false));
    }
  }
  std::multimap<double, Config, std::greater<>> Ranked;
  for (const auto &[Values, Score] : Scores)
    if (Score.first == Runs.size())
      Ranked.emplace(Score.second, Values);
  std::vector<Config> Best;
  for (const auto &[Score, Values] : Ranked)
    if (Best.size() < AllRounders)
      Best.push_back(Values);
  return Best;
}

/// The contenders among the results that this run will not replace. Those of
/// this device's other sizes do not crowd out those of other devices.
std::vector<Config> fromElsewhere(const Task &T,
                                  const std::vector<TunedResult> &Tuned) {
  std::vector<TunedResult> Current, OtherSizes;
  for (const TunedResult &R : Tuned) {
    if (R.Fingerprint != T.Kernels->Fingerprint ||
        isEmulator(R.Device) != isEmulator(T.Target.Name))
      continue;
    Current.push_back(R);
    if (R.Device == T.Target.Name && !std::ranges::count(T.Problems, R.Size))
      OtherSizes.push_back(R);
  }
  std::vector<Config> Guests = contenders(Current, T.Target.Name);
  std::ranges::move(contenders(OtherSizes, ""), std::back_inserter(Guests));
  return Guests;
}

/// What one model does. It has a connection of its own to the store.
struct Side {
  Side(const ModelTask &M, Network *Stations, const TuneOptions &Options)
      : Job(M.Job), Measured(Options.Store, Store::Access::Create) {
    std::vector<Seat> Seats = M.Seats;
    const Posting Own = Job.posting(Options.Run);
    for (Seat &S : Seats) {
      S.Post.Jobs = Own.Jobs;
      S.Post.Footprint = Own.Footprint;
    }
    Workers = Stations ? std::make_unique<Fleet>(*Stations, Seats)
                       : makeSolo(Own, -1);
  }

  const Task &Job;
  Store Measured;
  std::unique_ptr<Team> Workers;
  std::list<SizeRun> Runs;
  std::vector<Config> Guests;
  std::vector<TuneResult> Results;
};

/// One that fails is left out, and the last one's failure is thrown.
void sideBySide(std::list<Side> &Sides, std::vector<std::string> &Failures,
                const std::function<void(Side &)> &Work) {
  if (Sides.size() == 1)
    return Work(Sides.front());
  std::vector<std::future<void>> Threads;
  Threads.reserve(Sides.size());
  for (Side &S : Sides)
    Threads.push_back(std::async(std::launch::async, Work, std::ref(S)));
  auto Own = Sides.begin();
  for (std::future<void> &Thread : Threads)
    try {
      Thread.get();
      ++Own;
    } catch (const Error &Failure) {
      if (Sides.size() == 1)
        throw;
      Failures.push_back(fmt::format("{} has no result: {}",
                                     Own->Job.Target.Name, Failure.what()));
      Own = Sides.erase(Own);
    }
}

void invite(std::list<Side> &Sides, const std::vector<TunedResult> &Tuned) {
  for (Side &S : Sides) {
    S.Guests = fromElsewhere(S.Job, Tuned);
    std::ranges::move(allRounders(S.Runs), std::back_inserter(S.Guests));
    for (const Side &Any : Sides)
      for (const SizeRun &Run : Any.Runs)
        std::ranges::move(Run.leaders(GuestsEach),
                          std::back_inserter(S.Guests));
  }
}

/// Where finals were not held, a result that is on file gives way only to a
/// better one.
std::vector<TunedResult> bestSoFar(const std::list<Side> &Sides,
                                   const std::vector<TunedResult> &Tuned) {
  std::vector<TunedResult> Found;
  for (const Side &S : Sides) {
    for (const TuneResult &R : S.Results)
      Found.push_back(R.Tuned);
    for (const SizeRun &Run : S.Runs | std::views::drop(S.Results.size())) {
      const std::optional<TunedResult> New = Run.interim();
      if (!New)
        continue;
      const auto Old = std::ranges::find(Tuned, New->key(), &TunedResult::key);
      if (Old == Tuned.end() ||
          (Old->Goal == New->Goal && Old->Best.Values != New->Best.Values &&
           New->cost(New->Best) < Old->cost(Old->Best)))
        Found.push_back(*New);
    }
  }
  return Found;
}

void write(const Plan &P, const std::vector<TunedResult> &Winners) {
  for (const std::string &File : P.Files)
    if (!Winners.empty())
      updateTunedFile(tunedPath(File), Winners);
}

} // namespace

std::vector<TuneResult>
tunePlan(const std::vector<ModelTask> &Models, Network *Stations,
         const TuneOptions &Options,
         const std::function<std::optional<double>(std::size_t)> &Seconds,
         std::vector<std::string> &Failures) {
  const Plan &P = *Models[0].Job.Kernels;
  const std::vector<TunedResult> Tuned = readTunedResults(P);
  std::list<Side> Sides;
  for (const ModelTask &M : Models)
    Sides.emplace_back(M, Stations, Options);
  try {
    sideBySide(Sides, Failures, [&](Side &S) {
      for (std::size_t I = 0; I < S.Job.Problems.size(); ++I)
        S.Runs.emplace_back(S.Job, I, Options, S.Measured, *S.Workers)
            .search(Seconds(S.Job.Problems.size() - I), Tuned,
                    Sides.size() > 1 ? S.Job.Target.Name : "");
    });
    invite(Sides, Tuned);
    sideBySide(Sides, Failures, [&](Side &S) {
      for (SizeRun &Run : S.Runs) {
        Run.holdFinals(S.Guests);
        S.Results.push_back(Run.result());
      }
    });
  } catch (const Interrupted &) {
    if (isTerminated())
      write(P, bestSoFar(Sides, Tuned));
    throw;
  }
  write(P, bestSoFar(Sides, Tuned));
  std::vector<TuneResult> Results;
  for (Side &S : Sides)
    std::ranges::move(S.Results, std::back_inserter(Results));
  return Results;
}

} // namespace pragmatune
