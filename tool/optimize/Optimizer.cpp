#include "tool/optimize/Optimizer.h"

#include "runtime/check/Check.h"
#include "runtime/measure/Shape.h"
#include "runtime/plan/ValueJson.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/Targets.h"
#include "tool/annotate/CheckedDraft.h"
#include "tool/gate/Gate.h"
#include "tool/optimize/ProgramSteps.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedKernel, Name, Launches, Milliseconds,
                                   Grid, Block, Captures, Obstacle, File)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DraftVerdicts, Values, PartlyWriting, Exact,
                                   Tied, Dropped, FailingAlone, Checked, Faulty,
                                   Slow)

namespace {

using nlohmann::json;
using Outcome = OptimizedKernel::Outcome;

/// A kernel matters if it has this share of the time, and is among the first.
constexpr double LeastShare = 0.01;
constexpr std::size_t MostKernels = 8;
/// The variants that are checked together on the cpu device, by default.
constexpr std::size_t CheckedOnCpu = 8;
constexpr const char *NoChoice = "no value is chosen on the cpu device";

/// Kernels that share tunables, and what has become of them.
struct Group {
  Plan Kernels;
  /// The values to prove. On the cpu device they are only a trial.
  Config Chosen;
  std::string Remark;

  bool changes() const {
    return !Chosen.empty() && Chosen != defaultConfig(Kernels);
  }
};

bool isAnnotated(const std::string &File) {
  return readFile(File).find("#pragma tune") != std::string::npos;
}

/// Removes the captures that would take the cpu device long to check, of the
/// kernels that also did some work at a smaller size.
void removeLargeCaptures(const std::filesystem::path &Root) {
  const auto IsLarge = [](const RecordedLaunch &Launch) {
    constexpr std::uint64_t MostBytes = 64 << 20;
    std::uint64_t Bytes = 0;
    for (const RecordedBuffer &Each : Launch.Buffers)
      Bytes += Each.Size;
    return Bytes > MostBytes;
  };
  const std::vector<RecordedLaunch> All = readRecordedLaunches(Root);
  for (const RecordedLaunch &Each : All)
    if (IsLarge(Each) &&
        std::ranges::any_of(All, [&](const RecordedLaunch &Other) {
          return Other.Kernel == Each.Kernel && !IsLarge(Other) &&
                 Other.changedBytes() > 0;
        }))
      remove_all(Each.Folder);
}

class Optimizer {
public:
  Optimizer(OptimizeOptions Given, const WholeProgram &Folders,
            const std::string &Request)
      : Options(std::move(Given)), Copy(Folders, Request),
        Steps(Options, Copy) {
    ProgramSettings &Program = Options.Program.Given;
    for (std::string *Text : {&Program.Build, &Program.Run, &Program.Root,
                              &Options.Source.BuildDirectory})
      *Text = Copy.inCopy(*Text);
    for (auto *List :
         {&Program.Compare, &Options.Source.Files, &Options.Source.Flags})
      for (std::string &Text : *List)
        Text = Copy.inCopy(Text);
    for (std::string &File : Options.Source.Files)
      File = std::filesystem::proximate(File);
    Options.Run.Capture = Copy.beside("captures");
  }

  Optimization run() try {
    record();
    if (std::ranges::any_of(Ranking, [](const RecordedKernel &Each) {
          return Each.Captures > 0;
        })) {
      if (isOnCpu() && Options.TimeLimit)
        removeLargeCaptures(Options.Run.Capture);
      Checks.emplace(Options.Source, kernelsThatMatter());
      annotate();
      for (Group &Each : Groups)
        choose(Each);
      prove();
    }
    Copy.discard();
    return summarize();
  } catch (const Error &Failure) {
    Copy.discard();
    fail("{}", Copy.inOriginal(Failure.what()));
  }

private:
  bool isOnCpu() const { return Options.Run.Device == "cpu"; }

