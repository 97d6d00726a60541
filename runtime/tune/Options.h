// The options of `tune` and `check`. A harness takes those of `tune`.

#ifndef PRAGMATUNE_TUNE_OPTIONS_H
#define PRAGMATUNE_TUNE_OPTIONS_H

#include "runtime/cli/CommandLine.h"

namespace pragmatune {

/// Which variants run, and where.
struct RunOptions {
  std::string Device, Compiler, Capture;
  std::vector<std::string> Kernels, Problems, Settings;
  std::optional<std::size_t> Budget, Jobs;
  std::optional<double> Timeout, CompileTimeout;
  std::int64_t Seed = 0;
  bool AsJson = false, NoRaceCheck = false;

  /// This must outlive C.
  void addTo(Command &C);
};

struct TuneOptions {
  RunOptions Run;
  std::string Strategy, Store, Cache, Minimize, Maximize;
  std::vector<std::string> Priors;
  std::optional<double> TimeLimit, RankTimeout;
  std::optional<std::size_t> Top;
  bool Fresh = false, Precise = false, Timings = false, Mpi = false,
       NoSave = false;

  void addTo(Command &C);
};

struct CheckOptions {
  RunOptions Run;
  std::string Keep, Architecture;
  bool Sanitize = false;

  void addTo(Command &C);
};

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_OPTIONS_H
