#include <pragmatune/Harness.h>

#include "runtime/exec/WorkerProcess.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Tune.h"

#include <set>

namespace pragmatune {
namespace {

/// Results go by the plan's fingerprint, which covers its input files.
void requireSameInputs(const std::vector<Plan> &Plans) {
  for (const Plan &P : Plans)
    for (const FileDigest &File : P.InputDigests)
      if (digest(readFile(File.Path)) != File.Digest)
        fail("'{}' has changed since this harness was written; restore it, or "
             "run 'pragmatune harness' again",
             File.Path);
}

void printNextSteps(const std::vector<TuneResult> &Results) {
  std::set<std::string> Files;
  for (const TuneResult &R : Results)
    Files.insert(R.Kernels->Files.begin(), R.Kernels->Files.end());
  // `rewrite` would refuse these.
  for (const TuneResult &R : Results)
    if (!R.Tuned.Vacuous.empty())
      for (const std::string &File : R.Kernels->Files)
        Files.erase(File);
  for (const std::string &File : Files)
    fmt::print("Next: take {0} to the source, and run there: pragmatune "
               "rewrite {1} --results {0} -i\n",
               shellQuote(tunedPath(File).string()), shellQuote(File));
}

} // namespace

int runHarness(const std::vector<Plan> &Plans, int Argc, char **Argv) {
  serveIfWorker(Argc, Argv);
  const std::string Name = std::filesystem::path(Argv[0]).filename();
  TuneOptions Options;
  Command Program{.Name = Name,
                  .Summary = "Tunes the kernels that are built into it.",
                  .Example = "./" + Name + " --budget 100",
                  .Run = [&] {
                    tune({[&](bool Leads) {
                            if (Leads)
                              requireSameInputs(Plans);
                            return Plans;
                          },
                          [&](const std::vector<TuneResult> &Results) {
                            if (!Options.Run.AsJson)
                              printNextSteps(Results);
                          }},
                         Options);
                    return 0;
                  }};
  Options.addTo(Program);
  return runCommandLine(Program, {}, "pragmatune " PRAGMATUNE_VERSION, Argc,
                        Argv);
}

} // namespace pragmatune
