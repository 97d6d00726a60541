// All the launches that one driver function makes. The function is called once
// for a configuration, to verify it. Timing replays the launches of that call,
// which leaves out all that the function does on the host.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DRIVERWORKLOAD_H
#define PRAGMATUNE_RUNTIME_RUNNER_DRIVERWORKLOAD_H

#include "runtime/measure/VacuityCheck.h"
#include "runtime/runner/DeviceArguments.h"
#include "runtime/runner/DriverRun.h"
#include "runtime/runner/Workload.h"
#include "runtime/support/SharedLibrary.h"

#include <map>

namespace pragmatune {

class DriverWorkload final : public Workload {
public:
  /// First is the first of Session's launches that names the driver.
  DriverWorkload(DeviceSession &Session, const Launch &First);

  WorkloadAnswer computeAnswer() override;
  void build(const Request &Job, Reply &Out) override;
  Verification verify(const AnswerParts &Answer) override;
  void runUnverified() override {
    callDriver([](const DriverRun::Output &) {});
  }
  void prepareTiming() override;
  double runOnce() override;
  QueuedRun queuedRun() override;

private:
  struct DrivenKernel {
    const Launch &Spec;
    /// The driver passes the buffers, so this serves only to set the symbols.
    DeviceArguments Symbols;
    CompiledVariant Current;
  };
  using OutputHandler = std::function<void(const DriverRun::Output &)>;

  /// Calls the driver, keeps its trace, and returns its launches' milliseconds.
  double callDriver(const OutputHandler &OnOutput);
  double play(const TracedLaunch &Step);
  void noteVacuity(VacuityCheck &Check, const DriverRun::Output &Compared,
                   std::span<const std::byte> Expected) const;

  DeviceSession &Session;
  const Launch &First;
  std::vector<DrivenKernel> Kernels;
  /// The driver's code, by its text, which may follow the tunables.
  std::map<std::string, SharedLibrary> Libraries;
  DriverBuffers Buffers;
  /// The latest call of the driver has checked a result of its own.
  bool HasExpectation = false;
  /// The configuration of the latest build.
  Config Values;
};

} // namespace pragmatune

#endif
