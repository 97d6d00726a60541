#include "tool/annotate/CheckedDraft.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/check/Check.h"
#include "runtime/exec/Devices.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/tune/Format.h"
#include "tool/Settings.h"
#include "tool/Targets.h"
#include "tool/annotate/HostFiles.h"
#include "tool/gate/Gate.h"
#include "tool/gate/Project.h"
#include "tool/lint/Assumptions.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Findings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// Returns the given device, or else the best, or else `cpu`.
std::string chooseDevice(const std::string &Given, Language Dialect) try {
  return Given.empty() ? findDevice("", Dialect).Id : Given;
} catch (const Error &) {
  if (Dialect == Language::OpenCL)
    throw;
  return "cpu";
}

/// Returns an output that has another size with Values than with the defaults,
/// and so cannot be compared; or else "".
std::string resizedOutput(const Plan &P, const Config &Values) {
  const Problem Size = problemsOf(P, nullptr)[0];
  for (const Launch &L : P.Launches)
    for (const Argument &A : L.Arguments)
      if (A.How == Passing::Buffer && A.Use != Role::In &&
          evaluate(A.Count, merged(Values, Size)) !=
              evaluate(A.Count, merged(defaultConfig(P), Size)))
        return A.Name;
  return "";
}

bool follows(const DraftedTunable &Tunable, const std::string &Leader) {
  return Tunable.Follows && Tunable.Follows->Leader == Leader;
}

/// Returns the defaults, but for one tunable and those that follow it.
Config withValue(const Draft &Made, const Plan &P, const std::string &Name,
                 std::int64_t Number) {
  Config Values = defaultConfig(P);
  Values[Name] = Number;
  for (const DraftedTunable &Each : Made.Tunables)
    if (Each.Follows && Each.Follows->Leader == Name)
      Values[Each.Name] = Each.Follows->follow(Number);
  return Values;
}

/// Returns whether Values give the default's code and geometry, as a limit does
/// that the recorded size stays under. They would pass without having run.
bool changesNothing(const Plan &P, const Config &Values) try {
  const auto Describe = [&](const Launch &L, const Config &Given) {
    const Geometry Shape =
        geometryOf(L, merged(Given, problemsOf(P, nullptr)[0]));
    return std::tuple(Shape.Grid, Shape.Block, Shape.DynamicShared,
                      instantiate(L.Entry + L.Code.Text, P.Parameters, Given));
  };
  return Values != defaultConfig(P) &&
         std::ranges::all_of(P.Launches, [&](const Launch &L) {
           return Describe(L, Values) == Describe(L, defaultConfig(P));
         });
} catch (const Error &) {
  return false;
}

/// Takes out of Right the values beyond a wrong one. Where halving a block
/// fails and quartering it passes, the data has hidden a fault.
void keepUnbrokenRange(std::set<std::int64_t> &Right, std::int64_t Default,
                       const std::set<std::int64_t> &Wrong) {
  // Around another default, the values that divide it lie among the others.
  if (!std::has_single_bit<std::uint64_t>(Default))
    return;
  for (const std::int64_t Gap : Wrong)
    std::erase_if(Right, [&](std::int64_t Number) {
      return Gap < Default ? Number < Gap : Number > Gap;
    });
}

/// Returns a source that was not named and that T would change, or else "".
std::string findUnreadUser(const SourceOptions &Source, const Analysis &Found,
                           const Tunable &T) {
  const TunableValues Changes{{&T - Found.Tunables.data(), T.Param.Default}};
  if (T.Sites.empty())
    return "";
  const Project Around(Source, Found, Changes);
  for (const std::string &File : Around.sharers())
    if (Around.isUsedBy(File, T.Use.Identifier))
      return File;
  return "";
}

bool hasOutputs(const Launch &L) {
  return std::ranges::count(L.Arguments, Role::Out, &Argument::Use) > 0;
}

std::string describeFailure(const Measurement &Result) {
  return fmt::format("{}: {}", toString(Result.Outcome), gist(Result.Message));
}

} // namespace

