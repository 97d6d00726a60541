#include "runtime/backend/Architectures.h"
#include "tool/build/BuildOptions.h"
#include "tool/commands/Commands.h"
#include "tool/harness/OnlineFiles.h"

namespace pragmatune {
namespace {

struct PlansCommand {
  SourceOptions Source;
  BuildOptions Build;
  std::string Output;
  std::vector<std::string> Targets;

  int run() {
    namespace fs = std::filesystem;
    if (fs::path(Output).extension() == ".cpp")
      fail<UsageError>("-o names the header, and the .cpp file goes beside it");
    for (const std::string &Name : Targets)
      describeArchitecture(Name);
    const Analysis Found = Source.analyze();
    Source.requireKernels(Found);
    const std::vector<FileContents> Files = onlineFiles(Found, Output, Targets);
    OutputGuard Guard(Source, Found);
    for (const FileContents &File : Files)
      Guard.claim(File.Path, markedOutput("output of this command", OnlineMark,
                                          /*MayBeIncluded=*/true));
    Build.writeWithDepfile(Files, Guard, Source, Found);
    return 0;
  }
};

} // namespace

Command plansCommand() {
  const auto State = std::make_shared<PlansCommand>();
  Command C{.Name = "plans",
            .Summary =
                "Writes the C++ with which an application tunes as it runs.",
            .Example = "pragmatune plans saxpy.cu -o plans.h",
            .Options = {{"-o,--output", "FILE",
                         "The header; a .cpp file goes beside it",
                         &State->Output, true},
                        {"--target", "NAME",
                         "An architecture to compile the defaults for; may be "
                         "repeated (default: the common ones)",
                         &State->Targets},
                        {"--depfile", "FILE",
                         "Write a Make rule that lists what was read",
                         &State->Build.Depfile}},
            .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  return C;
}

} // namespace pragmatune
