#include "runtime/plan/ValueJson.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "tool/GoalOptions.h"
#include "tool/OutputGuard.h"
#include "tool/Targets.h"
#include "tool/commands/Commands.h"
#include "tool/program/ProgramAnalysis.h"
#include "tool/rewrite/Diff.h"
#include "tool/rewrite/Winners.h"

namespace pragmatune {
namespace {

struct RewriteOptions {
  SourceOptions Source;
  GoalOptions Goal;
  std::string Target, Output;
  std::vector<std::string> Settings, Results;
  bool InPlace = false, Diff = false, Check = false, AsJson = false;
};

void print(const std::string &Bytes) {
  std::fwrite(Bytes.data(), 1, Bytes.size(), stdout);
}

/// The one file of the command as the rewrite leaves it.
std::string rewrittenSource(const std::string &File, const Analysis &Source,
                            const Rewrite &Result) {
  const std::string Path = std::filesystem::canonical(File);
  for (const FileChange &Change : Result.Files)
    if (Change.Path != Path)
      fail("the rewrite changes '{}', which '{}' {}; use -i or --diff",
           displayPath(Change.Path), File,
           Source.Hosts.contains(Change.Path) ? "has as its host" : "includes");
  return Result.Files.empty() ? Source.Contents.at(Path)
                              : Result.Files[0].After;
}

void writeCopy(const RewriteOptions &Options, const Analysis &Source,
               const std::string &Bytes) {
  const OutputKind Kind = rewrittenSourceOutput(
      Source, std::filesystem::canonical(Options.Source.Files[0]));
  OutputGuard(Options.Source, Source).claim(Options.Output, Kind);
  replaceFile(Options.Output, Bytes);
  rememberOutput(Options.Output, Kind, Bytes);
}

Json changesOf(const Analysis &Source, const Rewrite &Result) {
  Json Changes = Json::array();
  for (const auto &[Index, V] : Result.Changed) {
    const Tunable &T = Source.Tunables[Index];
    Changes.push_back({{"name", T.Param.Name},
                       {"file", displayPath(T.Sites[0].File)},
                       {"from", toJson(T.Param.Default)},
                       {"to", toJson(V)}});
  }
  return {{"changes", Changes}};
}

int run(const RewriteOptions &Options) {
  const std::vector<std::string> &Files = Options.Source.Files;
  const bool Prints = !Options.InPlace && !Options.Diff && !Options.Check &&
                      !Options.AsJson && Options.Output.empty();
  if (Files.size() > 1 && (Prints || !Options.Output.empty()))
    fail<UsageError>("several files need -i, --diff or --check");
  Review Seen;
  Analysis Source = Options.Goal.applyTo(
      asTuned(Options.Source.analyze(&Seen), &Seen, Options.Results));
  if (Options.Settings.empty())
    Source = Options.Goal.applyTo(
        analyzeForResults(Options.Source, std::move(Source), Options.Target,
                          Seen, Options.Results));
  const Gate Checks(Options.Source, Source, Seen);
  const TunableValues Values =
      Options.Settings.empty()
          ? tunedValues(Checks, Options.Target, Options.Results)
          : setValues(Checks, Options.Settings);
  const Rewrite Result = rewrite(Source, Values);
  if (!Options.Check)
    warnOfRewrite(Source, Values, Result);

  if (Options.InPlace)
    writeInPlace(Source, Result);
  if (!Options.Output.empty())
    writeCopy(Options, Source, rewrittenSource(Files[0], Source, Result));
  if (Prints)
    print(rewrittenSource(Files[0], Source, Result));
  if (Options.Diff)
    print(unifiedDiff(Result));
  if (Options.AsJson)
    printJson(changesOf(Source, Result));
  if (!Options.Check || Result.Changed.empty())
    return 0;
  std::string Differences;
  for (const auto &[Index, V] : Result.Changed)
    Differences += "\n  " + describeChange(Source.Tunables[Index], V);
  fail(
      "the source differs from the tuned values; run 'pragmatune rewrite -i'{}",
      Differences);
}

} // namespace

Command rewriteCommand() {
  const auto Options = std::make_shared<RewriteOptions>();
  Command C{
      .Name = "rewrite",
      .Summary = "Bakes the best values into the source, and prints it.",
      .Example = "pragmatune rewrite saxpy.cu --diff\n"
                 "pragmatune rewrite saxpy.cu -i --target sm_90\n"
                 "pragmatune rewrite saxpy.cu --set BLOCK=128 -o fixed.cu",
      .Options =
          {{"-i,--in-place", "", "Change the files that define the values",
            &Options->InPlace},
           {.Names = "-o,--output",
            .ValueName = "FILE",
            .Help = "Write the source to this file",
            .Target = &Options->Output,
            .Excludes = {"--in-place"}},
           {"--diff", "", "Print the changes as a unified diff",
            &Options->Diff},
           {.Names = "--check",
            .Help = "Exit with 1 if the source differs from the tuned values, "
                    "or they are stale",
            .Target = &Options->Check,
            .Excludes = {"--in-place", "--output"}},
           {"--target", "NAME",
            "A device's name, an architecture, or 'portable'",
            &Options->Target},
           {"--results", "FILE",
            "Read this .tuned.toml, not the one beside the source",
            &Options->Results},
           {.Names = "--set",
            .ValueName = "NAME=V",
            .Help = "Write this value, and leave the other tunables alone",
            .Target = &Options->Settings,
            .Excludes = {"--target", "--results"}},
           {.Names = "--json",
            .Help = "Print the changes as JSON",
            .Target = &Options->AsJson,
            .Excludes = {"--diff"}}},
      .Run = [Options] { return run(*Options); }};
  Options->Source.addTo(C);
  Options->Goal.addTo(C);
  return C;
}

} // namespace pragmatune