  /// Returns a share of the time that is left.
  std::optional<double> allow(double Share) const {
    if (!Options.TimeLimit)
      return std::nullopt;
    return std::max(Share * (*Options.TimeLimit - Clock.seconds()), 0.1);
  }

  static void announce(int Step, std::string_view Text) {
    fmt::print(stderr, "[{}/4] {}\n", Step, Text);
  }

  void record() {
    const bool IsNew = !Copy.State.contains("kernels");
    announce(1, IsNew ? "Building and recording the program"
                      : "Going on from an earlier recording");
    if (IsNew)
      Copy.State["flags"] = Steps.build();
    const std::vector<std::string> Flags = Copy.State["flags"];
    Options.Source.Flags.insert(Options.Source.Flags.begin(), Flags.begin(),
                                Flags.end());
    if (IsNew)
      Copy.State["kernels"] = Steps.record(Options.Run.Capture);
    Copy.save();
    Ranking = Copy.State["kernels"];
    if (Ranking.empty())
      fail("the program launched no kernel that could be seen");
    fmt::print(Options.Run.AsJson ? stderr : stdout, "{}\n",
               formatRanking(Ranking));
    std::fflush(stdout);
    for (const RecordedKernel &Each : Ranking)
      addSource(Each.File);
  }

  /// Takes in a file that the user did not name, and that has a kernel.
  void addSource(const std::string &File) {
    std::vector<std::string> &Files = Options.Source.Files;
    const auto IsSame = [&](const std::string &Named) {
      return resolvePath(Named) == resolvePath(File);
    };
    if ((File.ends_with(".cu") || File.ends_with(".hip")) &&
        std::ranges::none_of(Files, IsSame) && !isAnnotated(File))
      Files.push_back(File);
  }

  RunOptions kernelsThatMatter() {
    double Total = 0;
    std::vector<std::string> Names;
    for (const RecordedKernel &Each : Ranking) {
      Total += Each.Milliseconds;
      Names.insert(Names.end(), {Each.Name, KernelName{Each.Name}.bare()});
    }
    for (const std::string &Name : Options.Run.Kernels)
      if (!std::ranges::count(Names, Name))
        fail<UsageError>("the program launched no kernel '{}'{}", Name,
                         didYouMean(Name, Names));
    RunOptions Run = Options.Run;
    Run.Kernels.clear();
    for (const RecordedKernel &Each : Ranking)
      if (!Options.Run.Kernels.empty() &&
          !std::ranges::count(Options.Run.Kernels, Each.Name) &&
          !std::ranges::count(Options.Run.Kernels,
                              KernelName{Each.Name}.bare()))
        PassedOver[Each.Name] = "--kernel does not name it";
      else if (Options.Run.Kernels.empty() &&
               (Each.Milliseconds < LeastShare * Total ||
                Run.Kernels.size() == MostKernels))
        PassedOver[Each.Name] =
            "it has little of the time; name it with --kernel";
      else
        Run.Kernels.push_back(Each.Name);
    return Run;
  }

  /// Writes the draft into the copy, and analyses it.
  void redraft() {
    Copy.write({});
    Made = Checks->draft(allow(isOnCpu() ? 0.75 : 0.5));
    Copy.State["verdicts"] = Checks->Verdicts;
    Copy.write(Made.Files);
    Seen = {};
    Found = Made.Tunables.empty() ? Analysis() : Options.Source.analyze(&Seen);
  }

  void annotate() {
    announce(2, "Drafting pragmas, and checking them on the recorded launches");
    if (Copy.State.contains("verdicts"))
      Checks->Verdicts = Copy.State["verdicts"];
    for (const RecordedKernel &Each : Ranking)
      if (isOnCpu())
        Checks->LaunchSeconds[Each.Name] =
            Each.Milliseconds / 1000 / static_cast<double>(Each.Launches);
    redraft();
    // The cpu device's times are no guide to which kernels matter on a GPU.
    if (Made.Tunables.empty() && isOnCpu() && Options.Run.Kernels.empty() &&
        !PassedOver.empty()) {
      for (const auto &[Name, Reason] : std::exchange(PassedOver, {}))
        Checks->addKernel(Name);
      redraft();
    }
    // The other sizes have been checked, and the whole program will run them.
    for (const std::filesystem::path &Folder :
         captureFolders(Options.Run.Capture))
      if (std::ranges::count(Made.Kernels, Folder, &DraftedKernel::Launch) == 0)
        remove_all(Folder);
    for (const Plan &P : Found.Plans)
      Groups.push_back({P});
  }

