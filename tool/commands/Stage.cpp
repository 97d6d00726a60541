#include "tool/build/Stage.h"
#include "tool/GoalOptions.h"
#include "tool/Targets.h"
#include "tool/build/BuildOptions.h"
#include "tool/commands/Commands.h"
#include "tool/gate/OtherHosts.h"
#include "tool/program/ProgramAnalysis.h"
#include "tool/rewrite/Winners.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct StageCommand {
  SourceOptions Source;
  BuildOptions Build;
  GoalOptions Goal;
  std::string Folder, Target = "portable";
  std::vector<std::string> HostFiles, Unstaged;

  int run() {
    Review Seen;
    const Analysis Found = Goal.applyTo(analyzeForResults(
        Source, Goal.applyTo(asTuned(Source.analyze(&Seen), &Seen)), Target,
        Seen));
    const TunableValues Values = valuesForBuild(
        Gate(Source, Found, Seen), Target,
        [&](const std::string &Message) { Build.lack(Message); });
    const Rewrite Changes = rewrite(Found, Values);
    warnOfRewrite(Found, Values, Changes);

    if (Unstaged.empty() && !Changes.Files.empty()) {
      Unstaged = hostsOf(Project(Source, Found, Values), Found);
      std::erase_if(Unstaged, [&](const std::string &Host) {
        return std::ranges::any_of(HostFiles, [&](const std::string &Copied) {
          return resolvePath(Host) == resolvePath(Copied);
        });
      });
    }
    // A build passes all of a target's sources, the copies and what it has yet
    // to generate among them.
    std::erase_if(Unstaged, [&](const std::string &Path) {
      return !std::filesystem::is_regular_file(Path) ||
             !resolvePath(Path)
                  .lexically_relative(resolvePath(Folder))
                  .string()
                  .starts_with("..");
    });
    HostFiles.insert(HostFiles.end(), Source.Files.begin(), Source.Files.end());
    IncludeGraph Graph(Source.includeFolders());
    const std::vector<FileContents> Copies =
        stagedCopies(HostFiles, Unstaged, Changes, Graph, Folder);
    OutputGuard Guard(Source, Found);
    std::set<std::string> Read;
    for (const auto &[Path, File] : Graph.files()) {
      Read.insert(Path);
      Guard.protect(Path);
    }
    for (const FileContents &Copy : Copies)
      Guard.claim(Copy.Path, markedOutput("staged copy", StagedMark,
                                          /*MayBeIncluded=*/true));
    Build.writeWithDepfile(Copies, Guard, Source, Found, Read);
    removeOldHeaderCopies(Copies, Folder);
    return 0;
  }
};

} // namespace

Command stageCommand() {
  const auto State = std::make_shared<StageCommand>();
  Command C{
      .Name = "stage",
      .Summary = "Writes rewritten copies for a build to compile.",
      .Example =
          "pragmatune stage src/saxpy.cu -o tuned --target sm_90 -- -Iinclude",
      .Options =
          {{"-o,--output", "DIR", "The copy of FILE is DIR/FILE",
            &State->Folder, true},
           {"--target", "NAME",
            "A device's name, an architecture, or 'portable' (the default)",
            &State->Target},
           {.Names = "--host",
            .ValueName = "FILE",
            .Help = "Host sources to copy too, since they include a tunable's "
                    "header",
            .Target = &State->HostFiles,
            .Greedy = true},
           {.Names = "--unstaged",
            .ValueName = "FILE",
            .Help = "Sources that are compiled as they are; fail if one "
                    "includes a changed header",
            .Target = &State->Unstaged,
            .Greedy = true}},
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  State->Build.addTo(C);
  State->Goal.addTo(C);
  return C;
}

} // namespace pragmatune
