// The Executor for one device. A configuration passes through two stages. In
// the parallel stage any worker compiles it, beside others. In the exclusive
// stage it is timed, one at a time.
//
// With a GPU, worker 0 does the exclusive stage while the others compile. Where
// the device is the CPU, every worker does both, and the stages take turns, so
// that nothing runs beside a kernel that is being timed. So it is for a whole
// program, of which each worker holds one variant at a time.

#ifndef PRAGMATUNE_RUNTIME_EXEC_DEVICEEXECUTOR_H
#define PRAGMATUNE_RUNTIME_EXEC_DEVICEEXECUTOR_H

#include "runtime/exec/DeviceSlot.h"
#include "runtime/exec/Executor.h"
#include "runtime/exec/WorkerPool.h"
#include "runtime/support/Files.h"

#include <deque>
#include <map>
#include <set>

namespace pragmatune {

/// How far each submitted configuration is taken.
enum class Depth { Compile, Verify, Time };

class DeviceExecutor final : public Executor {
public:
  explicit DeviceExecutor(const DeviceSlot &Slot, Depth Goal = Depth::Time,
                          WorkerPool Workers = WorkerPool());

  Measurement select(const ProblemSetup &Setup) override;
  void setTimes(const KnownTimes &New) override { Times = New; }
  std::size_t capacity() const override;
  void submit(const Config &Values) override;
  std::optional<Completion> poll() override;
  void cancel() override;
  Completion runAlone(const Config &Values, Request::Timer Time) override;

  /// Compiles Values in the worker that runAlone uses, and waits. The reply has
  /// the binaries. Nothing may be outstanding.
  Reply compileAlone(const Config &Values) {
    return Workers.ask(0, {.Values = Values, .Standalone = true});
  }

private:
  /// A submitted configuration on its way.
  struct Item {
    Config Values;
    /// The worker that runs it.
    std::size_t Worker = 0;
    /// While it is queued: that worker has it compiled, or soon will.
    bool Reserved = false;
    /// It was to be compiled in one program with others.
    bool Batched = false;
    /// The reply of the parallel stage.
    Reply Compiled;
    bool Verified = false, Exclusive = false;
  };

  /// The reference outputs of one size, in a file that every worker maps.
  struct ReferenceFile {
    Descriptor File;
    Measurement Outcome;
  };

  Measurement computeReference();
  void precompile(std::vector<Config> Upcoming, const Problem &Size);
  void warnOnce(const Reply &Answer);
  double timeoutSeconds() const;
  double parallelTimeoutSeconds() const;
  bool verifiesInParallel() const;
  void dispatch();
  void reserve(std::size_t Worker);
  void startParallel(std::size_t Worker);
  void startExclusive(Item Next);
  bool skipTiming();
  void advance(std::size_t Worker, Reply Answer);
  void finish(const Item &Last, Measurement Result);
  bool needsHealthProbe() const;
  void releaseSuspects();

  /// For a whole program. It outlasts the workers, whose copies are in it.
  std::optional<TemporaryDirectory> Copies;
  /// The file in which the workers share their inputs.
  Descriptor Inputs;
  WorkerPool Workers;
  const std::size_t Jobs;
  const Depth Goal;
  const bool IsCpu, PrintsWarnings, RunsProgram;
  /// Every worker both compiles and runs. Otherwise only worker 0 runs.
  const bool Symmetric;
  /// Several variants are compiled in one program, until one of those fails.
  bool Batches, HasBatched = false;
  /// By size, and by whether a default that is built as shipped gave them.
  std::map<std::pair<Problem, bool>, ReferenceFile> References;
  /// What precompile has done: at which size, and whether as shipped.
  std::set<std::tuple<Config, Problem, bool>> Precompiled;
  /// The warnings that have been printed about the device.
  std::set<std::string> Warned;

  /// These describe the selected problem.
  Config Defaults;
  std::optional<double> Timeout;
  KnownTimes Times;
  bool Adaptive = false, Tentative = false, AsShipped = false;
  /// Results by Reply::Identity, so that the same code is timed only once.
  std::map<std::string, Measurement> Timed;

  /// These wait for the parallel stage, and for the exclusive stage.
  std::deque<Item> Queued, Ready;
  std::map<std::size_t, Item> Running;
  /// Failures that are held back until the device is known to work.
  std::vector<Completion> Suspects;
  std::deque<Completion> Finished;
  /// Where the stages take turns: it is the exclusive stage's turn.
  bool TimingPhase = false;
  /// Worker 0 runs the default configuration, to test the device.
  bool Probing = false;
};

} // namespace pragmatune

#endif
