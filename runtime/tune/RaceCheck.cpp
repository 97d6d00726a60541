#include "runtime/tune/RaceCheck.h"

#include "runtime/exec/DeviceExecutor.h"
#include "runtime/exec/Devices.h"
#include "runtime/exec/ExternalChecker.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/Uses.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Process.h"
#include "runtime/tune/Format.h"
#include "runtime/tune/SizeLadder.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// A launch that a checker cannot finish in this time goes unchecked.
constexpr double LaunchSeconds = 5;

bool isFinding(const Measurement &Result) {
  return Result.Outcome == Status::Wrong || Result.Outcome == Status::Crashed;
}

/// The cpu device, which takes the branches that Gpu takes.
ExternalChecker cpuChecker(const Plan &P, const DeviceInfo &Gpu) {
  DeviceInfo Cpu =
      isEmulator(Gpu.Name)
          ? Gpu
          : findDevice(Gpu.WarpSize == 64 ? "cpu:64" : "cpu", dialectOf(P));
  Cpu.Architecture = Gpu.Architecture;
  return {"the cpu device", Cpu, startWorkerProcess};
}

class CheckerSession {
public:
  CheckerSession(const ProblemSearch &Search, ExternalChecker Tool)
      : Search(Search), Tool(std::move(Tool)),
        Slot{this->Tool.Target,
             this->Tool.Target.IsCpu ? Search.options().Run.Jobs : 1} {}

  /// Gives each of Open, and the default, a verdict in Races.
  void check(std::vector<Config> Open, std::map<Config, RaceVerdict> &Races) {
    const Config &Defaults = Search.defaults();
    // Its workers are large, and must be gone when the finalists are timed.
    DeviceExecutor Exec(Slot, Depth::Verify, WorkerPool(Tool.MakeWorker));
    for (const Problem &Size : sizes()) {
      std::vector<Config> Here;
      std::ranges::copy_if(
          Open, std::back_inserter(Here), [&](const Config &Values) {
            return admits(Size, Values) && admits(Size, Defaults);
          });
      if (Here.empty())
        continue;
      if (!fitsInMemory(Size)) {
        for (const Config &Values : Here)
          Races.try_emplace(
              Values,
              RaceVerdict{"", Tool.Name +
                                  " needs too much memory for these buffers"});
        continue;
      }
      std::map<Config, Measurement> Results =
          run(Exec, Size, Here, Checks::All);
      // What the default gets away with is not held against the others.
      if (isFinding(Results[Defaults]) && isEmulator(Tool.Target.Name))
        Results = run(Exec, Size, Here, Checks::Races);
      const Measurement &Base = Results[Defaults];
      for (const auto &[Values, Result] : Results) {
        const bool Counts = Result.Outcome == Status::Wrong ||
                            (Result.Outcome == Status::Crashed && Base.ok());
        RaceVerdict &Verdict = Races[Values];
        if (Values == Defaults && !Verdict.Checker.empty() &&
            !Verdict.isFault())
          continue;
        if (Result.ok() || Counts)
          Verdict = {Tool.Name, Result.Message};
        else if (Verdict.Checker.empty())
          Verdict.Message =
              fmt::format("{} gives {}: {}", Tool.Name,
                          toString(Result.Outcome), gist(Result.Message));
        if (Result.ok() ||
            (Base.ok() && Result.Outcome != Status::LaunchFailed))
          std::erase(Open, Values);
      }
      if (Base.Outcome == Status::CompileFailed ||
          Base.Outcome == Status::Timeout)
        return;
    }
  }

private:
  /// Returns an odd size, one that is a multiple of much, and the tuned one.
  std::vector<Problem> sizes() const {
    const Task &Job = Search.task();
    std::vector<Problem> Sizes;
    const std::vector<SizeLadder> Ladders =
        sizeLadders(*Job.Kernels, Search.size(), deviceBindings(&Job.Target));
    // A capture's data has one size, and may be all that the kernel works on.
    if (!Ladders.empty() && Job.Captures.empty())
      for (const SizeRung &Rung : Ladders[0].Rungs)
        if (!Rung.Problems.empty() &&
            (Rung.Multiple == 1 || Rung.Multiple == 64 ||
             &Rung == &Ladders[0].Rungs.back()))
          Sizes.push_back(Rung.Problems[0]);
    Sizes.push_back(Search.size());
    return Sizes;
  }