  Config tune(Group &Each) {
    std::vector<std::string> Words{"--kernel",
                                   Each.Kernels.Name,
                                   "--capture",
                                   Options.Run.Capture,
                                   "--no-save",
                                   "--store",
                                   Copy.beside("results.db")};
    const auto Add = [&](const char *Name, const auto &Given) {
      if (Given)
        Words.insert(Words.end(), {Name, fmt::format("{}", *Given)});
    };
    Add("--budget", Options.Run.Budget);
    Add("--jobs", Options.Run.Jobs);
    Add("--time-limit",
        allow(0.7 /
              static_cast<double>(Groups.data() + Groups.size() - &Each)));
    Add("--device", Options.Run.Device.empty() ? nullptr : &Options.Run.Device);
    const json Result = Steps.command("tune", Words).at("results").at(0);
    if (Result.contains("vacuous"))
      fail("no check could tell a wrong variant: {}",
           Result["vacuous"].get<std::string>());
    const Config Best = toBindings(Json(Result["best"]["config"]));
    Each.Remark = Best == defaultConfig(Each.Kernels)
                      ? "no other values are faster"
                      : fmt::format("{:.2f}x by itself with {}",
                                    Result["best"]["speedup"].get<double>(),
                                    toString(Best));
    return Best;
  }

  /// Returns the right variant that differs from the default in most.
  Config checkOnCpu(Group &Each) const {
    const char *Basis = Checks->Verdicts.skipsRaceCheck(Each.Kernels)
                            ? " by their outputs alone"
                            : "";
    // Each value has been checked by itself already.
    if (const std::vector<Parameter> &All = Each.Kernels.Parameters;
        All.size() == 1) {
      const std::vector<Value> &Values = All[0].Values;
      Each.Remark = fmt::format("{0} of {0} variants right{1}; {2}",
                                Values.size(), Basis, NoChoice);
      return {{All[0].Name, Values.front() == All[0].Default ? Values.back()
                                                             : Values.front()}};
    }
    CheckOptions How{Options.Run};
    How.Run.Kernels.clear();
    How.Run.AsJson = true;
    How.Run.Budget = How.Run.Budget.value_or(CheckedOnCpu);
    How.Run.NoRaceCheck = Checks->Verdicts.skipsRaceCheck(Each.Kernels);
    const CheckResult Result =
        check({Each.Kernels}, How, planAdapter(Options.Source, Found, How.Run))
            .at(0);
    Each.Remark =
        fmt::format("{} of {} right{}; {}", Result.Counts[0],
                    plural(Result.Variants.size(), "variant"), Basis, NoChoice);
    const Config Defaults = defaultConfig(Each.Kernels);
    const auto Distance = [&](const CheckedVariant &Variant) {
      return !Variant.Result.ok()
                 ? -1
                 : std::ranges::count_if(
                       writablePart(Each.Kernels, Variant.Values),
                       [&](const auto &Entry) {
                         return Entry.second != Defaults.at(Entry.first);
                       });
    };
    return std::ranges::max(Result.Variants, {}, Distance).Values;
  }

