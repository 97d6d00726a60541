#include "tool/build/Stage.h"
#include "pragmas/parse/ParseJob.h"
#include "tool/build/BuildOptions.h"
#include "tool/commands/Commands.h"
#include "tool/rewrite/Winners.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct StageCommand {
  SourceOptions Source;
  BuildOptions Build;
  std::string Folder, Target = "portable";
  std::vector<std::string> HostFiles, Unstaged;

  std::vector<std::filesystem::path> includeFolders() const {
    std::vector<std::filesystem::path> Folders;
    for (const SourceInput &Input : Source.inputs())
      for (const std::string &Flag : prepareJob(Input).Flags)
        if (Flag.starts_with("-I") &&
            !std::ranges::count(Folders, std::filesystem::path(Flag.substr(2))))
          Folders.emplace_back(Flag.substr(2));
    return Folders;
  }

  int run() {
    const Analysis Found = Source.analyze();
    const TunableValues Values =
        valuesForBuild(Source, Found, Target, [&](const std::string &Message) {
          Build.lack(Message);
        });
    const Rewrite Changes = rewrite(Found, Values);
    warnOfRewrite(Found, Values, Changes);

    // A build passes all of a target's sources, the copies and what it has yet
    // to generate among them.
    std::erase_if(Unstaged, [&](const std::string &Path) {
      return !std::filesystem::is_regular_file(Path) ||
             !std::filesystem::proximate(Path, Folder)
                  .string()
                  .starts_with("..");
    });
    HostFiles.insert(HostFiles.end(), Source.Files.begin(), Source.Files.end());
    IncludeGraph Graph(includeFolders());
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
  return C;
}

} // namespace pragmatune
