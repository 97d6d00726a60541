// Keeps candidates out of an application's process until they have run safely
// in a worker.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_SANDBOXVERIFIER_H
#define PRAGMATUNE_RUNTIME_ONLINE_SANDBOXVERIFIER_H

#include "runtime/exec/DeviceExecutor.h"
#include "runtime/online/ApplicationCalls.h"
#include "runtime/support/Files.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

/// A worker in which candidates compile and run on a copy of the application's
/// data, before they may enter its process. It charges the application for
/// that.
class SandboxVerifier {
public:
  /// T has the one size that App has.
  SandboxVerifier(const Task &T, ApplicationCalls &App);

  /// The seconds that starting, and then each candidate, are expected to cost.
  double startingCost() const;
  double cost() const { return Estimate; }

  /// Makes Contents the arguments, and the default configuration's output the
  /// answer. Aliases is as ArgumentBinder::aliasesOf gives it. Throws Error
  /// where that fails.
  void start(const LaunchShape &Shape, const std::vector<Bytes> &Contents,
             std::string_view Aliases, double DefaultMs);

  struct Outcome {
    /// Its time is that of one launch beside the application's.
    Measurement Result;
    /// For Attachment::load.
    std::string Binary;
  };
  Outcome verify(const Config &Values);

private:
  const Task &Job;
  ApplicationCalls &App;
  /// What the application loses in a second of the worker's compiling, and of
  /// its running.
  double CompileWeight, RunWeight;
  double Estimate;
  TemporaryDirectory Inputs;
  DeviceExecutor Exec;
};

} // namespace pragmatune

#endif
