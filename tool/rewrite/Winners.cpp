#include "tool/rewrite/Winners.h"

#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/store/Choice.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"
#include "tool/gate/ResultChecks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using FileSet = std::set<std::string>;

FileSet realPaths(const std::vector<std::string> &Paths) {
  FileSet Files;
  for (const std::string &Path : Paths)
    Files.insert(fs::canonical(Path));
  return Files;
}

/// A plan's winner. Files that were tuned together with others have their own.
struct PlanWinner {
  std::string Kernels;
  FileSet Files;
  std::set<std::string> Launches;
  Choice Chosen;
  TunableValues Values;
  std::string WhyStale;
  Objections Raised;

  bool covers(const PlanWinner &Other) const {
    return std::ranges::includes(Files, Other.Files) &&
           std::ranges::includes(Launches, Other.Launches);
  }
};

class WinnerSelection {
public:
  WinnerSelection(const Gate &Checks, const std::string &Target,
                  const std::vector<std::string> &ResultFiles,
                  bool Quiet = false)
      : Checks(Checks), Options(Checks.Options), Source(Checks.Source),
        Target(Target), Quiet(Quiet) {
    if (!ResultFiles.empty())
      Given.emplace();
    for (const std::string &File : ResultFiles) {
      if (!fs::exists(File))
        fail("there is no file '{}'", File);
      std::ranges::move(readTunedFile(File), std::back_inserter(*Given));
    }
  }

  TunableValues decide(const LackHandler &Lack = nullptr) {
    std::vector<PlanWinner> Own;
    Own.reserve(Source.Plans.size());
    for (std::size_t I = 0; I < Source.Plans.size(); ++I)
      Own.push_back(Winners.emplace_back(winnerOf(Source, I)));
    if (!Given)
      for (const FileSet &Files : otherFileSets())
        addWinnersOf(Files);
    std::erase_if(Winners, [](const PlanWinner &V) {
      return V.Chosen.From == Choice::Basis::Defaults;
    });
    // Tuning together settles what tuning apart could not.
    for (const PlanWinner &Wider : std::vector(Winners))
      std::erase_if(Winners, [&](const PlanWinner &V) {
        return Wider.covers(V) && !V.covers(Wider);
      });

    TunableValues Result;
    for (std::size_t I = 0; I < Own.size(); ++I)
      Result.merge(valuesOf(I, Own[I], Lack));
    if (const auto Online = tunedPath(
            ".pragmatune" / std::filesystem::path(Options.Files[0]).filename());
        !AnyResults && !Given && exists(Online))
      say("note: to bake what an application found, add --results {}\n",
          shellQuote(Online.string()));
    if (!AnyResults && Target.empty())
      fail("there are no results for '{}'; run '{}', or give values with --set",
           fmt::join(Options.Files, "', '"),
           commandFor("tune", realPaths(Options.Files)));
    return Result;
  }

private:
  SourceOptions optionsFor(const FileSet &Files) const {
    SourceOptions Theirs = Options;
    Theirs.Files.clear();
    std::ranges::transform(Files, std::back_inserter(Theirs.Files),
                           displayPath);
    return Theirs;
  }

  std::string commandFor(std::string_view Name, const FileSet &Files) const {
    return commandLine(Name, optionsFor(Files), {});
  }

  PlanWinner winnerOf(const Analysis &From, std::size_t Index) const {
    const Plan &P = From.Plans[Index];
    const std::vector<TunedResult> Results =
        Given ? *Given : readTunedResults(P);
    PlanWinner V{P.Name,
                 realPaths(P.Files),
                 {},
                 chooseWritable(From, P, Results, Target)};
    for (const Launch &L : P.Launches)
      V.Launches.insert(L.Kernel);
    if (P.Launches.empty())
      V.Launches.insert(P.Name);
    const TunableValues Theirs = valuesFor(From, Index, V.Chosen.Values);
    V.Values = translate(From, Theirs, Source);
    if (V.Chosen.Stale)
      V.WhyStale = whyStale(P, Results);
    if (V.Chosen.From == Choice::Basis::Defaults)
      return V;
    V.Raised = checkResults(P, V.Chosen, Results, Target, "",
                            commandFor("tune", V.Files));
    for (const auto &[Position, Tuned] : Theirs)
      if (const Tunable &T = From.Tunables[Position];
          Tuned != T.Param.Default &&
          translate(From, {{Position, Tuned}}, Source).empty())
        V.Raised.push_back(
            {T.Location,
             fmt::format("the winner of '{}' changes '{}' too, in another file",
                         P.Name, T.Param.Name),
             fmt::format("Run '{}'", commandFor("rewrite -i", V.Files))});
    return V;
  }

