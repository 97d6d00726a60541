#include "tool/rewrite/Rewrite.h"

#include "runtime/plan/Variant.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "tool/rewrite/WorkSizes.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {

TunableValues valuesFor(const Analysis &Source,
                        std::optional<std::size_t> PlanIndex,
                        const Config &Values) {
  TunableValues Result;
  for (std::size_t I = 0; I < Source.Tunables.size(); ++I) {
    const Tunable &T = Source.Tunables[I];
    if (const auto Given = Values.find(T.Param.Name);
        Given != Values.end() && T.PlanIndex == PlanIndex)
      Result[I] = Given->second;
  }
  return Result;
}

Config configOf(const Analysis &Source, const Plan &P,
                const TunableValues &Values) {
  Config Whole = defaultConfig(P);
  for (const auto &[Index, V] : Values)
    if (const Tunable &T = Source.Tunables[Index];
        T.PlanIndex && &Source.Plans[*T.PlanIndex] == &P)
      Whole[T.Param.Name] = V;
  return Whole;
}

static bool isSame(const Tunable &A, const Tunable &B) {
  if (A.Sites.empty() || B.Sites.empty())
    return A.Location == B.Location && A.Param.Name == B.Param.Name;
  return A.Sites[0].File == B.Sites[0].File &&
         A.Sites[0].Offset == B.Sites[0].Offset &&
         A.Sites[0].Before == B.Sites[0].Before;
}

TunableValues translate(const Analysis &From, const TunableValues &Values,
                        const Analysis &To) {
  if (&From == &To)
    return Values;
  TunableValues Result;
  for (const auto &[Index, V] : Values)
    for (std::size_t I = 0; I < To.Tunables.size(); ++I)
      if (isSame(From.Tunables[Index], To.Tunables[I]))
        Result[I] = V;
  return Result;
}

Rewrite rewrite(const Analysis &Source, const TunableValues &Values) {
  Rewrite Result;
  std::map<std::string, FileChange> Files;
  for (const auto &[Index, V] : Values) {
    const Tunable &T = Source.Tunables[Index];
    const std::string Text = spell(T.Param, V);
    for (const EditSite &Site : T.Sites) {
      const std::string_view Bytes = Source.Contents.at(Site.File);
      const bool Inserts = Site.Length == 0;
      if ((V == T.Param.Default && !T.Follows && !Inserts) ||
          Bytes.substr(Site.Offset, Site.Length) ==
              Site.Before + Text + Site.After)
        continue;
      Files[Site.File].Edits.emplace_back(Site, Text);
      Result.Changed[Index] = V;
    }
  }
  for (auto &[Path, Change] : Files) {
    std::ranges::stable_sort(Change.Edits, {},
                             [](const auto &E) { return E.first.Offset; });
    Change.Path = Path;
    Change.Before = Source.Contents.at(Path);
    Change.After = applyEdits(Change.Before, Change.Edits);
    Result.Files.push_back(std::move(Change));
  }
  return Result;
}

void warnOfRewrite(const Analysis &Source, const TunableValues &Values,
                   const Rewrite &Result) {
  for (const auto &[Index, V] : Values) {
    const Tunable &T = Source.Tunables[Index];
    const auto Warn = [&](const std::string &Message) {
      fmt::print(stderr, "{}: warning: {}\n", T.Location, Message);
    };
    if (!Result.Changed.contains(Index))
      continue;
    if (!T.Flag.empty())
      Warn(fmt::format("the build flag {} overrides the value of '{}'; remove "
                       "it from the build",
                       T.Flag, T.Param.Name));
    if (!T.UnmeasuredKernels.empty() && V != T.Param.Default)
      Warn(fmt::format("'{}' also changes '{}', which was not measured",
                       T.Param.Name, fmt::join(T.UnmeasuredKernels, "', '")));
  }
  for (const Plan &P : Source.Plans)
    if (const Config New = configOf(Source, P, Values); New != defaultConfig(P))
      for (const Launch &L : P.Launches)
        if (L.Dialect == Language::OpenCL && L.DriverEntry.empty() &&
            Source.Hosts.empty())
          fmt::print(stderr, "note: {}\n", describeWorkSizes(L, New));
}

void writeInPlace(const Analysis &Source, const Rewrite &Result) {
  std::vector<FileContents> Files;
  for (const FileChange &Change : Result.Files) {
    if (readFile(Change.Path) != Change.Before)
      fail("'{}' has been edited since it was read, and is left as it is; run "
           "'pragmatune rewrite' again",
           displayPath(Change.Path));
    Files.push_back({Change.Path, Change.After});
  }
  replaceFiles(Files);
  for (const auto &[Index, V] : Result.Changed) {
    const Tunable &T = Source.Tunables[Index];
    std::set<std::string> Changed;
    for (const EditSite &Site : T.Sites)
      if (Changed.insert(Site.File).second)
        fmt::print(stderr, "{}: {}\n", displayPath(Site.File),
                   describeChange(T, V));
  }
  if (Files.empty())
    fmt::print(stderr, "the source already has these values\n");
}

std::string describeChange(const Tunable &T, const Value &To) {
  return fmt::format("{}: {} -> {}", T.Param.Name,
                     T.Sites[0].Length ? toString(T.Param.Default)
                                       : "undefined",
                     toString(To));
}

std::string displayPath(const std::string &Path) {
  const std::string Relative = std::filesystem::proximate(Path);
  return Relative.starts_with("../") ? Path : Relative;
}

} // namespace pragmatune
