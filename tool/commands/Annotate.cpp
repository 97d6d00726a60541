#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"
#include "tool/annotate/CheckedDraft.h"
#include "tool/commands/Commands.h"
#include "tool/rewrite/Diff.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct AnnotateCommand {
  SourceOptions Source;
  RunOptions Run;
  bool InPlace = false, AsDiff = false;

  Draft draftFromCapture() {
    CheckedDraft Checks(Source, Run);
    Draft Made = Checks.draft();
    for (const DraftedKernel &Kernel : Made.Kernels)
      if (Kernel.Directives.empty() && !Kernel.RecordedName.empty())
        fmt::print(stderr, "note: '{}' gets no tunable: {}\n", Kernel.Name,
                   Checks.whyUntuned(Kernel));
    for (const auto &[Kernels, Finding] : Checks.Verdicts.Faulty)
      fmt::print(stderr,
                 "warning: '{}' is judged by its outputs alone, since as it "
                 "stands, {}\n",
                 Kernels, Finding);
    return Made;
  }

  void checkKernelNames(const Draft &Made) const {
    std::vector<std::string> Known;
    for (const DraftedKernel &Kernel : Made.Kernels)
      Known.insert(Known.end(), {Kernel.Name.substr(0, Kernel.Name.find('<')),
                                 Kernel.RecordedName});
    for (const std::string &Name : Run.Kernels)
      if (std::ranges::none_of(Known, [&](const std::string &Each) {
            return ("::" + Each).ends_with("::" + Name);
          }))
        fail<UsageError>("there is no kernel '{}'{}", Name,
                         didYouMean(Name, Known));
  }

  int run() {
    const Draft Made = Run.Capture.empty()
                           ? annotate(Source.inputs(), {Run.Kernels})
                           : draftFromCapture();
    checkKernelNames(Made);
    const std::string Main = resolvePath(Source.Files[0]),
                      Text = Made.Files.contains(Main) ? Made.Files.at(Main)
                                                       : readFile(Main);
    Rewrite Changes;
    std::vector<FileContents> Files;
    for (const auto &[Path, Bytes] : Made.Files) {
      Changes.Files.push_back(changeOfLines(Path, readFile(Path), Bytes));
      Files.push_back({Path, Bytes});
    }
    const std::size_t Kernels =
        std::ranges::count_if(Made.Kernels, [](const DraftedKernel &Each) {
          return !Each.Directives.empty();
        });
    if (InPlace)
      replaceFiles(Files);
    if (Run.AsJson) {
      printJson({{"source", Text},
                 {"kernels", Kernels},
                 {"tunables", Made.Tunables.size()},
                 {"placeholders", Made.Unknowns},
                 {"diff", unifiedDiff(Changes)}});
    } else if (AsDiff || !InPlace) {
      // One file's text cannot show a change to another.
      const bool HasOthers = Made.Files.size() > Made.Files.count(Main);
      const std::string Shown =
          AsDiff || HasOthers ? unifiedDiff(Changes) : Text;
      std::fwrite(Shown.data(), 1, Shown.size(), stdout);
    }
    fmt::print(stderr, "{}: drafted {} and {}{}\n", Source.Files[0],
               plural(Made.Tunables.size(), "tunable"),
               plural(Kernels, "launch description"),
               Made.Unknowns
                   ? fmt::format("; fill in {}", plural(Made.Unknowns, Unknown))
                   : "");
    if (InPlace && !Run.Capture.empty() && !Made.Tunables.empty())
      fmt::print(stderr, "Next: {}\n",
                 commandLine("tune", Source, {"--capture", Run.Capture}));
    return 0;
  }
};

} // namespace

Command annotateCommand() {
  const auto State = std::make_shared<AnnotateCommand>();
  RunOptions &Run = State->Run;
  Command C{
      .Name = "annotate",
      .Summary =
          "Drafts the pragmas for sources that have none, and prints them.",
      .Example = "pragmatune annotate saxpy.cu -i\n"
                 "pragmatune annotate main.cu --capture captures --diff",
      .Options = {{"-i,--in-place", "", "Change the files", &State->InPlace},
                  {"--diff", "", "Print a unified diff", &State->AsDiff},
                  {"--kernel", "NAME", "Only this kernel; may be repeated",
                   &Run.Kernels},
                  {"--capture", "DIR",
                   "Describe the launches that 'record' captured there, and "
                   "check the draft on them",
                   &Run.Capture},
                  {"--device", "ID",
                   "Check on this device (default: the best, or else cpu)",
                   &Run.Device},
                  {"--json", "", "Print JSON", &Run.AsJson}},
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  return C;
}

} // namespace pragmatune
