#include "pragmas/parse/ParseJob.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "tool/GoalOptions.h"
#include "tool/Settings.h"
#include "tool/Targets.h"
#include "tool/commands/Commands.h"
#include "tool/header/HeaderText.h"

namespace pragmatune {
namespace {

struct HeaderCommand {
  SourceOptions Source;
  BuildOptions Build;
  GoalOptions Goal;
  std::string Output;
  std::vector<std::string> Targets;

  void addArchitectures(const Analysis &Found,
                        std::vector<HeaderTable> &Tables) const {
    std::map<std::string, std::vector<Plan>> Known;
    for (HeaderTable &Table : Tables)
      for (const HeaderEntry &Entry : Table.Entries) {
        const std::string &Name = Entry.Architecture;
        if (Name.empty() || Table.isOpenCL())
          continue;
        if (!Known.contains(Name))
          Known[Name] =
              analyzeFor(Source, Found, targetOf({.Architecture = Name})).Plans;
        for (const Plan &P : Known[Name])
          if (P.Name == Table.Kernels.Name)
            Table.KernelsByArchitecture[Name] = P;
      }
  }

  int run() {
    if (Targets.empty())
      Targets = settingsFor(Source.Files[0]).Targets;
    Review Seen;
    const Analysis Found = Goal.applyTo(Source.analyze(&Seen));
    Source.requireKernels(Found);
    OutputGuard Guard(Source, Found);
    Guard.claim(Output, markedOutput("tuned header", TunedHeaderMark,
                                     /*MayBeIncluded=*/true));
    std::vector<HeaderTable> Tables;
    for (std::size_t I = 0; I < Found.Plans.size(); ++I)
      for (HeaderTable &Table :
           tabulate(Gate(Source, Found, Seen, Gate::Route::Header), I, Targets,
                    Build))
        Tables.push_back(std::move(Table));
    if (Found.DependsOnDevice)
      addArchitectures(Found, Tables);
    Build.writeWithDepfile({{Output, headerText(Found, Tables)}}, Guard, Source,
                           Found);
    return 0;
  }
};

} // namespace

Command headerCommand() {
  const auto State = std::make_shared<HeaderCommand>();
  Command C{
      .Name = "header",
      .Summary = "Writes a header with the tuned values of each GPU.",
      .Example = "pragmatune header saxpy.cu -o tuned.h\npragmatune header "
                 "saxpy.cu -o tuned.h --target sm_90",
      .Options = {{"-o,--output", "FILE", "The header", &State->Output, true},
                  {"--target", "NAME",
                   "A device's name, an architecture, or 'portable'; may be "
                   "repeated (default: all that are tuned)",
                   &State->Targets}},
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  State->Build.addTo(C);
  State->Goal.addTo(C);
  return C;
}

} // namespace pragmatune
