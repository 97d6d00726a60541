// The steps of `optimize` that build and run the user's program in the copy.

#ifndef PRAGMATUNE_TOOL_OPTIMIZE_PROGRAMSTEPS_H
#define PRAGMATUNE_TOOL_OPTIMIZE_PROGRAMSTEPS_H

#include "tool/optimize/Optimizer.h"
#include "tool/optimize/WorkCopy.h"
#include "tool/record/RecordSession.h"

namespace pragmatune {

class ProgramSteps {
public:
  /// Options has the copy's paths. Both must outlive this.
  ProgramSteps(OptimizeOptions &Options, WorkCopy &Copy)
      : Options(Options), Copy(Copy) {}

  /// Builds with CUDA's shared runtime, and returns the flags with which the
  /// sources were compiled. This and record throw Error if the program fails.
  std::vector<std::string> build();
  /// With no Output, it captures nothing.
  std::vector<RecordedKernel> record(const std::filesystem::path &Output);

  /// Returns why the run that was captured was not a whole one, or else "".
  std::string whyCut() const { return Copy.State.value("cut", ""); }

  /// Runs one of our own commands on the sources, and returns its JSON. Throws
  /// Error with its message if it prints none.
  nlohmann::json command(const std::string &Name,
                         std::vector<std::string> Words) const;
  /// The same for `tune` or `check` on the whole program, at one configuration.
  nlohmann::json compare(const std::string &Name, const Config &Values) const;

private:
  bool isOnCpu() const { return Options.Run.Device == "cpu"; }
  std::string sharedBuild() const;

  OptimizeOptions &Options;
  WorkCopy &Copy;
};

} // namespace pragmatune

#endif
