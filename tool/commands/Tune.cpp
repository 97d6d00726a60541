#include "runtime/tune/Tune.h"
#include "tool/Defaults.h"
#include "tool/commands/Commands.h"
#include "tool/rewrite/Winners.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// What would otherwise show only when the winners are baked.
void warnBeforeMeasuring(const Analysis &Found) {
  for (const Tunable &T : Found.Tunables)
    if (T.PlanIndex && !T.UnmeasuredKernels.empty())
      fmt::print(stderr,
                 "{}: warning: '{}' also changes '{}', which is not measured\n",
                 T.Location, T.Param.Name,
                 fmt::join(T.UnmeasuredKernels, "', '"));
}

struct TuneCommand {
  SourceOptions Source;
  TuneOptions Options;
  bool Bake = false;

  void printNextStep(const std::vector<TuneResult> &Results) const {
    if (std::ranges::all_of(Results, [](const TuneResult &R) {
          return R.Tuned.Best.Values == R.Tuned.Default.Values;
        })) {
      fmt::print("Next: commit {}; the source needs no change\n",
                 tunedPath(Results[0].Kernels->Files.at(0)).string());
      return;
    }
    const std::string &Device = Results[0].Tuned.Device;
    bool HasOthers = false;
    for (const TuneResult &R : Results)
      for (const TunedResult &Stored : readTunedResults(*R.Kernels))
        HasOthers |= Stored.Device != Device;
    std::vector<std::string> Words{"-i"};
    if (HasOthers)
      Words.insert(Words.end(), {"--target", Device});
    fmt::print("Next: {}\n", commandLine("rewrite", Source, Words));
  }

  int run() {
    applyDefaults(Source, Options);
    const Analysis Found = Source.analyzeKernels();
    warnBeforeMeasuring(Found);
    const std::vector<TuneResult> Results = tune(Found.Plans, Options);
    if (Bake)
      writeInPlace(Found, rewrite(Found, tunedValues(Source, Found,
                                                     Results[0].Tuned.Device)));
    else if (!Options.Run.AsJson)
      printNextStep(Results);
    return 0;
  }
};

} // namespace

Command tuneCommand() {
  const auto State = std::make_shared<TuneCommand>();
  Command C{.Name = "tune",
            .Summary = "Finds the fastest correct values, and stores them.",
            .Example = "pragmatune tune gemm.cu --time-limit 60\n"
                       "pragmatune tune gemm.cl --problem n=4096 -- -DBETA=0",
            .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  State->Options.addTo(C);
  C.Options.push_back(
      {"--rewrite", "", "Bake the winners into the source", &State->Bake});
  return C;
}

} // namespace pragmatune
