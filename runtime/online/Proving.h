#ifndef PRAGMATUNE_ONLINE_PROVING_H
#define PRAGMATUNE_ONLINE_PROVING_H

#include "runtime/exec/WorkerPool.h"
#include "runtime/online/Calls.h"
#include "runtime/support/Files.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

/// A worker in which candidates compile and run on a copy of the application's
/// data, before they may enter its process. It charges the application for
/// that.
class Proving {
public:
  /// T has the one size that App has.
  Proving(const Task &T, Calls &App);

  /// The seconds that starting, and then each candidate, are expected to cost.
  double startingCost() const;
  double cost() const { return Estimate; }

  /// Makes Contents the arguments, and the default configuration's output the
  /// answer. Throws Error where that fails.
  void start(const LaunchShape &Shape, const std::vector<Bytes> &Contents,
             double DefaultMs);

  struct Proof {
    /// Its time is that of one launch beside the application's.
    Measurement Result;
    /// For Attachment::load.
    std::string Binary;
  };
  Proof prove(const Config &Values);

private:
  Reply ask(Request Job);

  const Task &Job;
  Calls &App;
  /// What the application loses in a second of the worker's compiling, and of
  /// its running.
  double CompileWeight, RunWeight;
  double Estimate, TimeoutSeconds = 0;
  TemporaryDirectory Inputs;
  Descriptor Answer;
  WorkerPool Worker;
};

} // namespace pragmatune

#endif
