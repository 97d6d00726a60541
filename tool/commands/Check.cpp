#include "runtime/backend/Architectures.h"
#include "runtime/check/CheckReport.h"
#include "runtime/plan/Uses.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"
#include "tool/Targets.h"
#include "tool/commands/Commands.h"
#include "tool/program/ProgramOptions.h"

#include <algorithm>
#include <fmt/core.h>

namespace pragmatune {
namespace {

struct CheckCommand {
  SourceOptions Source;
  CheckOptions Options;
  ProgramOptions Program;

  std::string reproduce(const CheckResult &R, const CheckedVariant &V,
                        bool SeveralPlans) const {
    const RunOptions &Run = Options.Run;
    std::vector<std::string> Words = Program.words();
    const auto Add = [&](std::string Name, const std::string &Text) {
      if (!Text.empty())
        Words.insert(Words.end(), {std::move(Name), Text});
    };
    Add("--device", Run.Device);
    Add("--arch", Options.Architecture);
    Add("--compiler", Run.Compiler);
    Add("--kernel", SeveralPlans ? R.Kernels->Name : "");
    Add("--timeout", Run.Timeout ? fmt::format("{}", *Run.Timeout) : "");
    if (R.SeveralSizes || !Run.Problems.empty())
      Add("--problem", replaceAll(toString(V.Size), " ", ","));
    if (Options.Sanitize)
      Words.emplace_back("--sanitize");
    if (Run.NoRaceCheck)
      Words.emplace_back("--no-race-check");
    for (const Parameter &Param : R.Kernels->Parameters)
      Add("--set", Param.Name + "=" + toString(V.Values.at(Param.Name)));
    return commandLine("check", Source, Words);
  }

  int run() {
    applyDefaults(Source, Options);
    // Nothing is stored, so the source need not even parse for other targets.
    if (!Options.Architecture.empty())
      Source.Target = targetOf(describeArchitecture(Options.Architecture),
                               Options.Run.Compiler);
    else if (isEmulator(Options.Run.Device))
      Source.Target = targetOf({.Name = Options.Run.Device});
    const Analysis Found =
        Program.analyze(Source, Options.Run, /*IsOnRanks=*/false);
    const std::vector<Plan> &Plans = Found.Plans;
    if (isProgram(Plans[0]) &&
        (Options.Sanitize || !Options.Architecture.empty() ||
         !Options.Keep.empty()))
      fail<UsageError>("--arch, --keep and --sanitize are for kernels, and not "
                       "for a whole program");
    const std::vector<CheckResult> Results =
        check(Plans, Options, planAdapter(Source, Found, Options.Run));
    (Options.Run.AsJson ? printChecksAsJson : printChecks)(
        Results,
        [&](const CheckResult &R, const CheckedVariant &V) {
          return reproduce(R, V, Plans.size() > 1);
        },
        !Options.Architecture.empty());
    return std::ranges::any_of(Results, [](const CheckResult &R) {
      return R.Counts[0] < R.Variants.size();
    });
  }
};

} // namespace

Command checkCommand() {
  const auto State = std::make_shared<CheckCommand>();
  Command C{.Name = "check",
            .Summary = "Runs variants for correctness only.",
            .Example = "pragmatune check reduce.cu --device cpu\n"
                       "pragmatune check reduce.cu --arch sm_90",
            .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  State->Options.addTo(C);
  State->Program.addTo(C);
  return C;
}

} // namespace pragmatune
