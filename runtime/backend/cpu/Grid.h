#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_GRID_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_GRID_H

#include "runtime/backend/cpu/Block.h"

namespace pragmatune {

/// Shares out the blocks of a launch among the cores.
class GridRunner {
public:
  explicit GridRunner(std::size_t Cores) : Stacks(Cores) {}

  /// Throws VariantFailure for the first block, by number, that goes wrong.
  void run(const CpuLaunch &Launch);

private:
  /// One for each core, made when it is first used.
  std::vector<std::optional<CpuStacks>> Stacks;
};

} // namespace pragmatune

#endif
