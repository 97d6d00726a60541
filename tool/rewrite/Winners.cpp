#include "tool/rewrite/Winners.h"

#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/store/Choice.h"
#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"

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

/// A plan's winner. Files that were tuned in other company have their own.
struct Vote {
  std::string Kernels;
  FileSet Files;
  std::set<std::string> Launches;
  Choice Chosen;
  TunableValues Values;

  bool covers(const Vote &Other) const {
    return std::ranges::includes(Files, Other.Files) &&
           std::ranges::includes(Launches, Other.Launches);
  }
};

class Ballot {
public:
  Ballot(const SourceOptions &Options, const Analysis &Source,
         const std::string &Target, const std::vector<std::string> &ResultFiles)
      : Options(Options), Source(Source), Target(Target) {
    if (!ResultFiles.empty())
      Given.emplace();
    for (const std::string &File : ResultFiles) {
      if (!fs::exists(File))
        fail("there is no file '{}'", File);
      std::ranges::move(readTunedFile(File), std::back_inserter(*Given));
    }
  }

  TunableValues decide(const LackHandler &Lack = nullptr) {
    std::vector<Vote> Own;
    Own.reserve(Source.Plans.size());
    for (std::size_t I = 0; I < Source.Plans.size(); ++I)
      Own.push_back(Votes.emplace_back(voteOf(Source, I)));
    if (!Given)
      for (const FileSet &Files : otherCompanies())
        addVotesOf(Files);
    std::erase_if(Votes, [](const Vote &V) {
      return V.Chosen.From == Choice::Basis::Defaults;
    });
    // Tuning together settles what tuning apart could not.
    for (const Vote &Wider : std::vector(Votes))
      std::erase_if(Votes, [&](const Vote &V) {
        return Wider.covers(V) && !V.covers(Wider);
      });

    TunableValues Result;
    for (std::size_t I = 0; I < Own.size(); ++I)
      Result.merge(valuesOf(I, Own[I], Lack));
    if (const auto Online = tunedPath(
            ".pragmatune" / std::filesystem::path(Options.Files[0]).filename());
        !AnyResults && !Given && exists(Online))
      fmt::print(stderr,
                 "note: to bake what an application found, add --results {}\n",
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

  Vote voteOf(const Analysis &From, std::size_t Index) const {
    const Plan &P = From.Plans[Index];
    Vote V{P.Name,
           realPaths(P.Files),
           {},
           choose(P, Given ? *Given : readTunedResults(P), Target)};
    for (const Launch &L : P.Launches)
      V.Launches.insert(L.Kernel);
    for (const auto &[Theirs, Tuned] : valuesFor(From, Index, V.Chosen.Values))
      for (std::size_t Ours = 0; Ours < Source.Tunables.size(); ++Ours)
        if (&From == &Source
                ? Ours == Theirs
                : isSame(From.Tunables[Theirs], Source.Tunables[Ours]))
          V.Values[Ours] = Tuned;
    return V;
  }

  static bool isSame(const Tunable &A, const Tunable &B) {
    if (A.Sites.empty() || B.Sites.empty())
      return A.Location == B.Location && A.Param.Name == B.Param.Name;
    return A.Sites[0].File == B.Sites[0].File &&
           A.Sites[0].Offset == B.Sites[0].Offset &&
           A.Sites[0].Before == B.Sites[0].Before;
  }

  /// The sets of files, beside ours and our headers, that were tuned together
  /// on a tunable that has one of our names.
  std::set<FileSet> otherCompanies() const {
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
    std::set<FileSet> Companies;
    for (const auto &[Key, Files] : ByPlan)
      if (Files != Named)
        Companies.insert(Files);
    return Companies;
  }

  /// Files that cannot be read with our flags have no say.
  void addVotesOf(const FileSet &Files) {
    const SourceOptions Theirs = optionsFor(Files);
    try {
      const std::optional<Analysis> From = analyze(Theirs.inputs(), true);
      for (std::size_t I = 0; From && I < From->Plans.size(); ++I)
        Votes.push_back(voteOf(*From, I));
    } catch (const Error &Failure) {
      fmt::print(stderr,
                 "warning: cannot compare with the results of '{}': {}\n",
                 fmt::join(Theirs.Files, "', '"), Failure.what());
    }
  }

  TunableValues valuesOf(std::size_t Index, const Vote &Own,
                         const LackHandler &Lack) {
    const auto Refuse = [&](const std::string &Why) {
      const std::string Advice =
          fmt::format("; run '{}'", commandFor("tune", Own.Files));
      if (!Lack)
        throw Error(Why + Advice);
      Lack(Why + Advice);
      return TunableValues();
    };
    std::vector<const Vote *> Used;
    std::set<std::string> Measured;
    for (const Vote &V : Votes)
      if (V.covers(Own) || Own.covers(V)) {
        Used.push_back(&V);
        Measured.insert(V.Launches.begin(), V.Launches.end());
      }
    if (!std::ranges::includes(Measured, Own.Launches)) {
      if (Own.Chosen.Stale)
        return Refuse(fmt::format("the results for '{}' are stale: the kernel "
                                  "has changed since it was tuned",
                                  Own.Kernels));
      if (Lack)
        return Refuse(
            fmt::format("'{}' keeps {}", Own.Kernels, Own.Chosen.Reason));
      fmt::print(stderr, "{}: keeping {}\n", Own.Kernels, Own.Chosen.Reason);
      return {};
    }

    TunableValues Values;
    for (const Vote *V : Used) {
      requireAgreement(*V);
      fmt::print(stderr, "{}: using {}\n", V->Kernels, V->Chosen.Reason);
      if (V->Values.size() < V->Chosen.Values.size())
        fmt::print(stderr,
                   "warning: '{}' has tunables in other files too; run '{}'\n",
                   V->Kernels, commandFor("rewrite -i", V->Files));
      Values.insert(V->Values.begin(), V->Values.end());
    }
    if (const std::string Why = whyInvalid(Source.Plans[Index], Own, Values);
        !Why.empty())
      return Refuse(fmt::format("the winner for '{}' is outside the space: {}",
                                Own.Kernels, Why));
    AnyResults = true;
    return Values;
  }

  void requireAgreement(const Vote &One) const {
    for (const Vote &Other : Votes)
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

  std::string whyInvalid(const Plan &P, const Vote &Own,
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

  const SourceOptions &Options;
  const Analysis &Source;
  const std::string &Target;
  std::optional<std::vector<TunedResult>> Given;
  std::vector<Vote> Votes;
  bool AnyResults = false;
};

} // namespace

std::string whyOutside(const Plan &P, const Config &Values,
                       const std::vector<Problem> &Problems) {
  Config Whole = defaultConfig(P);
  bool Differs = false;
  for (const Parameter &Param : P.Parameters) {
    const auto Given = Values.find(Param.Name);
    if (Given == Values.end() || Given->second == Param.Default)
      continue;
    if (!std::ranges::count(Param.Values, Given->second))
      return fmt::format("{} is not among the values of '{}'",
                         toString(Given->second), Param.Name);
    Whole[Param.Name] = Given->second;
    Differs = true;
  }
  const Space Domain = spaceOf(P, Problems, nullptr);
  const Constraint *Broken = Differs ? Domain.firstBroken(Whole) : nullptr;
  return Broken ? fmt::format("{} breaks {}", describe(P.Parameters, Whole),
                              describe(*Broken))
                : "";
}

TunableValues valuesForBuild(const SourceOptions &Options,
                             const Analysis &Source, const std::string &Target,
                             const LackHandler &Lack) {
  return Ballot(Options, Source, Target, {}).decide(Lack);
}

TunableValues tunedValues(const SourceOptions &Options, const Analysis &Source,
                          const std::string &Target,
                          const std::vector<std::string> &ResultFiles) {
  return Ballot(Options, Source, Target, ResultFiles).decide();
}

TunableValues setValues(const Analysis &Source,
                        const std::vector<std::string> &Settings) {
  std::vector<Plan> Plans = Source.Plans;
  Plans.push_back(Source.Unattached);
  const std::vector<Config> Given = parseSettings(Plans, Settings);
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
  return Result;
}

} // namespace pragmatune
