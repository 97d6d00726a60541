// One launch of one kernel, with the arguments and the geometry of its clauses.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_KERNELWORKLOAD_H
#define PRAGMATUNE_RUNTIME_RUNNER_KERNELWORKLOAD_H

#include "runtime/runner/DeviceArguments.h"
#include "runtime/runner/ReferenceOutputs.h"
#include "runtime/runner/Workload.h"

namespace pragmatune {

class KernelWorkload final : public Workload {
public:
  /// L is among the launches of Session, which outlives this.
  KernelWorkload(DeviceSession &Session, const Launch &L);

  WorkloadAnswer computeAnswer() override;
  void build(const Request &Job, Reply &Out) override;
  Verification verify(const AnswerParts &Answer) override;
  void runUnverified() override { launchChecked(Current); }
  void prepareTiming() override;
  double runOnce() override;
  QueuedRun queuedRun() override;

private:
  /// Launches on fresh buffers, and throws VariantFailure after a stray write.
  double launchChecked(const CompiledVariant &V);
  double launchPrepared(const CompiledVariant &V);
  std::string findReadOfGuards(const AnswerParts &Answer);
  ReferenceOutputs::Outputs outputsOf(const Config &Given, Stage RunsAs);
  std::string findVacuity(const LaunchShape &Shape,
                          const AnswerParts &Expected) const;

  DeviceSession &Session;
  const Launch &L;
  DeviceArguments Arguments;
  ReferenceOutputs Reference;
  /// The configuration of the latest build, and its kernel.
  Config Values;
  CompiledVariant Current;
};

} // namespace pragmatune

#endif
