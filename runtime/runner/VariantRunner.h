// The inside of a worker process. It answers one Request at a time: it has the
// plan's workloads build a configuration, verifies them, and times them.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_VARIANTRUNNER_H
#define PRAGMATUNE_RUNTIME_RUNNER_VARIANTRUNNER_H

#include "runtime/runner/DeviceSession.h"
#include "runtime/runner/EnergyMeter.h"
#include "runtime/runner/Workload.h"
#include "runtime/support/PinnedThreads.h"
#include "runtime/support/Stopwatch.h"

namespace pragmatune {

class VariantRunner {
public:
  /// See Watchdog for Socket.
  explicit VariantRunner(int Socket) : Guard(Socket) {}

  Reply handle(const Request &Job);

private:
  void assign(const Assignment &Work, double TimeoutSeconds);
  void writeAnswer(Reply &Out);
  void tryConfiguration(const Request &Job, Reply &Out);
  void build(const Request &Job, Reply &Out);
  /// Returns the time of the verified run, if it can serve as a first sample.
  std::optional<double> verify(Reply &Out);
  void time(const Request &Job, std::optional<double> FirstMs,
            Measurement &Result);
  void sample(const Request &Job, std::optional<double> First,
              const std::function<double()> &RunOnce,
              Measurement &Result) const;
  void warnOfOtherProcesses(Reply &Out);

  Watchdog Guard;
  /// A whole program has none: it opens its device itself.
  std::optional<DeviceSession> Session;
  std::string AnswerPath;
  bool Precise = false, ComparesOutputs = true;
  std::vector<std::unique_ptr<Workload>> Workloads;
  std::optional<AnswerReader> Answers;
  EnergyMeter Energy;
  std::optional<PinnedThreads> Pinned;
  std::optional<Stopwatch> SinceProcessCheck;
};

} // namespace pragmatune

#endif
