#include "runtime/check/Check.h"

#include "runtime/backend/Architectures.h"
#include "runtime/backend/Occupancy.h"
#include "runtime/check/Cover.h"
#include "runtime/exec/DeviceExecutor.h"
#include "runtime/exec/Devices.h"
#include "runtime/exec/ExternalChecker.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/search/Sampler.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Process.h"
#include "runtime/support/StatusLine.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "runtime/tune/Progress.h"
#include "runtime/tune/Task.h"

#include <algorithm>
#include <fstream>

namespace pragmatune {
namespace {

constexpr std::size_t DefaultCheckBudget = 256;
constexpr double SanitizedSeconds = 600;

bool isTraced() {
  std::ifstream Status("/proc/self/status");
  for (std::string Word; Status >> Word;)
    if (Word == "TracerPid:")
      return Status >> Word && Word != "0";
  return false;
}

bool isSingleVariant(const Task &T) {
  return std::ranges::all_of(T.Domains, [](const Space &Domain) {
    return Domain.list(1).has_value();
  });
}

std::unique_ptr<Executor> makeExecutor(const Task &T,
                                       const CheckOptions &Options,
                                       const WorkerFactory &MakeWorker) {
  const Depth Goal =
      Options.Architecture.empty() ? Depth::Verify : Depth::Compile;
  if (Options.Sanitize && !isEmulator(T.Target.Name))
    return std::make_unique<DeviceExecutor>(
        DeviceSlot{T.Target, T.Target.IsCpu ? Options.Run.Jobs : 1}, Goal,
        WorkerPool(MakeWorker));
  // A debugger sees the kernel only if it runs in this process.
  if (isTraced() && isSingleVariant(T))
    return std::make_unique<DeviceExecutor>(DeviceSlot{T.Target, 1}, Goal,
                                            WorkerPool(makeInProcessWorker));
  return std::make_unique<DeviceExecutor>(
      Goal == Depth::Verify
          ? T.slot(Options.Run)
          : DeviceSlot{T.Target, Options.Run.Jobs.value_or(usableCores())},
      Goal);
}

class Checker {
public:
  Checker(const Task &T, const CheckOptions &Options,
          const WorkerFactory &MakeWorker)
      : Job(T), Options(Options), Defaults(defaultConfig(*T.Kernels)),
        Exec(makeExecutor(T, Options, MakeWorker)) {}

  CheckResult run() {
    for (std::size_t I = 0; I < Job.Problems.size(); ++I)
      checkSize(I);
    CheckResult R{.Kernels = Job.Kernels,
                  .Device = Job.Target.Name,
                  .SeveralSizes = Job.Problems.size() > 1,
                  .Coverage = Coverage};
    std::vector<Bindings> Failing;
    for (const auto &[Values, V] : Checked) {
      addOccupancy(R.Variants.emplace_back(V));
      ++R.Counts.at(static_cast<std::size_t>(V.Result.Outcome));
      if (!V.Result.ok())
        Failing.push_back(merged(Values, V.Size));
    }
    R.Causes = findBlame(Job.Kernels->Parameters, Job.Kernels->Sizes, Failing,
                         Passing);
    return R;
  }

private:
  void addOccupancy(CheckedVariant &V) const try {
    const Bindings Names =
        merged(V.Values, merged(V.Size, deviceBindings(&Job.Target)));
    for (const Launch &L : Job.Kernels->Launches) {
      const Geometry Shape = geometryOf(L, Names);
      V.DynamicShared = std::max(V.DynamicShared, Shape.DynamicShared);
      if (const auto Share = occupancy(Job.Target, V.Result.Usage, Shape))
        V.Occupancy = std::min(V.Occupancy.value_or(1), *Share);
    }
  } catch (const Error &) {
    // Its result says why it has no geometry.
    V.Occupancy.reset();
  }

  /// What was checked at other sizes is checked here too, at no cost in budget.
  std::vector<Config> choose(const Space &Domain) {
    std::vector<Config> Chosen;
    std::vector<Point> Given;
    std::size_t Spare =
        Options.Run.Budget.value_or(DefaultCheckBudget) - Checked.size();
    const auto Take = [&](const Config &Values) {
      const std::optional<Point> P = Domain.point(Values);
      if (P && Domain.contains(*P))
        Given.push_back(*P);
      else if (Values != Defaults)
        return;
      Chosen.push_back(Values);
    };
    for (const auto &Entry : Checked)
      Take(Entry.first);
    if (Checked.empty() && Job.honoursPins(Defaults)) {
      Take(Defaults);
      --Spare;
    }

    const auto Seed = static_cast<std::uint64_t>(Options.Run.Seed);
    const bool Whole = Domain.list(Given.size() + Spare).has_value();
    const Cover Sample =
        Whole ? Cover() : coverPairs(Domain, Given, Spare, Seed);
    PointSet Taken(Given.begin(), Given.end());
    const auto Add = [&](const Point &P) {
      if (!Taken.insert(P).second)
        return;
      Chosen.push_back(Domain.config(P));
      --Spare;
    };
    std::ranges::for_each(Sample.Points, Add);
    Sampler Rest(Domain, Seed);
    for (std::optional<Point> P;
         (Whole || Options.Run.Budget) && Spare > 0 && (P = Rest.next());)
      Add(*P);
    if (!Whole)
      Coverage = describeSample(Domain, Sample);
    return Chosen;
  }