  template <typename... Ts>
  void say(fmt::format_string<Ts...> Format, Ts &&...Args) const {
    if (!Quiet)
      fmt::print(stderr, Format, std::forward<Ts>(Args)...);
  }

  /// The sets of files, beside ours and our headers, that were tuned together
  /// on a tunable that has one of our names.
  std::set<FileSet> otherFileSets() const {
    const FileSet Named = realPaths(Options.Files);
    std::set<fs::path> Folders;
    std::set<std::string> Shared;
    for (const Tunable &T : Source.Tunables)
      for (const EditSite &Site : T.Sites)
        if (!Named.contains(Site.File)) {
          Folders.insert(fs::path(Site.File).parent_path());
          Shared.insert(T.Param.Name);
        }
    if (Shared.empty())
      return {};
    for (const std::string &File : Named)
      Folders.insert(fs::path(File).parent_path());

    std::map<std::string, FileSet> ByPlan;
    std::error_code Unreadable;
    for (const fs::path &Folder : Folders)
      for (const fs::path &Path : fs::directory_iterator(Folder, Unreadable)) {
        const fs::path File = Folder / Path.stem().stem();
        if (tunedPath(File) == Path && fs::exists(File))
          for (const TunedResult &R : readTunedFile(Path))
            if (std::ranges::any_of(Shared, [&](const std::string &Name) {
                  return R.Best.Values.contains(Name);
                }))
              ByPlan[R.Kernel + R.Fingerprint].insert(fs::canonical(File));
      }
    std::set<FileSet> FileSets;
    for (const auto &[Key, Files] : ByPlan)
      if (Files != Named)
        FileSets.insert(Files);
    return FileSets;
  }

  /// Files that cannot be read with our flags have no say.
  void addWinnersOf(const FileSet &Files) {
    const SourceOptions Theirs = optionsFor(Files);
    try {
      const std::optional<Analysis> From = analyze(Theirs.inputs(), true);
      for (std::size_t I = 0; From && I < From->Plans.size(); ++I)
        Winners.push_back(winnerOf(*From, I));
    } catch (const Error &Failure) {
      say("warning: cannot compare with the results of '{}': {}\n",
          fmt::join(Theirs.Files, "', '"), Failure.what());
    }
  }

  TunableValues valuesOf(std::size_t Index, const PlanWinner &Own,
                         const LackHandler &Lack) {
    const auto Withhold = [&](const std::string &Message) {
      if (!Lack)
        throw Error(Message);
      Lack(Message);
      return TunableValues();
    };
    const auto Refuse = [&](const std::string &Why) {
      return Withhold(
          fmt::format("{}; run '{}'", Why, commandFor("tune", Own.Files)));
    };
    std::vector<const PlanWinner *> Used;
    std::set<std::string> Measured;
    for (const PlanWinner &V : Winners)
      if (V.covers(Own) || Own.covers(V)) {
        Used.push_back(&V);
        Measured.insert(V.Launches.begin(), V.Launches.end());
      }
    if (!std::ranges::includes(Measured, Own.Launches)) {
      if (Own.Chosen.Stale)
        return Refuse(fmt::format("the results for '{}' are stale: {}",
                                  Own.Kernels, Own.WhyStale));
      if (Lack)
        return Refuse(
            fmt::format("'{}' keeps {}", Own.Kernels, Own.Chosen.Reason));
      say("{}: keeping {}\n", Own.Kernels, Own.Chosen.Reason);
      return {};
    }

    TunableValues Values;
    Objections Raised;
    for (const PlanWinner *V : Used) {
      requireAgreement(*V);
      say("{}: using {}\n", V->Kernels, V->Chosen.Reason);
      if (V->Kernels == Own.Kernels)
        sayGains(Source.Plans[Index], V->Chosen);
      Raised.insert(Raised.end(), V->Raised.begin(), V->Raised.end());
      Values.insert(V->Values.begin(), V->Values.end());
    }
    if (const std::string Why = whyInvalid(Source.Plans[Index], Own, Values);
        !Why.empty())
      return Refuse(fmt::format("the winner for '{}' is outside the space: {}",
                                Own.Kernels, Why));
    AnyResults = true;
    std::ranges::move(Checks.check(Values), std::back_inserter(Raised));
    const Plan &P = Source.Plans[Index];
    for (Objection &Each : Raised)
      if (Each.Location.empty())
        Each.Location = Checks.locate(P);
    if (!Raised.empty())
      return Withhold(describe(
          fmt::format("the winner for '{}', {}, is not written:", P.Name,
                      describe(P.Parameters, configOf(Source, P, Values))),
          Raised));
    return Values;
  }

