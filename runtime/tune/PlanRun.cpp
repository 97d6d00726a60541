#include "runtime/tune/PlanRun.h"

#include "runtime/plan/Variant.h"
#include "runtime/store/Choice.h"
#include "runtime/store/Portability.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/StatusLine.h"
#include "runtime/tune/Ranking.h"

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
std::vector<Config> allRounders(const std::list<ProblemSearch> &Searches) {
  std::map<Config, std::pair<std::size_t, double>> Scores;
  for (const ProblemSearch &Search : Searches) {
    const std::vector<const Trial *> Ranked = Search.history().ranking();
    for (const Trial *T : Ranked) {
      auto &[Sizes, LogSum] = Scores[T->Values];
      ++Sizes;
      LogSum += std::log(
          efficiency(T->Cost.value_or(0), Ranked[0]->Cost.value_or(0), false));
    }
  }
  std::multimap<double, Config, std::greater<>> Ranked;
  for (const auto &[Values, Score] : Scores)
    if (Score.first == Searches.size())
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
  std::vector<TunedResult> Current, OfDevice, OtherSizes;
  for (const TunedResult &R : applicableResults(*T.Kernels, Tuned)) {
    if (isEmulator(R.Device) != isEmulator(T.Target.Name))
      continue;
    Current.push_back(R);
    if (R.Device == T.Target.Name)
      OfDevice.push_back(R);
    if (R.Device == T.Target.Name && !std::ranges::count(T.Problems, R.Size))
      OtherSizes.push_back(R);
  }
  std::vector<Config> Guests = contenders(Current, T.Target.Name);
  std::ranges::move(contenders(OtherSizes, ""), std::back_inserter(Guests));
  // A short run must not lose what `rewrite` would choose today.
  const auto IsWritable = [&](const Config &Values) {
    return Values == writablePart(*T.Kernels, Values);
  };
  for (const Choice &Baked :
       {choose(*T.Kernels, OfDevice, T.Target.Name),
        choose(*T.Kernels, OfDevice, T.Target.Name, IsWritable)})
    if (Baked.From != Choice::Basis::Defaults)
      Guests.push_back(Baked.Values);
  return Guests;
}

/// Returns the result that this search will replace, or else one for another
/// objective.
std::optional<TunedResult> committedFor(const ProblemSearch &Search,
                                        const std::vector<TunedResult> &Tuned) {
  const TunedResult New = Search.emptyResult();
  for (const TunedResult &R : applicableResults(*Search.task().Kernels, Tuned))
    if (R.subject() == New.subject())
      return R;
  return std::nullopt;
}

/// The work of one DeviceGroup. It has a connection of its own to the store.
struct GroupRun {
  GroupRun(const DeviceGroup &Group, MessageRouter *Router,
           const TuneOptions &Options)
      : Job(Group.Job), Stored(Options.Store, Store::Access::Create) {
    std::vector<DeviceAssignment> Devices = Group.Devices;
    const DeviceSlot Own = Job.slot(Options.Run);
    for (DeviceAssignment &Each : Devices) {
      Each.Slot.Jobs = Own.Jobs;
      Each.Slot.Footprint = Own.Footprint;
      Each.Slot.RunsProgram = Own.RunsProgram;
    }
    if (Router)
      Exec = std::make_unique<MultiDeviceExecutor>(*Router, Devices);
    else
      Exec = std::make_unique<DeviceExecutor>(Own);
  }

  const Task &Job;
  Store Stored;
  std::unique_ptr<Executor> Exec;
  std::list<ProblemSearch> Searches;
  std::vector<Config> Guests;
  std::vector<TuneResult> Results;
};

/// One that fails is left out, and the last one's failure is thrown.
void runConcurrently(std::list<GroupRun> &GroupRuns,
                     std::vector<std::string> &Failures,
                     const std::function<void(GroupRun &)> &Work) {
  if (GroupRuns.size() == 1)
    return Work(GroupRuns.front());
  std::vector<std::future<void>> Threads;
  Threads.reserve(GroupRuns.size());
  for (GroupRun &Group : GroupRuns)
    Threads.push_back(std::async(std::launch::async, Work, std::ref(Group)));
  auto Own = GroupRuns.begin();
  for (std::future<void> &Thread : Threads)
    try {
      Thread.get();
      ++Own;
    } catch (const Error &Failure) {
      if (GroupRuns.size() == 1)
        throw;
      Failures.push_back(fmt::format("{} has no result: {}",
                                     Own->Job.Target.Name, Failure.what()));
      Own = GroupRuns.erase(Own);
    }
}