  static std::string describeSample(const Space &Domain, const Cover &Sample) {
    return fmt::format(
        "a sample of the {} that covers {}", formatCount(Domain.size()),
        Sample.ValuesLeft ? "all but " + plural(Sample.ValuesLeft, "value")
        : Sample.PairsLeft
            ? "every value, and all but " + plural(Sample.PairsLeft, "pair")
            : "every value and every pair of values");
  }

  void checkSize(std::size_t Index) {
    const Problem &Size = Job.Problems[Index];
    const std::vector<Config> Chosen = choose(Job.Domains[Index]);
    fmt::print(stderr, "Checking {}: {}\n", Job.title(Size),
               plural(Chosen.size(), "configuration"));
    std::optional<WaitDisplay> Wait(std::in_place,
                                    "making the inputs and the right answer");
    Assignment Work = Job.assignment(Size, Options.Run);
    Work.Options.Sanitize = Options.Sanitize;
    if (isEmulator(Job.Target.Name) && !isProgram(*Job.Kernels) &&
        (!Options.Run.NoRaceCheck || Options.Sanitize))
      Work.Options.Level = Checks::All;
    Work.ShowsPrinted = Chosen.size() == 1 && !isProgram(*Job.Kernels);
    if (Options.Sanitize && Job.Target.Id.starts_with("cuda:"))
      for (Launch &L : Work.Kernels.Launches)
        L.Code.Flags.emplace_back("-lineinfo");
    Work.KeepDirectory = Options.Keep;
    // Oclgrind takes some thousand times as long as a driver.
    const std::optional<double> Timeout =
        Options.Sanitize && !isEmulator(Job.Target.Name)
            ? Options.Run.Timeout.value_or(SanitizedSeconds)
            : Options.Run.Timeout;
    if (const Measurement Made = Exec->select({Work, Timeout}); !Made.ok()) {
      Coverage = "only the default, without whose output no other is checked";
      note(Defaults, Size, Made);
      return;
    }
    Wait.reset();
    Progress Bar(0, Chosen.size(), std::nullopt);
    std::size_t Submitted = 0;
    for (std::size_t Done = 0; Done < Chosen.size(); Bar.tick()) {
      while (Submitted < std::min(Chosen.size(), Done + Exec->capacity()))
        Exec->submit(Chosen[Submitted++]);
      if (const std::optional<Completion> Next = Exec->poll()) {
        ++Done;
        Bar.count(Next->Result.ok());
        note(Next->Values, Size, Next->Result);
      }
    }
  }

  void note(const Config &Values, const Problem &Size, const Measurement &M) {
    fmt::print(Options.Run.AsJson ? stderr : stdout, "{}", M.Printed);
    if (M.ok())
      Passing.push_back(merged(Values, Size));
    if (M.ok() && Values == Defaults)
      Exec->setTimes({.DefaultMs = M.TimeMs.Median});
    if (CheckedVariant &Entry = Checked[Values]; Entry.Result.ok())
      Entry = {Values, Size, M};
  }

  const Task &Job;
  const CheckOptions &Options;
  Config Defaults;
  std::unique_ptr<Executor> Exec;
  std::map<Config, CheckedVariant> Checked;
  std::vector<Bindings> Passing;
  std::string Coverage = "the whole space";
};

} // namespace

std::vector<CheckResult> check(const std::vector<Plan> &Plans,
                               const CheckOptions &Options,
                               const PlanAdapter &Adapt) {
  if (!Options.Keep.empty())
    createDirectories(Options.Keep);
  std::vector<CheckResult> Results;
  const auto Target = [&](Language Dialect) {
    return std::vector{Options.Architecture.empty()
                           ? findDevice(Options.Run.Device, Dialect)
                           : describeArchitecture(Options.Architecture)};
  };
  runInterruptibly(
      [&] {
        for (Task &T : makeTasks(Plans, Options.Run, Target, Adapt)) {
          ExternalChecker Tool;
          if (Options.Sanitize && !isEmulator(T.Target.Name)) {
            Tool = findExternalChecker(*T.Kernels, T.Target, /*Samples=*/false);
            T.Target = Tool.Target;
            T.Target.Name += " under " + Tool.Name;
          }
          Results.push_back(Checker(T, Options, Tool.MakeWorker).run());
        }
      },
      "Interrupted.");
  return Results;
}

} // namespace pragmatune
