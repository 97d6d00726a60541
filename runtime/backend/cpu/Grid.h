#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_GRID_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_GRID_H

#include "runtime/backend/cpu/Launch.h"
#include "runtime/backend/cpu/Stacks.h"

#include <mutex>

namespace pragmatune {

/// Runs launches on the cores, one at a time.
class GridRunner {
public:
  explicit GridRunner(std::size_t Cores) : Cores(Cores) {}

  /// Throws VariantFailure for the first block, by number, that goes wrong.
  void run(const CpuLaunch &Launch);

private:
  std::unique_ptr<CpuStacks> takeStacks();
  void keepStacks(std::unique_ptr<CpuStacks> Stacks);

  const std::size_t Cores;
  std::mutex Lock;
  std::vector<std::unique_ptr<CpuStacks>> Spare;
  std::size_t StacksInUse = 0;
};

} // namespace pragmatune

#endif
