// The block, the grid and the dynamic shared memory of one launch, as numbers.

#ifndef PRAGMATUNE_RUNTIME_PLAN_GEOMETRY_H
#define PRAGMATUNE_RUNTIME_PLAN_GEOMETRY_H

#include "runtime/plan/DeviceInfo.h"

namespace pragmatune {

/// CUDA launches a kernel with larger clusters only when asked to.
constexpr std::int64_t MostPortableClusterBlocks = 8;

struct Geometry {
  /// Grid counts blocks.
  Extent Grid{1, 1, 1}, Block{1, 1, 1};
  unsigned Dimensions = 1;
  std::size_t DynamicShared = 0;
};

} // namespace pragmatune

#endif