  void choose(Group &Each) {
    announce(3, fmt::format("{} {}", isOnCpu() ? "Checking" : "Tuning",
                            Each.Kernels.Name));
    try {
      const Config Best = isOnCpu() ? checkOnCpu(Each) : tune(Each);
      if (Best != writablePart(Each.Kernels, Best) && !isOnCpu())
        fail("{}, but the source has no place for that", Each.Remark);
      Each.Chosen = writablePart(Each.Kernels, Best);
      for (const Objection &Against :
           Gate(Options.Source, Found, Seen).check(valuesOf({&Each})))
        fail("{} would break the program: {}: {}", toString(Each.Chosen),
             Against.Location, Against.Message);
    } catch (const Error &Failure) {
      Each.Chosen.clear();
      Each.Remark = Failure.what();
    }
  }

  TunableValues valuesOf(const std::vector<Group *> &Some) const {
    TunableValues Values;
    for (std::size_t I = 0; I < Found.Tunables.size(); ++I)
      for (const Group *Each : Some)
        if (const std::string &Name = Found.Tunables[I].Param.Name;
            Each->Chosen.contains(Name))
          Values[I] = Each->Chosen.at(Name);
    return Values;
  }

  /// Returns a value for every tunable that has a place in the source.
  Config configWith(const std::vector<Group *> &Some) const {
    Config All;
    const TunableValues Values = valuesOf(Some);
    for (std::size_t I = 0; I < Found.Tunables.size(); ++I)
      if (const Tunable &T = Found.Tunables[I]; !T.Sites.empty())
        All[T.Param.Name] = Values.contains(I) ? Values.at(I) : T.Param.Default;
    return All;
  }

  void bake(const std::vector<Group *> &Some) {
    std::map<std::string, std::string> Files = Made.Files;
    for (const FileChange &Change : rewrite(Found, valuesOf(Some)).Files)
      Files[Change.Path] = Change.After;
    Copy.write(Files);
  }

  /// A program that prints little could be broken and look the same. So it also
  /// has to launch the kernels as they were verified.
  void requireLaunches(const std::vector<Group *> &Some) {
    bake(Some);
    Steps.build();
    const std::vector<RecordedKernel> Now = Steps.record({});
    for (const Group *Each : Some)
      for (const Launch &L : Each->Kernels.Launches) {
        const Geometry Wanted = geometryOf(
            L, merged(Each->Chosen, problemsOf(Each->Kernels, nullptr)[0]));
        const auto IsLaunched = [&](const RecordedKernel &Kernel) {
          return KernelName{Kernel.Name}.bare() ==
                     KernelName{L.Kernel}.bare() &&
                 Kernel.Shapes.contains({Wanted.Grid, Wanted.Block});
        };
        if (std::ranges::none_of(Now, IsLaunched))
          fail("the host does not launch '{}' with the block and the grid that "
               "were verified",
               L.Kernel);
      }
  }

  /// Returns what is wrong with the program when it has these values, or "".
  std::string faultWith(const std::vector<Group *> &Some) {
    std::string Fault;
    try {
      requireLaunches(Some);
      bake({});
      if (const json Result = Steps.compare("check", configWith(Some));
          !Result["failures"].empty())
        Fault = gist(Result["failures"][0]["message"].get<std::string>());
    } catch (const Error &Failure) {
      Fault = Failure.what();
    }
    bake({});
    return Fault;
  }

  /// Takes out of the draft the groups that break the program.
  void leaveOutFaults(std::vector<Group *> &Changed, const std::string &Fault) {
    std::vector<Group *> Right;
    for (Group *Each : Changed) {
      Right.push_back(Each);
      const std::string Own = Changed.size() == 1 ? Fault : faultWith(Right);
      if (Own.empty())
        continue;
      Right.pop_back();
      for (const Parameter &Param : Each->Kernels.Parameters)
        Checks->drop(Param.Name, fmt::format("the program fails with {}: {}",
                                             toString(Each->Chosen), Own));
    }
    Changed = Right;
    redraft();
  }