  /// One configuration has to serve all compiled sizes, each of which has a
  /// winner of its own.
  void sayGains(const Plan &P, const Choice &Chosen) const {
    for (const TunedResult &R : Chosen.Used)
      if (const TimedConfig *Baked = R.find(Chosen.Values);
          Baked && !P.CompiledSizes.empty())
        say("  {}: {:.2f}x the default's speed, where its own winner has "
            "{:.2f}x\n",
            toString(R.Size), R.Default.TimeMs / Baked->TimeMs,
            R.Default.TimeMs / R.Best.TimeMs);
  }

  void requireAgreement(const PlanWinner &One) const {
    for (const PlanWinner &Other : Winners)
      for (const auto &[Index, V] : Other.Values) {
        const auto Ours = One.Values.find(Index);
        if (Ours == One.Values.end() || Ours->second == V)
          continue;
        FileSet Both = One.Files;
        Both.insert(Other.Files.begin(), Other.Files.end());
        fail("the winners disagree on '{}': {} for '{}', {} for '{}'; tune "
             "them together with '{}'",
             Source.Tunables[Index].Param.Name, toString(Ours->second),
             One.Kernels, toString(V), Other.Kernels, commandFor("tune", Both));
      }
  }

  std::string whyInvalid(const Plan &P, const PlanWinner &Own,
                         const TunableValues &Values) const {
    Config Named;
    for (const auto &[Index, V] : Values)
      Named[Source.Tunables[Index].Param.Name] = V;
    std::vector<Problem> Sizes;
    Sizes.reserve(Own.Chosen.Used.size());
    for (const TunedResult &R : Own.Chosen.Used)
      Sizes.push_back(R.Size);
    return whyOutside(P, Named, Sizes);
  }

  const Gate &Checks;
  const SourceOptions &Options;
  const Analysis &Source;
  const std::string &Target;
  bool Quiet;
  std::optional<std::vector<TunedResult>> Given;
  std::vector<PlanWinner> Winners;
  bool AnyResults = false;
};

} // namespace

TunableValues valuesForBuild(const Gate &Checks, const std::string &Target,
                             const LackHandler &Lack) {
  return WinnerSelection(Checks, Target, {}).decide(Lack);
}

TunableValues tunedValues(const Gate &Checks, const std::string &Target,
                          const std::vector<std::string> &ResultFiles) {
  return WinnerSelection(Checks, Target, ResultFiles).decide();
}

TunableValues rehearseValues(const Gate &Checks, const std::string &Target) {
  return WinnerSelection(Checks, Target, {}, /*Quiet=*/true).decide();
}

TunableValues setValues(const Gate &Checks,
                        const std::vector<std::string> &Settings) {
  const Analysis &Source = Checks.Source;
  std::vector<Plan> Plans = Source.Plans;
  Plans.push_back(Source.Unattached);
  std::vector<Config> Given;
  for (const ValueLists &Lists : parseSettings(Plans, Settings)) {
    Config &Values = Given.emplace_back();
    for (const auto &[Name, Listed] : Lists) {
      if (Listed.size() > 1)
        fail<UsageError>("--set: only one value of '{}' can be written", Name);
      Values[Name] = Listed[0];
    }
  }
  TunableValues Result;
  for (std::size_t I = 0; I < Plans.size(); ++I) {
    const Plan &P = Plans[I];
    if (const std::string Why = whyOutside(P, Given[I], problemsOf(P, nullptr));
        !Why.empty())
      fail("--set is outside the space: {}; 'pragmatune space' shows what is "
           "in it",
           Why);
    Result.merge(valuesFor(
        Source, I < Source.Plans.size() ? std::optional(I) : std::nullopt,
        Given[I]));
  }
  for (const auto &[Index, V] : Result)
    if (const Tunable &T = Source.Tunables[Index]; T.Sites.empty())
      fail("{}: cannot write '{}': {}", T.Location, T.Param.Name, T.WhyNoSite);
  Objections Raised = Checks.check(Result);
  for (const Plan &P : Source.Plans)
    if (const Config New = configOf(Source, P, Result); New != defaultConfig(P))
      if (std::string Why = knownFailure(P, New); !Why.empty())
        Raised.push_back({Checks.locate(P), std::move(Why),
                          "Choose other values, or mend the kernel"});
  if (!Raised.empty())
    throw Error(describe("the values of --set are not written:", Raised));
  return Result;
}

} // namespace pragmatune
