#include "runtime/tune/Options.h"

#include <algorithm>

namespace pragmatune {

void RunOptions::addTo(Command &C) {
  C.Options.insert(
      C.Options.end(),
      {{"--device", "ID",
        "cuda:N, hip:N, opencl:N or cpu (default: the best that runs the "
        "kernel)",
        &Device},
       {"--kernel", "NAME", "Only this kernel; may be repeated", &Kernels},
       {"--problem", "NAME=N", "Use this problem size instead of the source's",
        &Problems},
       {.Names = "--capture",
        .ValueName = "DIR",
        .Help =
            "Use the sizes and arguments that an application captured there",
        .Target = &Capture,
        .Excludes = {"--problem"}},
       {"--set", "NAME=V,...",
        "Give a tunable only these values; may be repeated", &Settings},
       {"--budget", "N", "The most configurations, the default included",
        &Budget},
       {"--timeout", "S", "The most seconds for one launch", &Timeout},
       {"--compile-timeout", "S",
        "The most seconds for compiling one variant (default: 120)",
        &CompileTimeout},
       {"--seed", "N", "Seeds the choice of configurations (default: 0)",
        &Seed},
       {"-j,--jobs", "N", "Variants compiled at once (default: one a core)",
        &Jobs},
       {.Names = "--compiler",
        .ValueName = "NAME",
        .Help = "Compile CUDA or HIP with this, and not at run time",
        .Target = &Compiler,
        .Choices = {"nvcc", "hipcc", "clang", "nvrtc", "hiprtc"}},
       {"--no-race-check", "",
        "Judge by outputs alone, for a kernel that races on purpose",
        &NoRaceCheck},
       {"--json", "", "Print JSON", &AsJson}});
}

void TuneOptions::addTo(Command &C) {
  Run.addTo(C);
  std::ranges::find(C.Options, "--device", &Option::Names)->Help +=
      "; or several with commas, or all";
  C.Options.insert(
      C.Options.end(),
      {{"--strategy", "NAME",
        "auto (the default), exhaustive, random, bayes, genetic, annealing, "
        "pso or local",
        &Strategy},
       {"--time-limit", "S", "Stop searching after so many seconds",
        &TimeLimit},
       {.Names = "--prior",
        .ValueName = "DATA",
        .Help = "Recorded measurements that guide the search",
        .Target = &Priors,
        .Greedy = true},
       {"--minimize", "EXPR",
        "The objective, such as energy_j, instead of the source's", &Minimize},
       {.Names = "--maximize",
        .ValueName = "EXPR",
        .Help = "The same, for one of which more is better",
        .Target = &Maximize,
        .Excludes = {"--minimize"}},
       {"--store", "FILE",
        "Where measurements are kept (default: .pragmatune/results.db)",
        &Store},
       {"--fresh", "", "Measure again what the store holds", &Fresh},
       {"--no-save", "", "Leave the tuned file as it is", &NoSave},
       {"--precise", "", "Time slow variants as carefully as fast ones",
        &Precise},
       {.Names = "--cache",
        .ValueName = "STATE",
        .Help = "Whether a GPU's cache is flushed before each launch (default: "
                "warm)",
        .Target = &Cache,
        .Choices = {"warm", "cold"}},
       {"--mpi", "", "Share the search among the ranks of mpirun or srun",
        &Mpi},
       {"--rank-timeout", "S",
        "Give up a rank that is silent for so long (default: 20)",
        &RankTimeout},
       {"--top", "N", "Rows in the table (default: 5)", &Top},
       {"--timings", "", "Show where the time went", &Timings}});
}

void CheckOptions::addTo(Command &C) {
  Run.addTo(C);
  C.Options.insert(
      C.Options.end(),
      {{"--keep", "DIR", "Keep each variant's source and compiler log here",
        &Keep},
       {"--sanitize", "",
        "Run under Oclgrind or compute-sanitizer; on cpu, also check indices "
        "and alignment",
        &Sanitize},
       {.Names = "--arch",
        .ValueName = "NAME",
        .Help = "Only compile, as for sm_90 or gfx90a, and list resource use",
        .Target = &Architecture,
        .Excludes = {"--device", "--sanitize"}}});
}

} // namespace pragmatune
