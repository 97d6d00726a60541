#include "runtime/tune/Tune.h"

#include "runtime/cluster/DeviceAssignment.h"
#include "runtime/cluster/Ranks.h"
#include "runtime/plan/Uses.h"
#include "runtime/search/Strategy.h"
#include "runtime/store/Portability.h"
#include "runtime/store/Store.h"
#include "runtime/support/Interrupt.h"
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

void requireSameSources(const std::vector<Plan> &Plans, MessageRouter &Ranks) {
  const std::string Ours = digestOf(Plans);
  for (const DeviceReply &Theirs :
       Ranks.askAll({.What = DeviceRequest::Identify}))
    if (Theirs.What == DeviceReply::Failed)
      fail("rank {}: {}", Theirs.Sender, Theirs.Text);
    else if (!Theirs.Text.empty() && Theirs.Text != Ours)
      fail("rank {} has other sources than rank 0; give every rank the same, "
           "or the others none",
           Theirs.Sender);
}

void prepareObjective(DeviceGroup &Group, const TuneOptions &Options) {
  Task &T = Group.Job;
  if (const std::string Goal = Options.Minimize + Options.Maximize;
      !Goal.empty())
    T.Kernels = std::make_shared<Plan>(
        withObjective(*T.Kernels, Goal, Options.Minimize.empty()));
  if (usesEnergy(*T.Kernels) && isProgram(*T.Kernels))
    fail("energy and power are measured for kernels only; have the program "
         "print its own, for --measure");
  for (const DeviceAssignment &Device : Group.Devices)
    if (usesEnergy(*T.Kernels) && !Device.Slot.Target.HasEnergyCounter)
      fail("'{}' asks for energy or power, and {} has no energy counter; that "
           "takes a cuda device with NVML, from Volta on, or a hip device with "
           "AMD SMI",
           T.Kernels->Name, Device.Name);
}

/// By the position of their plan.
std::map<std::size_t, std::vector<DeviceGroup>>
groupDevices(const std::vector<Plan> &Plans, const TuneOptions &Options,
             const PlanAdapter &Adapt, MessageRouter *Ranks) {
  std::map<Language, std::vector<DeviceAssignment>> Assignments;
  const auto OneOfEach = [&](Language Dialect) {
    Assignments[Dialect] =
        Ranks ? assignRankDevices(Ranks->askAll({.What = DeviceRequest::Survey,
                                                 .Choice = Options.Run.Device,
                                                 .Dialect = Dialect}))
              : assignLocalDevices(Options.Run.Device, Dialect);
    std::vector<DeviceInfo> Targets;
    for (const DeviceAssignment &Device : Assignments[Dialect])
      if (!std::ranges::count(Targets, Device.Slot.Target.Name,
                              &DeviceInfo::Name))
        Targets.push_back(Device.Slot.Target);
    return Targets;
  };
  std::map<std::size_t, std::vector<DeviceGroup>> All;
  for (const Task &T : makeTasks(Plans, Options.Run, OneOfEach, Adapt)) {
    DeviceGroup &Group = All[T.PlanIndex].emplace_back(
        DeviceGroup{T, Assignments[dialectOf(*T.Kernels)]});
    std::erase_if(Group.Devices, [&](const DeviceAssignment &Device) {
      return Device.Slot.Target.Name != T.Target.Name;
    });
    prepareObjective(Group, Options);
  }
  return All;
}

/// Returns the name of each device, by its number.
std::vector<std::string> deviceNames(const std::vector<DeviceGroup> &Groups) {
  std::vector<std::string> Names;
  for (const DeviceGroup &Group : Groups)
    for (const DeviceAssignment &Device : Group.Devices) {
      Names.resize(std::max(Names.size(), Device.Number + 1));
      Names[Device.Number] = Device.Name;
    }
  return Names;
}

/// Models search side by side, so the slowest counts.
double searchSeconds(const std::vector<TuneResult> &Results) {
  std::map<std::string, double> ByModel;
  double Most = 0;
  for (const TuneResult &R : Results)
    Most = std::max(Most, ByModel[R.Tuned.Device] += R.Spent.Search);
  return Most;
}

std::vector<TuneResult> tuneAll(const std::vector<Plan> &Plans,
                                const TuneOptions &Options,
                                const TuneSteps &Steps, MessageRouter *Ranks,
                                std::vector<std::string> &Failures) {
  // A damaged file should show before the measuring, and not after it.
  for (const Plan &P : Plans)
    readTunedResults(P);
  if (Ranks)
    requireSameSources(Plans, *Ranks);
  const auto All = groupDevices(Plans, Options, Steps.Adapt, Ranks);
  std::size_t Later = 0;
  for (const auto &[Index, Groups] : All)
    Later += Groups[0].Job.Problems.size();
  if (isEmulator(All.begin()->second[0].Job.Target.Name))
    fmt::print(stderr, "note: times on the cpu device are no guide to a GPU\n");

  // Only searching counts against the limit.
  double Left = Options.TimeLimit.value_or(0);
  std::vector<TuneResult> Results;
  for (const auto &[Index, Groups] : All) {
    const std::size_t Sizes = Groups[0].Job.Problems.size();
    const double Share = std::max(Left, 0.0) * Sizes / Later;
    Later -= Sizes;
    const std::vector<std::string> Names = deviceNames(Groups);
    std::optional<MessageRouter> Local;
    MessageRouter *Router =
        Ranks || Names.size() == 1
            ? Ranks
            : &Local.emplace(Names.size(),
                             DeviceThreadHooks{.MakeWorker = Steps.MakeWorker});
    std::vector<TuneResult> Own = tunePlan(
        Groups, Router, Options,
        Options.TimeLimit ? std::optional(Share) : std::nullopt, Failures);
    Left -= searchSeconds(Own);
    const Plan &P = *Own[0].Kernels;
    const std::vector<TunedResult> Current =
        currentResults(P, readTunedResults(P));
    for (TuneResult &R : Own) {
      R.Unsettled = unsettledDevices(Current);
      R.DeviceNames = Names;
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

void lead(const TuneSteps &Steps, const TuneOptions &Given,
          MessageRouter *Ranks) {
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
          Results = tuneAll(Plans, Options, Steps, Ranks, Failures);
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
  runOnRanks({[&] { return digestOf(Steps.Plans(false)); }, Steps.MakeWorker},
             Options.RankTimeout.value_or(RankSeconds),
             [&](MessageRouter &Ranks) { lead(Steps, Options, &Ranks); });
}

} // namespace pragmatune
