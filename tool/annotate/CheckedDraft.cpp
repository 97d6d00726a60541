#include "tool/annotate/CheckedDraft.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/check/Check.h"
#include "runtime/exec/Devices.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/program/ProjectFiles.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/tune/Format.h"
#include "tool/Settings.h"
#include "tool/Targets.h"
#include "tool/gate/Gate.h"
#include "tool/lint/Assumptions.h"
#include "tool/lint/Checks.h"
#include "tool/lint/Findings.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// Returns the sources below the working directory that may be part of an
/// OpenCL host.
std::vector<std::string> findHosts(const std::vector<std::string> &Kernels) {
  constexpr std::size_t MostHosts = 256;
  constexpr std::int64_t MostBytes = 1 << 20;
  std::vector<std::string> Hosts;
  for (const auto &[Path, State] : listFiles("."))
    if (isSourceName(Path) && !Path.ends_with(".cl") &&
        !Path.ends_with(".cu") && Path.find("CMakeFiles/") == Path.npos &&
        State.Size < MostBytes && Hosts.size() < MostHosts)
      Hosts.push_back(Path);
  const auto LoadsOthers = [&](const std::string &Host) {
    const std::string Text = readFile(Host);
    return Text.find(".cl\"") != Text.npos &&
           std::ranges::none_of(Kernels, [&](const fs::path &File) {
             return Text.find(File.filename().native()) != Text.npos;
           });
  };
  // One folder may hold several programs.
  std::erase_if(Hosts, [&](const std::string &Host) {
    return LoadsOthers(Host) ||
           std::ranges::any_of(Kernels, [&](const std::string &File) {
             return fs::equivalent(File, Host);
           });
  });
  return Hosts;
}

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
}

bool CheckedDraft::keepOnly(const DraftedTunable &Tunable,
                            std::vector<std::int64_t> Values,
                            const std::string &Reason) {
  if (Values == Tunable.Values)
    return true;
  if (Values.size() < 2)
    drop(Tunable.Name, Reason);
  else if (!Verdicts.Dropped.contains(Tunable.Name))
    Verdicts.Values[Tunable.Name] = std::move(Values);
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
  for (const Tunable &T : Found ? Found->Tunables : std::vector<Tunable>()) {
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
    const Plan &P = Found->Plans[*T.PlanIndex];
    std::vector<std::int64_t> Left = Own->Values;
    std::string Reason;
    std::erase_if(Left, [&](std::int64_t Number) {
      Config Values = defaultConfig(P);
      Values[T.Param.Name] = Number;
      if (const std::string Output = resizedOutput(P, Values);
          !Output.empty()) {
        Reason = fmt::format("it changes the size of the output '{}'", Output);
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
    if (Own == Made.Tunables.end() || Verdicts.Checked.contains(Own->Name))
      continue;
    CheckOptions How{Run};
    How.Run.AsJson = true;
    How.Run.Budget.reset();
    How.Run.NoRaceCheck |= Verdicts.Faulty.contains(P.Name);
    for (const Parameter &Other : P.Parameters)
      if (Other.Name != Param.Name)
        How.Run.Settings.push_back(Other.Name + "=" + toString(Other.Default));
    std::vector<CheckedVariant> Variants;
    try {
      if (Limit && Clock.seconds() > *Limit)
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
      const bool MayBePartial =
          std::ranges::any_of(P.Launches, [&](const Launch &L) {
            return std::ranges::count(L.Arguments, Role::Out, &Argument::Use) >
                   0;
          });
      if (!Base.ok() && Base.Outcome != Status::CompileFailed &&
          Base.Outcome != Status::Timeout && isEmulator(Run.Device) &&
          !How.Run.NoRaceCheck &&
          Base.Message.find("thread (") != std::string::npos)
        Verdicts.Faulty[P.Name] = gist(Base.Message);
      else if (MayBePartial && Base.Outcome != Status::CompileFailed)
        for (const Launch &L : P.Launches)
          Verdicts.PartlyWriting.insert(L.Kernel);
      else
        for (const Parameter &Each : P.Parameters)
          drop(Each.Name,
               Base.ok()
                   ? "no check could tell a wrong variant: " + Base.Vacuous
                   : "the kernel fails by itself, as " + describeFailure(Base));
      return false;
    }
    std::set<std::int64_t> Right{Own->Default};
    std::string Reason = "no other value is valid";
    for (const CheckedVariant &Each : Variants)
      if (Each.Result.ok())
        Right.insert(toInteger(Each.Values.at(Param.Name)));
      else
        Reason = "its other values fail, so it is part of the algorithm (" +
                 describeFailure(Each.Result) + ")";
    Verdicts.Checked.insert(Own->Name);
    IsClean &= keepOnly(*Own, {Right.begin(), Right.end()}, Reason);
  }
  return IsClean;
}

Draft CheckedDraft::draft(std::optional<double> Seconds) {
  Limit = Seconds;
  Clock.lap();
  // Every round but the last takes something away, and few are needed.
  constexpr int MostRounds = 40;
  for (int Round = 0;; ++Round) {
    Options.Values = Verdicts.Values;
    Options.PartlyWriting = Verdicts.PartlyWriting;
    Draft Made = annotate(Source.inputs(), Options);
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