void invite(std::list<GroupRun> &GroupRuns,
            const std::vector<TunedResult> &Tuned) {
  for (GroupRun &Group : GroupRuns) {
    Group.Guests = fromElsewhere(Group.Job, Tuned);
    std::ranges::move(allRounders(Group.Searches),
                      std::back_inserter(Group.Guests));
    for (const GroupRun &Any : GroupRuns)
      for (const ProblemSearch &Search : Any.Searches)
        std::ranges::move(Search.leaders(GuestsEach),
                          std::back_inserter(Group.Guests));
  }
}

/// Returns a result for each search. It is provisional if finals were not held.
std::vector<TunedResult> bestSoFar(const std::list<GroupRun> &GroupRuns) {
  std::vector<TunedResult> Found;
  for (const GroupRun &Group : GroupRuns) {
    for (const TuneResult &R : Group.Results)
      Found.push_back(R.Tuned);
    for (const ProblemSearch &Search :
         Group.Searches | std::views::drop(Group.Results.size()))
      if (std::optional<TunedResult> New = interimResult(Search))
        Found.push_back(std::move(*New));
  }
  return Found;
}

void write(const Plan &P, const std::vector<TunedResult> &Winners) {
  if (Winners.empty())
    return;
  for (const std::string &File : P.Files)
    for (const TunedResult &Old : updateTunedFile(tunedPath(File), Winners))
      fmt::print(stderr,
                 "note: {} drops its result for older code of '{}' on {}{}{}\n",
                 tunedPath(File).string(), Old.Kernel, Old.Device,
                 Old.Size.empty() ? "" : ", ", toString(Old.Size));
}

} // namespace

std::vector<TuneResult> tunePlan(const std::vector<DeviceGroup> &Groups,
                                 MessageRouter *Router,
                                 const TuneOptions &Options,
                                 std::optional<double> Seconds,
                                 std::vector<std::string> &Failures) {
  const Plan &P = *Groups[0].Job.Kernels;
  const std::vector<TunedResult> Tuned = readTunedResults(P);
  std::list<GroupRun> GroupRuns;
  for (const DeviceGroup &Each : Groups)
    GroupRuns.emplace_back(Each, Router, Options);
  try {
    runConcurrently(GroupRuns, Failures, [&](GroupRun &Group) {
      const std::size_t Count = Group.Job.Problems.size();
      double Left = Seconds.value_or(0);
      for (std::size_t I = 0; I < Count; ++I) {
        ProblemSearch &Search = Group.Searches.emplace_back(
            Group.Job, I, Options, Group.Stored, *Group.Exec);
        const double Share = std::max(Left, 0.0) / (Count - I);
        Search.run(Seconds ? std::optional(Share) : std::nullopt, Tuned,
                   GroupRuns.size() > 1 ? Group.Job.Target.Name : "");
        Left -= Search.timings().Search;
      }
    });
    invite(GroupRuns, Tuned);
    WaitDisplay Wait("finals");
    const auto ShowStep = [&](const std::string &Step) {
      Wait.describe("finals: " + Step);
    };
    runConcurrently(GroupRuns, Failures, [&](GroupRun &Group) {
      for (ProblemSearch &Search : Group.Searches)
        Group.Results.push_back(rankResults(
            Search, FinalRound(Search, Group.Stored, *Group.Exec,
                               makeRaceCheck(Search), ShowStep)
                        .run(Group.Guests, committedFor(Search, Tuned))));
    });
  } catch (const Interrupted &) {
    if (isTerminated() && !Options.NoSave)
      write(P, bestSoFar(GroupRuns));
    throw;
  }
  if (!Options.NoSave)
    write(P, bestSoFar(GroupRuns));
  std::vector<TuneResult> Results;
  for (GroupRun &Group : GroupRuns)
    std::ranges::move(Group.Results, std::back_inserter(Results));
  return Results;
}

} // namespace pragmatune