CheckedDraft::CheckedDraft(SourceOptions &Source, RunOptions Given)
    : Source(Source), Run(std::move(Given)) {
  Options.Kernels = std::exchange(Run.Kernels, {});
  Options.Launches = readRecordedLaunches(Run.Capture);
  if (Options.Launches->empty())
    fail("--capture: '{}' holds no launch that 'record' captured", Run.Capture);
  const Language Dialect =
      prepareJob(Source.inputs()[0]).Dialect.value_or(Language::CUDA);
  Run.Device = chooseDevice(Run.Device, Dialect);
  if (Dialect != Language::OpenCL)
    return;
  Options.Hosts = findHosts(Source.Files);
  for (const RecordedLaunch &Launch : *Options.Launches)
    if (!Launch.Flags.empty() &&
        std::ranges::search(Source.Flags, Launch.Flags).empty())
      Source.Flags.insert(Source.Flags.begin(), Launch.Flags.begin(),
                          Launch.Flags.end());
}

void CheckedDraft::drop(const std::string &Tunable, const std::string &Reason) {
  Verdicts.Values[Tunable].clear();
  Verdicts.Dropped.emplace(Tunable, Reason);
  Verdicts.FailingAlone.erase(Tunable);
}

bool CheckedDraft::keepOnly(const DraftedTunable &Tunable,
                            std::vector<std::int64_t> Values,
                            const std::string &Reason) {
  if (Values == Tunable.Values)
    return true;
  if (Verdicts.Dropped.contains(Tunable.Name))
    return false;
  if (Values.size() < 2) {
    drop(Tunable.Name, Reason);
    Verdicts.FailingAlone.insert(Tunable.Name);
  } else {
    Verdicts.Values[Tunable.Name] = std::move(Values);
  }
  return false;
}

std::string CheckedDraft::whyUntuned(const DraftedKernel &Kernel) const {
  if (!Kernel.Obstacle.empty())
    return Kernel.Obstacle;
  std::vector<std::string> Reasons;
  for (const std::string &Name : Kernel.Tunables)
    if (Verdicts.Dropped.contains(Name))
      Reasons.push_back(fmt::format("'{}' is left as it is, since {}", Name,
                                    Verdicts.Dropped.at(Name)));
  if (!Reasons.empty())
    return fmt::format("{}", fmt::join(Reasons, "; "));
  if (!Kernel.Tunables.empty())
    return fmt::format(
        "no other value of '{}' is known to be right at other sizes",
        fmt::join(Kernel.Tunables, "' or '"));
  return "no constant or literal in the source sets its block, its tiles or "
         "its unrolling";
}

/// Drops the tunables of the directive that a finding is on, or that it names,
/// or else for an error, all of them.
void CheckedDraft::blame(const Draft &Made, const Finding &Found) {
  std::string_view Line;
  if (const auto File = Made.Files.find(Found.Where.File);
      File != Made.Files.end()) {
    Line = std::string_view(File->second)
               .substr(File->second.rfind('\n', Found.Where.Offset) + 1);
    Line = Line.substr(0, Line.find_first_of("\r\n"));
  }
  const auto Names = [&](const std::string &Name) {
    return Found.Message.find("'" + Name + "'") != std::string::npos ||
           Found.Message.find(" " + Name + "=") != std::string::npos;
  };
  std::set<std::string> Culprits;
  for (const DraftedTunable &Each : Made.Tunables)
    if (Line.ends_with(Each.Directive) || Names(Each.Name))
      Culprits.insert(Each.Name);
  if (Culprits.empty())
    for (const DraftedKernel &Each : Made.Kernels)
      if (std::ranges::count(Each.Directives, Line) || Names(Each.Name))
        Culprits.insert(Each.Tunables.begin(), Each.Tunables.end());
  for (const DraftedTunable &Each : Made.Tunables)
    if (Culprits.contains(Each.Name) || (Culprits.empty() && Found.IsError))
      drop(Each.Name, Found.Message);
}

