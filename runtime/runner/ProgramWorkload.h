// A whole program, which is built and run by the user's commands in copies of
// its folder. Every run is verified, those that are timed too.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_PROGRAMWORKLOAD_H
#define PRAGMATUNE_RUNTIME_RUNNER_PROGRAMWORKLOAD_H

#include "runtime/program/ExpectedOutput.h"
#include "runtime/program/ProgramCopy.h"
#include "runtime/runner/Watchdog.h"
#include "runtime/runner/Workload.h"

#include <list>

namespace pragmatune {

class ProgramWorkload final : public Workload {
public:
  /// TimeoutSeconds is the user's limit on a run, or 0.
  ProgramWorkload(Assignment Given, Watchdog &Guard, double TimeoutSeconds);

  WorkloadAnswer computeAnswer() override;
  void build(const Request &Job, Reply &Out) override;
  Verification verify(const AnswerParts &) override { return {runOnce()}; }
  void prepareTiming() override {}
  /// Returns the run's wall time, or what `--measure` finds.
  double runOnce() override;
  QueuedRun queuedRun() override { return {}; }
  double millisecondsPerUnit() const override {
    return DefaultMs / DefaultCost;
  }

private:
  struct Variant {
    explicit Variant(const Assignment &Work)
        : Copy(Work.Kernels.Program, Work.CopiesFolder) {}

    ProgramCopy Copy;
    /// The configuration with which it is built.
    std::optional<Config> Values;
  };

  /// What one run gave.
  struct Outcome {
    double Milliseconds = 0, Cost = 0;
    /// Its standard output, and then each file that is compared.
    std::vector<std::string> Outputs;
  };

  void makeOriginal();
  void addCopy();
  void buildFront(const Config &Values);
  Outcome runFront(double Seconds);
  std::vector<Outcome> sampleDefault();
  void learnWrites(const FileStates &Before);
  void takeAnswer(const AnswerParts &Parts);
  void check(const Outcome &Run, const Config &Values) const;
  void mendSharedFiles();
  void requireEditsToArrive();
  std::vector<std::string> describeChecks() const;
  std::string nameOf(std::size_t Output) const;
  double limitSeconds() const;

  const Assignment Work;
  const WholeProgram &Program;
  Watchdog &Guard;
  const OutputFilter Filter;
  const Config Defaults;

  /// These come from the answer.
  std::optional<AnswerReader> Answer;
  ProjectFacts Facts;
  FileStates SharedStates;
  double DefaultMs = 1, DefaultCost = 1;
  std::vector<ExpectedOutput> Expected;

  /// The latest to be built comes first.
  std::list<Variant> Variants;
  /// These come from the latest request.
  double TimeoutSeconds = 0;
  bool HasRival = false;
};

} // namespace pragmatune

#endif