  void prove() {
    std::vector<Group *> Changed;
    for (Group &Each : Groups)
      if (Each.changes())
        Changed.push_back(&Each);
    if (Made.Files.empty())
      return;
    if (!Steps.whyCut().empty()) {
      announce(4, "Building the patched program");
      Steps.build();
      return;
    }
    announce(4, "Running the patched program beside the original");
    if (const std::string Fault = Changed.empty() ? "" : faultWith(Changed);
        !Fault.empty())
      leaveOutFaults(Changed, Fault);
    // Even a pragma can break a build that makes errors of warnings.
    if (Changed.empty() && !Made.Files.empty()) {
      Steps.build();
      Steps.record({});
    }
    if (Changed.empty() || isOnCpu())
      return;
    const json Result = Steps.compare("tune", configWith(Changed));
    if (Result["best"]["config"] != Result["default"]["config"]) {
      SpeedUp = Result["best"]["speedup"];
      return bake(Changed);
    }
    for (Group *Each : Changed) {
      Each->Chosen.clear();
      Each->Remark += ", but the program is not faster beyond noise; --measure "
                      "times a part of it";
    }
  }

  OptimizedKernel outcomeOf(const RecordedKernel &Recorded) const {
    OptimizedKernel Result{Recorded.Name};
    const auto Drafted = std::ranges::find(Made.Kernels, Recorded.Name,
                                           &DraftedKernel::RecordedName);
    if (Drafted == Made.Kernels.end() || Drafted->Directives.empty()) {
      Result.Reason =
          PassedOver.contains(Recorded.Name) ? PassedOver.at(Recorded.Name)
          : Recorded.Captures == 0
              ? "no launch of it was captured" +
                    (Recorded.Obstacle.empty() ? "" : ": " + Recorded.Obstacle)
          : Drafted == Made.Kernels.end() ? "the named files do not define it"
                                          : Checks->whyUntuned(*Drafted);
      return Result;
    }
    for (const DraftedTunable &Each : Made.Tunables)
      if (Drafted->Tunables.contains(Each.Name))
        Result.Tunables.push_back(Each.Name);
    Result.Status = Outcome::Kept;
    for (const Group &Each : Groups)
      if (std::ranges::count(Each.Kernels.Parameters, Result.Tunables.at(0),
                             &Parameter::Name)) {
        Result.Status =
            Each.changes() && !isOnCpu() ? Outcome::Improved : Outcome::Kept;
        Result.Reason = Each.Remark;
      }
    return Result;
  }

  Optimization summarize() const {
    Optimization Result{.SpeedUp = SpeedUp,
                        .WhyUnproved = Steps.whyCut(),
                        .Patch = Copy.changes()};
    for (const RecordedKernel &Each : Ranking) {
      OptimizedKernel &Kernel = Result.Kernels.emplace_back(outcomeOf(Each));
      Kernel.Reason = Copy.inOriginal(Kernel.Reason);
    }
    for (const std::string &Flag : Options.Source.Flags)
      Result.Flags.push_back(Copy.inOriginal(Flag));
    return Result;
  }

  OptimizeOptions Options;
  const Stopwatch Clock;
  WorkCopy Copy;
  ProgramSteps Steps;
  std::vector<RecordedKernel> Ranking;
  /// Why each kernel that does not matter is not tuned.
  std::map<std::string, std::string> PassedOver;
  std::optional<CheckedDraft> Checks;
  Draft Made;
  Analysis Found;
  Review Seen;
  std::vector<Group> Groups;
  double SpeedUp = 1;
};

} // namespace

Optimization optimize(OptimizeOptions Options) {
  for (std::string &File : Options.Source.Files) {
    if (isAnnotated(File))
      fail("'{}' is annotated already; use 'record' and 'tune --capture', or "
           "'tune --build --run'",
           File);
    File = resolvePath(File);
  }
  const WholeProgram Folders = Options.Program.resolve(Options.Source);
  const std::string Request =
      json{Options.Source.Files, Options.Source.Flags, Options.Program.words(),
           Options.Run.Device, Options.Run.Kernels}
          .dump(-1, ' ', false, json::error_handler_t::replace);
  return Optimizer(std::move(Options), Folders, Request).run();
}

} // namespace pragmatune
