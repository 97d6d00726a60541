// How many results a second rank 0 can take. All is real but the workers, which
// answer at once. Run it under mpirun, in an empty folder.

#include "runtime/exec/WorkerProcess.h"
#include "runtime/tune/Tune.h"
#include "test/unit/exec/FakeWorker.h"

using namespace pragmatune;

int main(int Argc, char **Argv) {
  serveIfWorker(Argc, Argv);
  Plan P{.Name = "made_up",
         .Fingerprint = "0",
         .Files = {"made_up.cu"},
         .Launches = {{.Kernel = "made_up",
                       .Dialect = Language::CUDA,
                       .Block = {"1"},
                       .Grid = {"1"}}}};
  for (const char *Name : {"A", "B", "C", "D", "E", "F", "G", "H"})
    P.Parameters.push_back(
        {.Name = Name, .Values = {1, 2, 3, 4}, .Default = 4});
  const auto Measure = [](const Assignment &, const Request &Job) {
    double Ms = 0;
    for (const auto &[Name, V] : Job.Values)
      Ms += std::abs(toReal(V) - 2.3) * Name[0];
    return Reply{.Result = taking(Ms)};
  };
  const bool Learns = Argc > 1 && Argv[1] == std::string_view("auto");
  const TuneOptions Options{
      .Run = {.Device = "cpu", .Budget = Learns ? 1000 : 50000},
      .Strategy = Learns ? "auto" : "exhaustive",
      .Fresh = true,
      .Mpi = true};
  tune({[&](bool) { return std::vector{P}; },
        [&](const std::vector<TuneResult> &Results) {
          fmt::print("rate with {}: {:.0f} results a second\n",
                     Options.Strategy,
                     Results[0].Measured / Results[0].Spent.Search);
        },
        FakeWorker::factory(Measure)},
       Options);
}
