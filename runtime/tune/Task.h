// What the options of a command ask for, checked before anything is measured.

#ifndef PRAGMATUNE_TUNE_TASK_H
#define PRAGMATUNE_TUNE_TASK_H

#include "runtime/exec/DeviceSlot.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/Protocol.h"
#include "runtime/space/Space.h"
#include "runtime/store/Store.h"
#include "runtime/tune/Capture.h"
#include "runtime/tune/Options.h"

namespace pragmatune {

/// One plan on one device.
struct Task {
  std::shared_ptr<const Plan> Kernels;
  DeviceInfo Target;
  /// Which of the plans it is.
  std::size_t PlanIndex = 0;
  /// `--set`.
  ValueLists Pinned;
  std::vector<Problem> Problems;
  /// One for each problem. None is empty.
  std::vector<Space> Domains;
  /// `--capture`.
  std::map<Problem, Capture> Captures;

  /// As in "gemm on NVIDIA H100, n=4096".
  std::string title(const Problem &Size) const;
  bool honoursPins(const Config &Values) const;
  /// Whether a reference gives the answer of every launch.
  bool hasReference() const;
  Assignment assignment(const Problem &Size, const RunOptions &Options) const;
  Study study(const Problem &Size, const std::string &Compiler,
              const std::string &Method) const;
  DeviceSlot slot(const RunOptions &Options) const;
};

/// Returns a plan as it is on one device, whose compiler may take other `#if`
/// branches. An empty function leaves every plan as it is.
using PlanAdapter = std::function<Plan(const Plan &, const DeviceInfo &)>;

/// For each plan that Options select, one on each of the devices that Targets
/// gives.
std::vector<Task>
makeTasks(const std::vector<Plan> &Plans, const RunOptions &Options,
          const std::function<std::vector<DeviceInfo>(Language)> &Targets,
          const PlanAdapter &Adapt = nullptr);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_TASK_H