bool CheckedDraft::review(const Draft &Made, const Analysis *Found,
                          Review &Seen) {
  const std::size_t DroppedBefore = Verdicts.Dropped.size();
  bool IsClean = true;
  // Its launch may follow a tunable that its code does not have.
  for (const DraftedKernel &Kernel : Made.Kernels)
    for (const DraftedTunable &Each : Made.Tunables)
      if (Kernel.Directives.empty() && Kernel.Tunables.contains(Each.Name))
        drop(Each.Name,
             fmt::format("it also changes '{}', which cannot be checked: {}",
                         Kernel.Name, Kernel.Obstacle));
  for (const Tunable &T :
       Found ? std::span(Found->Tunables) : std::span<const Tunable>()) {
    const auto Own = std::ranges::find(Made.Tunables, T.Use.Identifier,
                                       &DraftedTunable::Name);
    if (Own == Made.Tunables.end())
      continue;
    if (!T.PlanIndex || !T.UnmeasuredKernels.empty()) {
      drop(Own->Name,
           !T.PlanIndex
               ? "it reaches no kernel that ran"
               : fmt::format("it also changes '{}', which cannot be checked",
                             T.UnmeasuredKernels[0]));
      continue;
    }
    if (const std::string File = findUnreadUser(Source, *Found, T);
        !File.empty()) {
      drop(Own->Name, fmt::format("'{}' uses it too; name that file as well",
                                  displayPath(File)));
      continue;
    }
    if (Own->Follows)
      continue;
    const Plan &P = Found->Plans[*T.PlanIndex];
    std::vector<std::int64_t> Left = Own->Values;
    std::string Reason;
    std::erase_if(Left, [&](std::int64_t Number) {
      const Config Values = withValue(Made, P, T.Param.Name, Number);
      if (const std::string Output = resizedOutput(P, Values);
          !Output.empty()) {
        Reason = fmt::format("it changes the size of the output '{}'", Output);
        return true;
      }
      if (changesNothing(P, Values)) {
        Reason = "its other values do not change the recorded launch";
        return true;
      }
      return std::ranges::any_of(
          Seen.Assumptions, [&](const Assumption &Assumed) {
            const std::optional<Finding> Broken =
                &planOf(*Found, Assumed) == &P ? testChange(P, Assumed, Values)
                                               : std::nullopt;
            Reason = Broken ? Broken->Message : Reason;
            return Broken.has_value();
          });
    });
    IsClean &= keepOnly(*Own, std::move(Left), Reason);
  }
  if (!IsClean || Verdicts.Dropped.size() > DroppedBefore)
    return false;

  std::vector<Finding> Findings = std::move(Seen.Findings);
  if (Found) {
    // A value that no configuration has goes when the variants are run.
    runChecks(
        {*Found, Seen, settingsFor(Source.Files[0]), Findings},
        chooseChecks(
            {"-dead-value,-huge-space,-stale-results,-overridden-param"}));
    std::ranges::move(Gate(Source, *Found, Seen).findInDeclaredHosts(),
                      std::back_inserter(Findings));
  }
  for (const Finding &Each : Findings)
    if (Found || Each.IsError)
      blame(Made, Each);
  if (!Found && Verdicts.Dropped.size() == DroppedBefore)
    blame(Made, {.Message = Findings.empty() ? "the source has errors"
                                             : Findings[0].Message,
                 .IsError = true});
  return Verdicts.Dropped.size() == DroppedBefore;
}

