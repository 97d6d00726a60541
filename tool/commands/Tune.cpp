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

std::string targetOf(const std::vector<TuneResult> &Results) {
  const std::string &First = Results[0].Tuned.Device;
  const bool Several = std::ranges::any_of(Results, [&](const TuneResult &R) {
    return R.Tuned.Kernel == Results[0].Tuned.Kernel && R.Tuned.Device != First;
  });
  return Several ? "portable" : First;
}

struct TuneCommand {
  SourceOptions Source;
  TuneOptions Options;
  bool Bake = false;
  std::optional<Analysis> Found;

  void printNextStep(const std::vector<TuneResult> &Results) const {
    const std::string Device = targetOf(Results);
    bool HasOthers = false;
    for (const TuneResult &R : Results)
      for (const TunedResult &Stored : readTunedResults(*R.Kernels))
        HasOthers |= Stored.Device != Device;
    const bool Stays = std::ranges::all_of(Results, [](const TuneResult &R) {
      return R.Tuned.Best.Values == R.Tuned.Default.Values;
    });
    if (Stays && !HasOthers) {
      fmt::print("Next: commit {}; the source needs no change\n",
                 tunedPath(Results[0].Kernels->Files.at(0)).string());
      return;
    }
    std::vector<std::string> Words{"-i"};
    if (HasOthers)
      Words.insert(Words.end(), {"--target", Stays ? "portable" : Device});
    fmt::print("Next: {}\n", commandLine("rewrite", Source, Words));
  }

  std::vector<Plan> plans(bool Leads) {
    if (Leads) {
      applyDefaults(Source, Options);
      Found = Source.analyzeKernels();
      warnBeforeMeasuring(*Found);
      return Found->Plans;
    }
    // A rank that has no sources gets what it needs from rank 0.
    if (std::ranges::none_of(Source.Files, [](const std::string &File) {
          return std::filesystem::exists(File);
        }))
      return {};
    try {
      return Source.analyze().Plans;
    } catch (const Diagnosed &) {
      fail("its sources have errors, and those of rank 0 have none");
    }
  }

  void finish(const std::vector<TuneResult> &Results) const {
    if (Bake)
      writeInPlace(*Found, rewrite(*Found, tunedValues(Source, *Found,
                                                       targetOf(Results))));
    else if (!Options.Run.AsJson)
      printNextStep(Results);
  }

  int run() {
    tune({std::bind_front(&TuneCommand::plans, this),
          std::bind_front(&TuneCommand::finish, this)},
         Options);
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
