#include "runtime/tune/Tune.h"
#include "runtime/plan/Uses.h"
#include "runtime/space/PlanSpace.h"
#include "tool/Defaults.h"
#include "tool/Targets.h"
#include "tool/commands/Commands.h"
#include "tool/lint/Checks.h"
#include "tool/program/ProgramAnalysis.h"
#include "tool/program/ProgramOptions.h"
#include "tool/rewrite/Winners.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// Returns a declared size that has no result and gets none in this run, or "".
std::string untunedSize(const Plan &P, const RunOptions &Run) {
  std::vector<Problem> Tuned = problemsOf(P, nullptr, Run.Problems);
  for (const TunedResult &R : applicableResults(P, readTunedResults(P)))
    Tuned.push_back(R.Size);
  for (const Problem &Size : problemsOf(P, nullptr))
    if (std::ranges::none_of(Tuned, std::bind_front(compatible, Size)))
      return toString(Size);
  return {};
}

/// What would otherwise show only when the winners are baked.
void warnBeforeMeasuring(const Gate &Checks, const RunOptions &Run) {
  const Analysis &Found = Checks.Source;
  for (const Objection &Each : Checks.foresee())
    fmt::print(stderr,
               "{}: warning: 'rewrite' will refuse such a winner: {}\n  {}.\n",
               Each.Location, Each.Message, Each.Remedy);
  for (const Plan &P : Found.Plans)
    if (const std::string Size = untunedSize(P, Run); !Size.empty())
      fmt::print(stderr,
                 "{}: warning: 'rewrite' will refuse until the declared size "
                 "{} has a result too\n",
                 Checks.locate(P), Size);
  for (const UnmeasuredKernel &Kernel : unmeasuredKernels(Found))
    fmt::print(stderr, "{}: warning: {}, which is not measured\n",
               Kernel.First->Location, Kernel.Message);
}

std::string bakingTarget(const std::vector<TuneResult> &Results) {
  const std::string &First = Results[0].Tuned.Device;
  const bool Several = std::ranges::any_of(Results, [&](const TuneResult &R) {
    return R.Tuned.Kernel == Results[0].Tuned.Kernel && R.Tuned.Device != First;
  });
  return Several ? "portable" : First;
}

struct TuneCommand {
  SourceOptions Source;
  TuneOptions Options;
  ProgramOptions Program;
  bool Bake = false;
  Analysis Found;
  Review Seen;

  void printNextStep(const Gate &Checks,
                     const std::vector<TuneResult> &Results) const {
    const std::string Device = bakingTarget(Results);
    bool HasOthers = false;
    for (const TuneResult &R : Results)
      for (const TunedResult &Stored : readTunedResults(*R.Kernels))
        HasOthers |= Stored.Device != Device;
    const bool Stays = std::ranges::all_of(Results, [](const TuneResult &R) {
      return R.Tuned.Best.Values == R.Tuned.Default.Values;
    });
    const std::string Target = !HasOthers ? "" : Stays ? "portable" : Device;
    try {
      rehearseValues(Checks, Target);
    } catch (const Error &Refusal) {
      fmt::print("'rewrite' would refuse, since {}\n", Refusal.what());
      return;
    }
    if (Stays && !HasOthers) {
      fmt::print("Next: commit {}; the source needs no change\n",
                 tunedPath(Results[0].Kernels->Files.at(0)).string());
      return;
    }
    std::vector<std::string> Words{"-i"};
    if (HasOthers)
      Words.insert(Words.end(), {"--target", Target});
    if (!Options.Minimize.empty())
      Words.insert(Words.end(), {"--minimize", Options.Minimize});
    if (!Options.Maximize.empty())
      Words.insert(Words.end(), {"--maximize", Options.Maximize});
    fmt::print("Next: {}\n", commandLine("rewrite", Source, Words));
  }

  std::vector<Plan> plans(bool Leads) {
    if (Leads) {
      applyDefaults(Source, Options);
      Found = Program.analyze(Source, Options.Run, Options.Mpi, &Seen);
      warnBeforeMeasuring(Gate(Source, Found, Seen), Options.Run);
      return Found.Plans;
    }
    // A rank that has no sources gets what it needs from rank 0.
    if (std::ranges::none_of(Source.Files, [](const std::string &File) {
          return std::filesystem::exists(File);
        }))
      return {};
    try {
      // A rank copies the folder that rank 0 names.
      Analysis Own = Source.analyze();
      return Program.words().empty() ? Own.Plans
                                     : asProgram(std::move(Own)).Plans;
    } catch (const Diagnosed &) {
      fail("its sources have errors, and those of rank 0 have none");
    }
  }

  void finish(const std::vector<TuneResult> &Results) {
    Analysis Aimed =
        analyzeForResults(Source, Found, bakingTarget(Results), Seen);
    for (Plan &P : Aimed.Plans)
      for (const TuneResult &R : Results)
        if (R.Kernels->Name == P.Name &&
            R.Kernels->Fingerprint == P.Fingerprint) {
          P.Objective = R.Kernels->Objective;
          P.Maximize = R.Kernels->Maximize;
        }
    const Gate Checks(Source, Aimed, Seen);
    if (Bake) {
      const TunableValues Values = tunedValues(Checks, bakingTarget(Results));
      const Rewrite Changes = rewrite(Aimed, Values);
      warnOfRewrite(Aimed, Values, Changes);
      writeInPlace(Aimed, Changes);
    } else if (!Options.Run.AsJson && !Options.NoSave) {
      printNextStep(Checks, Results);
    }
  }

  int run() {
    tune({.Plans = std::bind_front(&TuneCommand::plans, this),
          .Done = std::bind_front(&TuneCommand::finish, this),
          .Adapt = planAdapter(Source, Found, Options.Run)},
         Options);
    return 0;
  }
};

} // namespace

Command tuneCommand() {
  const auto State = std::make_shared<TuneCommand>();
  Command C{
      .Name = "tune",
      .Summary = "Finds the fastest correct values, and stores them.",
      .Example =
          "pragmatune tune gemm.cu --time-limit 60\n"
          "pragmatune tune gemm.cl --problem n=4096 -- -DBETA=0\n"
          "pragmatune tune solver.cpp --build make --run './solver small.in'",
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  State->Options.addTo(C);
  State->Program.addTo(C);
  C.Options.push_back({.Names = "--rewrite",
                       .Help = "Bake the winners into the source",
                       .Target = &State->Bake,
                       .Excludes = {"--no-save"}});
  return C;
}

} // namespace pragmatune