  bool fitsInMemory(const Problem &Size) const try {
    const Assignment Work =
        Search.task().assignment(Size, Search.options().Run);
    const double Bytes =
        argumentBytes(Work.Kernels, merged(Size, deviceBindings(&Work.Target)));
    return Bytes * Tool.MemoryFactor * Slot.jobs() <= physicalMemory() / 4.0;
  } catch (const Error &) {
    // Running it gives the reason.
    return true;
  }

  bool admits(const Problem &Size, const Config &Values) const try {
    const Task &Job = Search.task();
    return Size == Search.size() ||
           !spaceOf(*Job.Kernels, {Size}, &Job.Target).firstBroken(Values);
  } catch (const Error &) {
    return false;
  }

  std::map<Config, Measurement> run(DeviceExecutor &Exec, const Problem &Size,
                                    std::vector<Config> All, Checks Level) {
    Assignment Work = Search.task().assignment(Size, Search.options().Run);
    Work.Target = Tool.Target;
    Work.ComparesOutputs = false;
    if (isEmulator(Tool.Target.Name))
      Work.Options = {.Level = Level};
    else
      Work.Options.Sanitize = true;
    std::map<Config, Measurement> Results;
    const Config &Defaults = Search.defaults();
    if (const auto Known = OfDefault.find({Size, Level});
        Known != OfDefault.end())
      Results[Defaults] = Known->second;
    const auto RunNew = [&](const std::vector<Config> &Some) {
      std::size_t Total = Results.size();
      for (const Config &Values : Some)
        if (!Results.contains(Values)) {
          Exec.submit(Values);
          ++Total;
        }
      while (Results.size() < Total)
        if (std::optional<Completion> Done = Exec.poll())
          Results[Done->Values] = std::move(Done->Result);
    };
    try {
      Exec.select({Work, LaunchSeconds, Purpose::Tentative});
      RunNew({Defaults});
      // Where the default is too slow for the checker, so are the others.
      for (const Config &Values : All)
        if (Results[Defaults].Outcome == Status::Timeout)
          Results.try_emplace(Values, Results[Defaults]);
      RunNew(All);
    } catch (const SetupError &Failure) {
      All.push_back(Defaults);
      for (const Config &Values : All)
        Results.try_emplace(Values,
                            Measurement{Status::LaunchFailed, Failure.what()});
    }
    Results[Defaults] =
        OfDefault.try_emplace({Size, Level}, Results[Defaults]).first->second;
    return Results;
  }

  const ProblemSearch &Search;
  ExternalChecker Tool;
  DeviceSlot Slot;
  std::map<std::pair<Problem, Checks>, Measurement> OfDefault;
};

class RaceCheckers {
public:
  explicit RaceCheckers(const ProblemSearch &Search) : Search(Search) {}

  void check(std::vector<Config> Open, FinalChecks &Checks) {
    const Plan &P = *Search.task().Kernels;
    const DeviceInfo &Target = Search.task().Target;
    const auto TryOn = [&](std::optional<CheckerSession> &Session,
                           const auto &Find) {
      try {
        if (!Session && !Open.empty())
          Session.emplace(Search, Find());
      } catch (const Error &Missing) {
        for (const Config &Values : Open)
          Checks.Races.try_emplace(Values, RaceVerdict{"", Missing.what()});
      }
      if (Session)
        Session->check(Open, Checks.Races);
      std::erase_if(Open, [&](const Config &Values) {
        return !Checks.Races[Values].Checker.empty();
      });
    };
    if (dialectOf(P) != Language::OpenCL)
      TryOn(OnCpu, [&] { return cpuChecker(P, Target); });
    TryOn(External,
          [&] { return findExternalChecker(P, Target, /*Samples=*/true); });
  }

private:
  const ProblemSearch &Search;
  std::optional<CheckerSession> OnCpu, External;
};

} // namespace

RaceCheck makeRaceCheck(const ProblemSearch &Search) {
  if (isProgram(*Search.task().Kernels) || Search.options().Run.NoRaceCheck)
    return nullptr;
  return std::bind_front(&RaceCheckers::check,
                         std::make_shared<RaceCheckers>(Search));
}

} // namespace pragmatune
