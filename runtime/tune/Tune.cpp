#include "runtime/tune/Tune.h"

#include "runtime/cluster/Ranks.h"
#include "runtime/cluster/Seats.h"
#include "runtime/search/Strategy.h"
#include "runtime/store/Portability.h"
#include "runtime/store/Store.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"
#include "runtime/tune/PlanRun.h"
#include "runtime/tune/Report.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {
namespace {

/// A fingerprint leaves out the ranges.
std::string digestOf(const std::vector<Plan> &Plans) {
  std::string Text;
  for (const Plan &P : Plans) {
    Text += P.Name + P.Fingerprint;
    for (const Parameter &Param : P.Parameters)
      for (const Value &V : Param.Values)
        Text += " " + toString(V);
    for (const Restriction &R : P.Restrictions)
      Text += "\n" + R.Condition;
  }
  return Plans.empty() ? "" : digest(Text);
}

void requireSameSources(const std::vector<Plan> &Plans, Network &Ranks) {
  const std::string Ours = digestOf(Plans);
  for (const Notice &Theirs : Ranks.askAll({.What = Order::Identify}))
    if (Theirs.What == Notice::Failed)
      fail("rank {}: {}", Theirs.Station, Theirs.Text);
    else if (!Theirs.Text.empty() && Theirs.Text != Ours)
      fail("rank {} has other sources than rank 0; give every rank the same, "
           "or the others none",
           Theirs.Station);
}

void prepareObjective(ModelTask &M, const TuneOptions &Options) {
  Task &T = M.Job;
  if (const std::string Goal = Options.Minimize + Options.Maximize;
      !Goal.empty())
    T.Kernels = std::make_shared<Plan>(
        withObjective(*T.Kernels, Goal, Options.Minimize.empty()));
  for (const Seat &S : M.Seats)
    if (usesEnergy(*T.Kernels) && !S.Post.Target.HasEnergyCounter)
      fail("'{}' asks for energy or power, and {} has no energy counter; that "
           "takes a cuda device with NVML, from Volta on, or a hip device with "
           "AMD SMI",
           T.Kernels->Name, S.Name);
}

/// By the position of their plan.
std::map<std::size_t, std::vector<ModelTask>>
findModels(const std::vector<Plan> &Plans, const TuneOptions &Options,
           Network *Ranks) {
  std::map<Language, std::vector<Seat>> Seats;
  const auto OneOfEach = [&](Language Dialect) {
    Seats[Dialect] =
        Ranks ? rankSeats(Ranks->askAll({.What = Order::Survey,
                                         .Choice = Options.Run.Device,
                                         .Dialect = Dialect}))
              : localSeats(Options.Run.Device, Dialect);
    std::vector<DeviceInfo> Targets;
    for (const Seat &S : Seats[Dialect])
      if (!std::ranges::count(Targets, S.Post.Target.Name, &DeviceInfo::Name))
        Targets.push_back(S.Post.Target);
    return Targets;
  };
  std::map<std::size_t, std::vector<ModelTask>> All;
  for (const Task &T : makeTasks(Plans, Options.Run, OneOfEach)) {
    ModelTask &M = All[T.PlanIndex].emplace_back(
        ModelTask{T, Seats[T.Kernels->Launches[0].Dialect]});
    std::erase_if(M.Seats, [&](const Seat &S) {
      return S.Post.Target.Name != T.Target.Name;
    });
    prepareObjective(M, Options);
  }
  return All;
}

/// Those of each station, by its number.
std::vector<std::string> stationNames(const std::vector<ModelTask> &Models) {
  std::vector<std::string> Names;
  for (const ModelTask &M : Models)
    for (const Seat &S : M.Seats) {
      Names.resize(std::max(Names.size(), S.Station + 1));
      Names[S.Station] = S.Name;
    }
  return Names;
}

std::vector<TuneResult> tuneAll(const std::vector<Plan> &Plans,
                                const TuneOptions &Options,
                                const Equipment &Tools, Network *Ranks,
                                std::vector<std::string> &Failures) {
  // A damaged file should show before the measuring, and not after it.
  for (const Plan &P : Plans)
    readTunedResults(P);
  if (Ranks)
    requireSameSources(Plans, *Ranks);
  const auto All = findModels(Plans, Options, Ranks);
  std::size_t Later = 0;
  for (const auto &[Index, Models] : All)
    Later += Models[0].Job.Problems.size();
  if (All.begin()->second[0].Job.Target.Id == "cpu")
    fmt::print(stderr, "note: times on the cpu device are no guide to a GPU\n");

  const Stopwatch Clock;
  const auto Share = [&](std::size_t Own) -> std::optional<double> {
    if (!Options.TimeLimit)
      return std::nullopt;
    return std::max(*Options.TimeLimit - Clock.seconds(), 0.0) /
           static_cast<double>(Own + Later);
  };
  std::vector<TuneResult> Results;
  for (const auto &[Index, Models] : All) {
    Later -= Models[0].Job.Problems.size();
    const std::vector<std::string> Names = stationNames(Models);
    std::optional<Network> Local;
    Network *Stations = Ranks || Names.size() == 1
                            ? Ranks
                            : &Local.emplace(Names.size(), Tools);
    std::vector<TuneResult> Own =
        tunePlan(Models, Stations, Options, Share, Failures);
    const Plan &P = *Own[0].Kernels;
    const std::vector<TunedResult> Current =
        currentResults(P, readTunedResults(P));
    for (TuneResult &R : Own) {
      R.Unsettled = unsettledDevices(Current);
      R.Stations = Names;
      R.OnRanks = Ranks;
      if (!Options.Run.AsJson)
        printResult(R, Options.Timings);
    }
    if (!Options.Run.AsJson)
      printPortable(P, Current);
    std::ranges::move(Own, std::back_inserter(Results));
  }
  return Results;
}

void lead(const TuneSteps &Steps, const TuneOptions &Given, Network *Ranks) {
  const std::vector<Plan> Plans = Steps.Plans(true);
  TuneOptions Options = Given;
  if (Plans.empty())
    fail("there is no kernel to tune");
  if (Options.Strategy.empty())
    Options.Strategy = "auto";
  if (Options.Store.empty())
    Options.Store = DefaultStore;
  checkStrategy(Options.Strategy);

  std::vector<TuneResult> Results;
  std::vector<std::string> Failures;
  runInterruptibly(
      [&] {
        try {
          Results = tuneAll(Plans, Options, {.MakeTeam = Steps.MakeTeam}, Ranks,
                            Failures);
        } catch (const Interrupted &) {
          if (Ranks)
            Ranks->close();
          throw;
        }
      },
      "Interrupted. The results so far are kept: run the same command to go "
      "on.");
  if (Options.Run.AsJson)
    printResultsAsJson(Results);
  if (!Failures.empty())
    fail("{}\nthe other devices' results are written",
         fmt::join(Failures, "\n"));
  Steps.Done(Results);
}

} // namespace

void tune(const TuneSteps &Steps, const TuneOptions &Options) {
  constexpr double RankSeconds = 20;
  if (!Options.Mpi)
    return lead(Steps, Options, nullptr);
  runOnRanks({[&] { return digestOf(Steps.Plans(false)); }, Steps.MakeTeam},
             Options.RankTimeout.value_or(RankSeconds),
             [&](Network &Ranks) { lead(Steps, Options, &Ranks); });
}

} // namespace pragmatune
