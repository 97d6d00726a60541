// What VariantRunner verifies and times: a kernel with the arguments of its
// clauses, or all the launches that a driver function makes. A plan is one or
// more workloads, and a configuration's time is the sum of theirs.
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

/// A run that can be queued many times without waiting, to measure its energy.
struct QueuedRun {
  std::function<void()> Restore, Enqueue;
  /// The sizes of the buffers that Restore copies.
  std::vector<std::size_t> RestoredBytes;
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
  /// Does all that timing needs, so that runOnce has only to run.
  virtual void prepareTiming() = 0;
  /// Runs on restored data, and returns the device's milliseconds.
  virtual double runOnce() = 0;
  /// Comes after prepareTiming, and is valid until the next build.
  virtual QueuedRun queuedRun() = 0;
};

} // namespace pragmatune

#endif
