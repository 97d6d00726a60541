// What VariantRunner verifies and times: a kernel with the arguments of its
// clauses, all the launches that a driver function makes, or a whole program. A
// plan is one or more workloads, and a configuration's time is the sum of
// theirs.
//
// To add a form, implement this and list it in VariantRunner::assign. A failure
// that is the configuration's own throws VariantFailure, and any other Error
// ends the run.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_WORKLOAD_H
#define PRAGMATUNE_RUNTIME_RUNNER_WORKLOAD_H

#include "runtime/runner/AnswerFile.h"
#include "runtime/runner/Protocol.h"

#include <functional>

namespace pragmatune {

/// The right answer of a workload, which one worker computes for all.
struct WorkloadAnswer {
  /// Only the workload knows what each part means.
  std::vector<Bytes> Parts;
  std::vector<std::string> Warnings;
};

struct Verification {
  /// The device's time for the run that was verified.
  double Milliseconds = 0;
  /// Measurement::Vacuous, where the configuration is the default.
  std::string Vacuous;
};

/// The parts of a run, for whatever repeats it.
struct QueuedRun {
  /// Enqueue needs a device that queues launches, and does not wait.
  std::function<void()> Restore, Enqueue;
  /// The sizes of the buffers that Restore copies.
  std::vector<std::size_t> RestoredBytes;
  /// All that the run reads or writes.
  std::vector<const Memory *> Buffers;
  std::size_t Launches = 1;
  /// Restore copies an image, for which the host may wait.
  bool RestoresImage = false;

  void addBuffers(std::span<const KernelArgument> Arguments) {
    const auto Add = [&](const Memory *Buffer) {
      if (Buffer && std::ranges::count(Buffers, Buffer) == 0)
        Buffers.push_back(Buffer);
    };
    for (const KernelArgument &Each : Arguments) {
      Add(Each.Buffer);
      std::ranges::for_each(Each.Indirect, Add);
    }
  }
};

class Workload {
public:
  virtual ~Workload() = default;

  /// Computes the answer that the default configuration has to give.
  virtual WorkloadAnswer computeAnswer() = 0;

  /// Compiles Job.Values, to which the calls below then apply. Adds its
  /// resources, identity and binaries to Out.
  virtual void build(const Request &Job, Reply &Out) = 0;
  /// Runs once on fresh data, and compares the outputs with Answer.
  virtual Verification verify(const AnswerParts &Answer) = 0;
  /// Runs once on fresh data, and compares nothing.
  virtual void runUnverified() { runOnce(); }
  /// Does all that timing needs, so that runOnce has only to run.
  virtual void prepareTiming() = 0;
  /// Runs on the data as it is, and returns the device's milliseconds.
  virtual double runOnce() = 0;
  /// Comes after prepareTiming, and is valid until the next build.
  virtual QueuedRun queuedRun() = 0;
  /// Returns about how long a run takes for each unit of what runOnce returns.
  virtual double millisecondsPerUnit() const { return 1; }
};

} // namespace pragmatune

#endif
