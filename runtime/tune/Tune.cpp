#include "runtime/tune/Tune.h"

#include "runtime/search/Strategy.h"
#include "runtime/store/Portability.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/Report.h"
#include "runtime/tune/SizeRun.h"

#include <algorithm>
#include <cmath>
#include <list>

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
        (R.Device == "cpu") != (T.Target.Name == "cpu"))
      continue;
    Current.push_back(R);
    if (R.Device == T.Target.Name && !std::ranges::count(T.Problems, R.Size))
      OtherSizes.push_back(R);
  }
  std::vector<Config> Guests = contenders(Current, T.Target.Name);
  std::ranges::move(contenders(OtherSizes, ""), std::back_inserter(Guests));
  return Guests;
}

/// Shares the time limit among the searches that are still to come.
class TimeShare {
public:
  TimeShare(std::optional<double> Limit, std::size_t Searches)
      : Limit(Limit), Searches(Searches) {}

  std::optional<double> next() {
    if (!Limit)
      return std::nullopt;
    return std::max(*Limit - Clock.seconds(), 0.0) /
           static_cast<double>(Searches--);
  }

private:
  std::optional<double> Limit;
  std::size_t Searches;
  Stopwatch Clock;
};

std::vector<TuneResult> tuneTask(const Task &T, const TuneOptions &Options,
                                 Store &Measured, TimeShare &Time) {
  const std::vector<TunedResult> Tuned = readTunedResults(*T.Kernels);
  Pipeline Workers(T.Target, T.jobs(Options.Run), Depth::Time);
  std::list<SizeRun> Runs;
  for (std::size_t I = 0; I < T.Problems.size(); ++I)
    Runs.emplace_back(T, I, Options, Measured, Workers)
        .search(Time.next(), Tuned);

  std::vector<Config> Guests = fromElsewhere(T, Tuned);
  std::ranges::move(allRounders(Runs), std::back_inserter(Guests));
  for (const SizeRun &Run : Runs)
    std::ranges::move(Run.leaders(GuestsEach), std::back_inserter(Guests));

  std::vector<TuneResult> Results;
  std::vector<TunedResult> Winners;
  for (SizeRun &Run : Runs) {
    Run.holdFinals(Guests);
    Winners.push_back(Results.emplace_back(Run.result()).Tuned);
    if (!Options.Run.AsJson)
      printResult(Results.back(), Options.Timings);
  }
  for (const std::string &File : T.Kernels->Files)
    updateTunedFile(tunedPath(File), Winners);
  const std::vector<TunedResult> Current =
      currentResults(*T.Kernels, readTunedResults(*T.Kernels));
  for (TuneResult &R : Results)
    R.Unsettled = unsettledDevices(Current);
  if (!Options.Run.AsJson)
    printPortable(*T.Kernels, Current);
  return Results;
}

std::vector<TuneResult> tuneAll(const std::vector<Plan> &Plans,
                                const TuneOptions &Options) {
  // A damaged file should show before the measuring, and not after it.
  for (const Plan &P : Plans)
    readTunedResults(P);
  std::vector<Task> Tasks = makeTasks(Plans, Options.Run);
  for (Task &T : Tasks) {
    if (const std::string Goal = Options.Minimize + Options.Maximize;
        !Goal.empty())
      T.Kernels = std::make_shared<Plan>(
          withObjective(*T.Kernels, Goal, Options.Minimize.empty()));
    if (usesEnergy(*T.Kernels) && !T.Target.HasEnergyCounter)
      fail("'{}' asks for energy or power, and {} has no energy counter; that "
           "takes a cuda device with NVML, from Volta on, or a hip device with "
           "AMD SMI",
           T.Kernels->Name, T.Target.Id);
  }
  Store Measured(Options.Store, Store::Access::Create);
  std::size_t Searches = 0;
  for (const Task &T : Tasks)
    Searches += T.Problems.size();
  if (Tasks[0].Target.Id == "cpu")
    fmt::print(stderr, "note: times on the cpu device are no guide to a GPU\n");

  TimeShare Time(Options.TimeLimit, Searches);
  std::vector<TuneResult> Results;
  for (const Task &T : Tasks)
    std::ranges::move(tuneTask(T, Options, Measured, Time),
                      std::back_inserter(Results));
  return Results;
}

} // namespace

std::vector<TuneResult> tune(const std::vector<Plan> &Plans,
                             TuneOptions Options) {
  if (Plans.empty())
    fail("there is no kernel to tune");
  if (Options.Strategy.empty())
    Options.Strategy = "auto";
  if (Options.Store.empty())
    Options.Store = DefaultStore;
  checkStrategy(Options.Strategy);
  std::vector<TuneResult> Results;
  runInterruptibly([&] { Results = tuneAll(Plans, Options); },
                   "Interrupted. The results so far are kept: run the same "
                   "command to go on.");
  if (Options.Run.AsJson)
    printResultsAsJson(Results);
  return Results;
}

} // namespace pragmatune
