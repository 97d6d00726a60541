#include "runtime/check/CheckReport.h"
#include "runtime/support/Text.h"
#include "tool/Defaults.h"
#include "tool/commands/Commands.h"

#include <algorithm>
#include <fmt/core.h>

namespace pragmatune {
namespace {

struct CheckCommand {
  SourceOptions Source;
  CheckOptions Options;

  std::string reproduce(const CheckResult &R, const CheckedVariant &V,
                        bool SeveralPlans) const {
    const RunOptions &Run = Options.Run;
    std::vector<std::string> Words;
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
    for (const Parameter &Param : R.Kernels->Parameters)
      Add("--set", Param.Name + "=" + toString(V.Values.at(Param.Name)));
    return commandLine("check", Source, Words);
  }

  int run() {
    applyDefaults(Source, Options);
    const std::vector<Plan> Plans = Source.analyzeKernels().Plans;
    const std::vector<CheckResult> Results = check(Plans, Options);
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
  return C;
}

} // namespace pragmatune
