#include "runtime/tune/Tune.h"
#include "runtime/support/Error.h"
#include "tool/Defaults.h"
#include "tool/commands/Commands.h"

#include <algorithm>

namespace pragmatune {
namespace {

struct TuneCommand {
  SourceOptions Source;
  TuneOptions Options;
  bool Rewrite = false;

  int run() {
    applyDefaults(Source, Options);
    const Analysis Found = Source.analyzeKernels();
    const std::vector<TuneResult> Results = tune(Found.Plans, Options);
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
      {"--rewrite", "", "Bake the winners into the source", &State->Rewrite});
  return C;
}

} // namespace pragmatune