/// Keeps as many values around the default as there is time to run.
bool CheckedDraft::fitTimeLeft(const Draft &Made, const Plan &P,
                               const DraftedTunable &Tunable) {
  // Watching every access costs up to this factor, and the default runs this
  // many more times to give the right answer.
  constexpr double WatchingCost = 6, ExtraRuns = 3, LeastValues = 3;
  double Seconds = 0;
  for (const DraftedKernel &Kernel : Made.Kernels)
    if (std::ranges::count(P.Launches, Kernel.Name, &Launch::Kernel) > 0 &&
        LaunchSeconds.contains(Kernel.RecordedName))
      Seconds += LaunchSeconds.at(Kernel.RecordedName);
  if (!Limit || isLate() || Seconds <= 0)
    return true;
  const double Runs = (*Limit - Clock.seconds()) / Seconds;
  if (Runs / WatchingCost < ExtraRuns + LeastValues)
    Verdicts.Slow.insert(P.Name);
  const double Most = std::max(
      Runs / (Verdicts.skipsRaceCheck(P) ? 1 : WatchingCost) - ExtraRuns,
      LeastValues);
  std::vector<std::int64_t> Near = Tunable.Values;
  const auto Distance = [&](std::int64_t Number) {
    return std::abs(std::log1p(Number) - std::log1p(Tunable.Default));
  };
  while (static_cast<double>(Near.size()) > Most)
    Near.erase(std::ranges::max_element(Near, {}, Distance));
  return keepOnly(Tunable, std::move(Near), "");
}

/// The default fails, or its check is vacuous. This amends a description, or
/// else drops the tunables.
void CheckedDraft::answerDefault(const Plan &P, const Measurement &Default) {
  if (Default.Outcome == Status::Timeout) {
    for (const Parameter &Each : P.Parameters)
      if (!Verdicts.Checked.contains(Each.Name))
        drop(Each.Name, "the kernel is too slow to check in the time left");
    return;
  }
  const bool HasRun = Default.Outcome != Status::CompileFailed;
  if (HasRun && isEmulator(Run.Device) && !Run.NoRaceCheck &&
      Default.Message.find("thread (") != std::string::npos &&
      Verdicts.Faulty.emplace(P.Name, gist(Default.Message)).second)
    return;
  bool IsAmended = false;
  for (const Launch &L : P.Launches) {
    if (Default.ok() &&
        Default.Vacuous.find("'" + L.Kernel + "'") == std::string::npos)
      continue;
    // A kernel may only clear a buffer, or change it by very little.
    if (Default.Vacuous.find("tolerance") != std::string::npos &&
        Verdicts.Exact.insert(L.Kernel).second)
      IsAmended = true;
    else if (HasRun && hasOutputs(L))
      IsAmended |= Verdicts.PartlyWriting.insert(L.Kernel).second;
  }
  if (IsAmended)
    return;
  for (const Parameter &Each : P.Parameters)
    drop(Each.Name,
         Default.ok()
             ? "no check could tell a wrong variant: " + Default.Vacuous
             : "the kernel fails by itself, as " + describeFailure(Default));
}

/// Tries each value of each tunable, with the others at their defaults.
bool CheckedDraft::runVariants(const Draft &Made, const Analysis &Found,
                               const Plan &P) {
  bool IsClean = true;
  // If time runs out, the sides of the block are the most worth having.
  std::vector<Parameter> Ordered = P.Parameters;
  std::ranges::stable_partition(Ordered, [&](const Parameter &Param) {
    return std::ranges::count(P.Launches[0].Block, Param.Name) > 0;
  });
  for (const Parameter &Param : Ordered) {
    const auto Own =
        std::ranges::find(Made.Tunables, Param.Name, &DraftedTunable::Name);
    if (Own == Made.Tunables.end() || Own->Follows ||
        Verdicts.Checked.contains(Own->Name))
      continue;
    if (!fitTimeLeft(Made, P, *Own))
      return false;
    std::set<std::string> Moving{Own->Name};
    for (const DraftedTunable &Each : Made.Tunables)
      if (follows(Each, Own->Name))
        Moving.insert(Each.Name);
    CheckOptions How{Run};
    How.Run.AsJson = true;
    How.Run.Budget.reset();
    How.Run.NoRaceCheck |= Verdicts.skipsRaceCheck(P);
    for (const Parameter &Other : P.Parameters)
      if (!Moving.contains(Other.Name))
        How.Run.Settings.push_back(Other.Name + "=" + toString(Other.Default));
    std::vector<CheckedVariant> Variants;
    try {
      if (isLate())
        fail("the time limit was reached");
      // A value that is too slow for the time that is left goes unchecked.
      if (Limit)
        How.Run.Timeout = std::max((*Limit - Clock.seconds()) / 2, 1.0);
      SourceOptions Edited = Source;
      Edited.Edited = Made.Files;
      Variants =
          check({P}, How, planAdapter(Edited, Found, How.Run)).at(0).Variants;
    } catch (const Error &Failure) {
      drop(Own->Name, Failure.what());
      IsClean = false;
      continue;
    }
    const auto Default =
        std::ranges::find(Variants, defaultConfig(P), &CheckedVariant::Values);
    const Measurement Base =
        Default == Variants.end() ? Measurement() : Default->Result;
    if (!Base.ok() || !Base.Vacuous.empty()) {
      answerDefault(P, Base);
      return false;
    }
    std::set<std::int64_t> Right{Own->Default}, Wrong;
    std::string Reason = "no other value is valid";
    for (const CheckedVariant &Each : Variants) {
      const std::int64_t Number = toInteger(Each.Values.at(Param.Name));
      if (Each.Result.ok()) {
        Right.insert(Number);
        continue;
      }
      if (Each.Result.Outcome == Status::Wrong)
        Wrong.insert(Number);
      Reason = "its other values fail, so it is part of the algorithm (" +
               describeFailure(Each.Result) + ")";
    }
    keepUnbrokenRange(Right, Own->Default, Wrong);
    Verdicts.Checked.merge(Moving);
    IsClean &= keepOnly(*Own, {Right.begin(), Right.end()}, Reason);
  }
  return IsClean;
}

bool CheckedDraft::tieFailures(const Draft &Made) {
  const auto IsFree = [&](const std::string &Name) {
    return !std::ranges::count(Made.Tunables, Name, &DraftedTunable::Name) &&
           !Verdicts.Tied.contains(Name) &&
           (Verdicts.FailingAlone.contains(Name) ||
            !Verdicts.Dropped.contains(Name));
  };
  bool Any = false;
  for (auto [Leader, Group] : Made.Partners) {
    if (isLate() || !Verdicts.FailingAlone.contains(Leader) ||
        !std::ranges::all_of(Group, IsFree) ||
        !Verdicts.Tied.insert(Leader).second)
      continue;
    Any = true;
    Group.insert(Leader);
    for (const std::string &Name : Group) {
      Verdicts.Values.erase(Name);
      Verdicts.Dropped.erase(Name);
      Verdicts.FailingAlone.erase(Name);
      Verdicts.Checked.erase(Name);
    }
  }
  return Any;
}

Draft CheckedDraft::draft(std::optional<double> Seconds) {
  Limit = Seconds;
  Clock.lap();
  // Every round but the last has a new verdict, and few are needed.
  constexpr int MostRounds = 40;
  for (int Round = 0;; ++Round) {
    Options.Values = Verdicts.Values;
    Options.PartlyWriting = Verdicts.PartlyWriting;
    Options.Exact = Verdicts.Exact;
    Options.Tied = Verdicts.Tied;
    Draft Made = annotate(Source.inputs(), Options);
    if (tieFailures(Made))
      continue;
    if (Made.Tunables.empty())
      return Made;
    if (Round >= MostRounds) {
      blame(Made, {.Message = "its checks did not settle", .IsError = true});
      continue;
    }
    SourceOptions Edited = Source;
    Edited.Edited = Made.Files;
    Review Seen;
    std::optional<Analysis> Found;
    try {
      Found = analyze(Edited.inputs(), /*Quiet=*/true, &Seen);
    } catch (const Error &Failure) {
      Seen.Findings = {{.Message = Failure.what(), .IsError = true}};
    }
    if (!review(Made, Found ? &*Found : nullptr, Seen) || !Found)
      continue;
    bool IsClean = true;
    for (const Plan &P : Found->Plans)
      IsClean &= runVariants(Made, *Found, P);
    if (IsClean)
      return Made;
  }
}

} // namespace pragmatune
